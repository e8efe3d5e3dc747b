// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the file of a wait that has no descriptor to show for it. An open or a stat has only
 * its path argument, and a close has already taken its descriptor out of the table.
 *
 * Context:  under a run queue's lock, for the task that is leaving the CPU; and its task work.
 */
#include <linux/file.h>
#include <linux/jhash.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>

#include "base/arch.h"
#include "base/pool.h"
#include "peek/user.h"
#include "probe/metadata.h"

#define STEP 128

/* The call has just read its argument, so that is in memory. */
static bool hash_argument(struct st_given *given, u64 *hash)
{
	char part[STEP];
	long length;

	for (given->length = 0; given->length < PATH_MAX; given->length += length) {
		length = st_user_string(ST_USER_NOW(false), part, given->address + given->length, STEP);
		if (length < 0)
			return false;
		*hash = (u64)jhash(part, length, *hash >> 32) << 32 | jhash(part, length, *hash + 1);
		if (length < STEP) {
			given->length += length;
			return true;
		}
	}
	return false;
}

enum st_path_argument st_path_inspect(const struct st_nr *nr, const unsigned long *args,
				      struct st_waited_path *path)
{
	const struct inode *reached = st_lookup_inode(current);
	struct st_given *given = &path->given;
	char start[3] = {};

	given->address = args[nr->path - 1];
	given->folder = nr->flags & ST_NR_PATH_AT ? (int)args[nr->path - 2] : AT_FDCWD;
	given->moves_folder = nr->flags & ST_NR_MOVES_CWD;
	if (given->address && st_user_string(ST_USER_NOW(false), start, given->address, 2) < 0)
		return ST_PATH_UNREADABLE;
	if (!start[0] && given->folder >= 0)
		return ST_PATH_EMPTY;
	if (start[0] == '/')
		given->folder = ST_AT_ROOT;
	else if (given->folder < 0 && given->folder != AT_FDCWD)
		return ST_PATH_UNREADABLE;
	else if (start[0] == '.' && (!start[1] || start[1] == '/'))
		given->address += start[1] ? 2 : 1;

	given->folder_path = st_folder_peek(current, given->folder);
	path->opens = nr->wait == ST_WAIT_OPEN;
	path->type = reached ? st_inode_type(reached) : ST_TYPE_DISK;
	path->id = (unsigned long)given->folder_path.mnt + path->opens +
		   ((u64)st_dentry_lineage(given->folder_path.dentry) << 32);
	return hash_argument(given, &path->id) ? ST_PATH_GIVEN : ST_PATH_UNREADABLE;
}

struct st_row *st_row_of_path(struct st_thread *thread, struct st_task *t,
			      const struct st_waited_path *path)
{
	struct st_row_key key = st_key_of(ST_ROW_PATH, path->id);
	struct st_row *row = st_row_find(thread->owner, key) ?:
			     st_row_create(thread, &key, path->type, ST_CTX_LOCKED);

	if (!row || row == thread->spill)
		return row;
	/* The lookup may have gone on into another file system. */
	row->type = path->type;
	row->medium = path->type == ST_TYPE_DISK ? ST_ON_DISK : ST_ON_OTHER;
	if (row->naming && row->naming != ST_NAMING_ASKED)
		st_name_given(t, thread->watch, row, &path->given);
	return row;
}

/* A struct file is soon used again, for another file. */
static u32 sum_of(const struct file *file)
{
	struct st_file_id id = {};

	st_file_identify(file, false, &id);
	return hash_64(id.inode * GOLDEN_RATIO_64 + id.tag + id.where, 32);
}

/* A thread that has syscall probes needs none of this. */
void st_remember_file(struct st_thread *thread, const struct file *file, int fd, const struct st_row *row)
{
	if (thread->collect & ST_COLLECT_CALLS || fd < 0 || row->medium != ST_ON_DISK)
		return;
	if (!thread->recent)
		thread->recent = st_alloc(sizeof(*thread->recent), ST_CTX_LOCKED);
	if (thread->recent)
		thread->recent->slots[fd % ARRAY_SIZE(thread->recent->slots)] =
			(struct st_recent_file){ file, fd, sum_of(file), row->key };
}

/*
 * The number may have been closed and used again unseen. But the kernel keeps the file that
 * it is closing in its frames, which lie between "frame" and the user registers.
 */
static bool in_use_above(const void *frame, const struct file *file)
{
	const unsigned long *word = frame, *end = (const unsigned long *)task_pt_regs(current);

	for (; object_is_on_stack(word) && word < end; word++)
		if (READ_ONCE_NOCHECK(*word) == (unsigned long)file)
			return true;
	return false;
}

struct st_row *st_row_being_closed(struct st_thread *thread, int fd, const void *frame)
{
	struct st_row *row = thread->uses[ST_USE_FD0];
	const struct st_recent_file *recent;

	if (thread->collect & ST_COLLECT_CALLS)
		return row && row->key.fd == fd ? row : NULL;
	if (!thread->recent || !frame || fd < 0)
		return NULL;
	recent = &thread->recent->slots[fd % ARRAY_SIZE(thread->recent->slots)];
	if (recent->fd != fd || !recent->file || recent->sum != sum_of(recent->file) ||
	    !in_use_above(frame, recent->file))
		return NULL;
	return st_row_find(thread->owner, recent->row);
}

/* An open that worked shows where its path really led. */
static void settle_open(struct st_thread *thread, struct file *file, int fd)
{
	struct st_row *row = thread->uses[ST_USE_METADATA];
	const struct st_name *name = st_row_name(row);

	if (row->key.kind != ST_ROW_PATH)
		return;
	if ((!name || !name->location_size || st_name_location(name).flags & ST_LOCATION_AS_GIVEN) &&
	    st_name_set(thread->watch, row, st_name_of_file(file, ST_CTX_RCU)))
		WRITE_ONCE(row->naming, ST_NAMING_DONE);
	preempt_disable();
	st_remember_file(thread, file, fd, row);
	preempt_enable();
}

void st_opens_settle(struct st_task *t)
{
	struct pt_regs *regs = task_pt_regs(current);
	long fd = syscall_get_return_value(current, regs);
	struct file *file = NULL;
	struct st_thread *thread;

	rcu_read_lock();
	st_task_for_each_thread(thread, t) {
		if (!thread->opening)
			continue;
		thread->opening = false;
		if (!file && fd >= 0 && !(current->flags & PF_EXITING))
			file = fget_raw(fd);
		if (file)
			settle_open(thread, file, fd);
	}
	rcu_read_unlock();
	if (file)
		fput(file);
}
