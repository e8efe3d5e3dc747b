// SPDX-License-Identifier: GPL-2.0
/* Reading a traced task's memory, in whatever context the caller is. */
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "base/user.h"

#define STRING_STEP 128

static bool copy_in_page(const struct st_user *user, void *to, unsigned long from, size_t size)
{
	const void __user *source = (const void __user *)from;

	if (user->task != current)
		return access_process_vm(user->task, from, to, size, 0) == size;
	if (!current->mm)
		return false;
	if (user->ctx == ST_CTX_SLEEP)
		return !copy_from_user(to, source, size);
	return !copy_from_user_nofault(to, source, size);
}

size_t st_user_copy(const struct st_user *user, void *to, unsigned long from, size_t size)
{
	size_t done, step;

	for (done = 0; from && done < size; done += step) {
		step = min(size - done, PAGE_SIZE - offset_in_page(from + done));
		if (!copy_in_page(user, to + done, from + done, step))
			break;
	}
	return done;
}

bool st_user_words(const struct st_user *user, unsigned long *to, unsigned long from,
		   unsigned int count)
{
	unsigned int i, size = st_user_word_size(user);

	for (i = 0; i < count; i++) {
		to[i] = 0;
		if (!st_user_read(user, &to[i], from + i * size, size))
			return false;
	}
	return true;
}

/* Returns the length without the NUL, "size" if it is longer, or -EFAULT. */
long st_user_string(const struct st_user *user, char *to, unsigned long from, size_t size)
{
	size_t done = 0, got, length;

	while (done < size) {
		got = st_user_copy(user, to + done, from + done,
				   min_t(size_t, size - done, STRING_STEP));
		if (!got)
			return -EFAULT;
		length = strnlen(to + done, got);
		done += length;
		if (length < got)
			break;
	}
	return done;
}
