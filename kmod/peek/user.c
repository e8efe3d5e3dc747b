// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a traced task's memory. Only pages that are present are read: a fault would
 * show in the task's own figures, and could wait for a disk or for another program.
 */
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/uaccess.h>
#include <asm/word-at-a-time.h>

#include "base/compat.h"
#include "peek/user.h"

#define STRING_STEP 64

/* Does not queue for the lock behind a writer, which may be off its CPU for long. */
static bool copy_from_other(struct task_struct *task, void *to, unsigned long from, size_t size)
{
	struct mm_struct *mm = get_task_mm(task);
	bool mapped = false;

	if (!mm)
		return false;
	if (mmap_read_trylock(mm)) {
		mapped = st_page_readable(mm, from);
		mmap_read_unlock(mm);
	}
	mmput_async(mm);
	return mapped && access_process_vm(task, from, to, size, FOLL_NOFAULT) == size;
}

/* As copy_from_user_nofault(), less its check of the destination, which costs more than most copies. */
static bool copy_own(void *to, unsigned long from, size_t size)
{
	const void __user *source = (const void __user *)from;
	bool copied;

	pagefault_disable();
	copied = current->mm && access_ok(source, size) && !raw_copy_from_user(to, source, size);
	pagefault_enable();
	return copied;
}

static bool copy_in_page(const struct st_user *user, void *to, unsigned long from, size_t size)
{
	return user->task == current ? copy_own(to, from, size) : copy_from_other(user->task, to, from, size);
}

bool st_user_read(const struct st_user *user, void *to, unsigned long from, size_t size)
{
	if (likely(user->task == current && from && size))
		return copy_own(to, from, size);
	return st_user_copy(user, to, from, size) == size;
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

	if (!user->compat)
		return st_user_read(user, to, from, count * size);
	for (i = 0; i < count; i++) {
		to[i] = 0;
		if (!st_user_read(user, &to[i], from + i * size, size))
			return false;
	}
	return true;
}

/*
 * Copies the words of the current task's string for as long as they can be read and fit. Returns its
 * length if it ends in them, and otherwise -1.
 */
static long copy_own_string(char *to, unsigned long from, size_t size)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	const char __user *source = (const char __user *)from;
	unsigned long word, zeros;
	long length = -1;
	size_t at;

	pagefault_disable();
	if (!current->mm || !user_read_access_begin(source, size))
		goto refused;
	for (at = 0; at + sizeof(word) <= size; at += sizeof(word)) {
		unsafe_get_user(word, (const unsigned long __user *)(source + at), end);
		__builtin_memcpy(to + at, &word, sizeof(word));
		if (has_zero(word, &zeros, &constants)) {
			length = at + find_zero(create_zero_mask(prep_zero_mask(word, zeros, &constants)));
			break;
		}
	}
end:
	user_read_access_end();
refused:
	pagefault_enable();
	return length;
}

/* Returns the length without the NUL, "size" if it is longer, or -EFAULT. */
long st_user_string(const struct st_user *user, char *to, unsigned long from, size_t size)
{
	long whole = likely(user->task == current && from) ? copy_own_string(to, from, size) : -1;
	size_t done = 0, got, length;

	if (likely(whole >= 0))
		return whole;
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
