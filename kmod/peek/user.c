// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a traced task's memory. Only pages that are present are read: a fault would
 * show in the task's own figures, and could wait for a disk or for another program.
 */
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/uaccess.h>

#include "peek/user.h"

#define STRING_STEP 128

/* Does not queue for the lock behind a writer, which may be off its CPU for long. */
static bool copy_from_other(struct task_struct *task, void *to, unsigned long from, size_t size)
{
	struct mm_struct *mm = get_task_mm(task);
	bool mapped = false;

	if (!mm)
		return false;
	if (mmap_read_trylock(mm)) {
		mapped = vma_lookup(mm, from);
		mmap_read_unlock(mm);
	}
	mmput_async(mm);
	return mapped && access_process_vm(task, from, to, size, FOLL_NOFAULT) == size;
}

static bool copy_in_page(const struct st_user *user, void *to, unsigned long from, size_t size)
{
	if (user->task != current)
		return copy_from_other(user->task, to, from, size);
	return current->mm && !copy_from_user_nofault(to, (const void __user *)from, size);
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
