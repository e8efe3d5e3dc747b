// SPDX-License-Identifier: GPL-2.0
/*
 * Naming a file's row, once. Making a path takes spinlock_t locks, which no scheduler
 * probe may do, nor any probe on PREEMPT_RT. There the task gets a request, which
 * its task work or the worker answers, whichever comes first.
 *
 * A request names its row by key, so it can outlive the row and the watch. It
 * holds a file only between a syscall's probe and that task's next return or
 * sleep; one made at a switch holds nothing.
 *
 * Locking:  the task's "naming" mutex makes task work wait for a worker that is
 *           still at it, before the task can go on to close the file.
 */
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/sched/mm.h>

#include "base/arch.h"
#include "base/compat.h"
#include "base/pool.h"
#include "model/defer.h"
#include "name/name.h"
#include "peek/socket.h"

#define SHORT_PATH	256
#define MMAP_LOCK_TRIES	10

struct request {
	struct llist_node link;
	struct st_watch *watch;		/* valid while the row can be found */
	u64 owner;
	struct st_place place;		/* "file" is a reference if "pinned" */
};

static void give_up(struct st_watch *watch, struct st_row *row)
{
	if (READ_ONCE(row->name))
		return;
	if (!xchg(&row->lost, true))
		st_watch_lose(watch, ST_LOSS_NAMES, 1);
	WRITE_ONCE(row->naming, ST_NAMING_FAILED);
}

bool st_name_set(struct st_watch *watch, struct st_row *row, const void *text, size_t length,
		 enum st_ctx ctx)
{
	struct st_name *name = st_alloc(st_name_size(length), ctx);

	if (!name) {
		give_up(watch, row);
		return false;
	}
	name->length = length;
	memcpy(name->text, text, length);
	do
		name->older = READ_ONCE(row->name);
	while (cmpxchg(&row->name, name->older, name) != name->older);
	WRITE_ONCE(row->announced, false);
	if (READ_ONCE(row->lost) && xchg(&row->lost, false))
		st_watch_lose(watch, ST_LOSS_NAMES, -1);
	return true;
}

const char *st_path_text(const struct path *path, char *buffer, size_t size, size_t *length)
{
	static const char deleted[] = " (deleted)";
	const size_t suffix = sizeof(deleted) - 1;
	const char *text;

	/* d_path() wants the caller's root, which an exiting task has let go of. */
	if (!current->fs)
		return NULL;
	text = d_path(path, buffer, size);
	if (IS_ERR(text))
		return NULL;
	*length = strlen(text);
	if (d_unhashed(path->dentry) && *length > suffix && !strcmp(text + *length - suffix, deleted))
		*length -= suffix;
	return text;
}

const char *st_file_text(struct file *file, char *buffer, size_t size, size_t *length)
{
	enum st_type type = st_file_type(file);
	struct st_socket socket;

	if (type != ST_TYPE_NET && type != ST_TYPE_UNIX)
		return st_path_text(file_user_path(file), buffer, size, length);
	st_socket_peek(file, &socket);
	*length = st_socket_format(&socket, file_inode(file)->i_ino, buffer);
	return buffer;
}

/* Pipes and anonymous inodes have names that need no lock. Returns 0 for other files. */
static size_t peek_name(const struct st_place *place, char *name, size_t size)
{
	const struct dentry *dentry = st_peek(place->file->f_path.dentry);
	const struct super_block *sb = st_peek(dentry->d_sb);
	size_t at, length;

	switch (st_peek(sb->s_magic)) {
	case PIPEFS_MAGIC:
		return scnprintf(name, size, "pipe:[%llu]", place->id.inode);
	case ANON_INODE_FS_MAGIC:
		at = strscpy(name, "anon_inode:", size);
		length = min_t(size_t, st_peek(dentry->d_name.len), size - at);
		if (copy_from_kernel_nofault(name + at, st_peek(dentry->d_name.name), length))
			return 0;
		return at + length;
	default:
		return 0;
	}
}

static void settle(struct st_watch *watch, struct st_row *row, const char *text, size_t length,
		   enum st_ctx ctx)
{
	if (!text && !READ_ONCE(row->name))
		give_up(watch, row);
	else if (READ_ONCE(row->name) || st_name_set(watch, row, text, length, ctx))
		WRITE_ONCE(row->naming, ST_NAMING_DONE);
}

/* Names the row that a request is for, if there still is one. "file" may be NULL. */
static void answer(const struct request *request, struct file *file, enum st_ctx ctx)
{
	char small[SHORT_PATH], *large = NULL;
	const char *text = NULL;
	struct st_file_id id;
	struct st_row *row;
	size_t length = 0;

	/* The name may have changed since, but it must be the same file. */
	if (file && st_file_identify(file, true, &id) && id.inode == request->place.id.inode &&
	    id.where == request->place.id.where) {
		text = st_file_text(file, small, sizeof(small), &length);
		large = text ? NULL : st_alloc(ST_PATH_ROOM, ctx);
		if (large)
			text = st_file_text(file, large, ST_PATH_ROOM, &length);
	}
	rcu_read_lock();
	row = st_row_find(request->owner, st_key_of_file(&request->place.id, request->place.fd));
	if (row)
		settle(request->watch, row, text, length, min(ctx, ST_CTX_RCU));
	rcu_read_unlock();
	st_free(large, ST_PATH_ROOM, ctx);
}

void st_name_file(struct st_task *t, struct st_watch *watch, struct st_row *row,
		  const struct st_place *place, enum st_ctx ctx)
{
	struct request now = { .watch = watch, .owner = row->owner, .place = *place }, *later;
	char name[48];
	size_t length = peek_name(place, name, sizeof(name));
	struct file *file = NULL;

	if (length) {
		settle(watch, row, name, length, ctx);
		return;
	}
	if (row->naming == ST_NAMING_ASKED && !st_ctx_may_lock(ctx))
		return;
	if (ctx != ST_CTX_LOCKED)
		file = place->pinned ? get_file(place->file) : fget_raw(place->fd);
	later = st_ctx_may_lock(ctx) ? NULL : st_alloc(sizeof(*later), ctx);
	if (!later) {
		if (st_ctx_may_lock(ctx))
			answer(&now, file, ctx);
		else
			give_up(watch, row);
		if (file)
			fput(file);
		return;
	}

	*later = now;
	later->place.file = file;
	later->place.pinned = file;
	WRITE_ONCE(row->naming, ST_NAMING_ASKED);
	llist_add(&later->link, &t->unnamed);
	/* Other requests are passed on when the task next sleeps or ends a call. */
	if (place->pinned)
		st_defer_to_worker(t);
}

/* A writer that is stuck must not hold up the worker, so this does not queue for the lock. */
static struct file *get_mapped_file(struct task_struct *task, unsigned long address)
{
	struct mm_struct *mm = get_task_mm(task);
	struct vm_area_struct *vma;
	struct file *file = NULL;
	unsigned int tries = 0;

	if (!mm)
		return NULL;
	while (tries < MMAP_LOCK_TRIES && !mmap_read_trylock(mm)) {
		usleep_range(1000, 2000);
		tries++;
	}
	if (tries < MMAP_LOCK_TRIES) {
		vma = vma_lookup(mm, address);
		if (vma && vma->vm_file)
			file = get_file(vma->vm_file);
		mmap_read_unlock(mm);
	}
	mmput_async(mm);
	return file;
}

/* Answers a task's requests. A worker does not "wait" for a task that is doing so. */
void st_names_resolve(struct st_task *t, bool wait)
{
	struct request *request, *next;
	const struct st_place *place;
	struct file *file;

	/* In this order: a worker empties the list only once it has the mutex. */
	if (!smp_load_acquire(&t->unnamed.first) && !mutex_is_locked(&t->naming))
		return;
	if (wait)
		mutex_lock(&t->naming);
	else if (!mutex_trylock(&t->naming))
		return;
	llist_for_each_entry_safe(request, next, llist_del_all(&t->unnamed), link) {
		place = &request->place;
		file = place->pinned ? place->file :
		       place->fd >= 0 ? st_file_get(t->task, place->fd) :
					get_mapped_file(t->task, place->address);
		answer(request, file, ST_CTX_SLEEP);
		if (file)
			fput(file);
		st_free(request, sizeof(*request), ST_CTX_SLEEP);
	}
	mutex_unlock(&t->naming);
}

/* For the current task's requests, when it may neither sleep nor end a call before long. */
void st_names_hasten(struct st_task *t)
{
	st_defer_to_worker(t);
	if (st_arch_call_nr(task_pt_regs(current)) < 0)
		st_defer(t, ST_DEFER_NAMES);
}
