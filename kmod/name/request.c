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
#include <linux/fs_struct.h>
#include <linux/magic.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include "base/arch.h"
#include "base/compat.h"
#include "base/pool.h"
#include "base/secret.h"
#include "model/defer.h"
#include "name/request.h"
#include "peek/user.h"

#define MMAP_LOCK_TRIES	10

struct request {
	struct llist_node link;
	struct st_watch *watch;		/* valid while the row can be found */
	u64 owner;
	struct st_row_key key;
	union {
		struct st_place place;	/* "file" is a reference if "pinned" */
		struct st_given given;	/* for ST_ROW_PATH */
	};
};

/* Pipes and anonymous inodes have names that need no lock. Returns 0 for other files. */
static noinline size_t peek_name(const struct st_place *place, char *name, size_t size)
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

/* Under RCU. The task and a worker may both have made a name. */
static void settle(struct st_watch *watch, struct st_row *row, struct st_name *name, enum st_ctx ctx)
{
	if (row && !READ_ONCE(row->name))
		st_name_set(watch, row, name);
	else
		st_name_free(name, ctx);
	if (row && READ_ONCE(row->name))
		WRITE_ONCE(row->naming, ST_NAMING_DONE);
}

/* Names the row that a request is for, if there still is one. "file" and "root" may be NULL. */
static void answer(const struct request *request, struct file *file, const struct path *root,
		   enum st_ctx ctx)
{
	struct st_name *name = st_place_holds(&request->place, file) ? st_name_under(root, file, ctx) : NULL;

	rcu_read_lock();
	settle(request->watch, st_row_find(request->owner, request->key), name, min(ctx, ST_CTX_RCU));
	rcu_read_unlock();
}

static void ask(struct st_task *t, struct st_row *row, struct request *request)
{
	WRITE_ONCE(row->naming, ST_NAMING_ASKED);
	llist_add(&request->link, &t->unnamed);
}

void st_name_file(struct st_task *t, struct st_watch *watch, struct st_row *row,
		  const struct st_place *place, enum st_ctx ctx)
{
	struct file *file = NULL;
	struct request *later;
	char name[48] __uninitialized;
	size_t length = row->type == ST_TYPE_PIPE || row->type == ST_TYPE_ANON ?
			peek_name(place, name, sizeof(name)) : 0;

	if (length) {
		settle(watch, row, st_name_of_text(name, length, ctx), ctx);
		return;
	}
	if (row->naming == ST_NAMING_ASKED && !st_ctx_may_lock(ctx))
		return;
	if (ctx != ST_CTX_LOCKED)
		file = st_place_get_own(place);
	later = st_ctx_may_lock(ctx) ? NULL : st_alloc(sizeof(*later), ctx);
	if (!later) {
		settle(watch, row, st_ctx_may_lock(ctx) && st_place_holds(place, file) ? st_name_of_file(file, ctx) : NULL,
		       ctx);
		if (file)
			fput(file);
		return;
	}

	*later = (struct request){ .watch = watch, .owner = row->owner, .key = row->key, .place = *place };
	later->place.file = file;
	later->place.pinned = file;
	ask(t, row, later);
	/* Other requests are passed on when the task next sleeps or ends a call. */
	if (place->pinned)
		st_defer_to_worker(t);
}

/* The row goes by the bare argument until it is known what folder that is in. */
void st_name_given(struct st_task *t, struct st_watch *watch, struct st_row *row,
		   const struct st_given *given)
{
	struct request *request;
	struct st_name *name;

	if (!row->name) {
		name = st_alloc(st_name_size(given->length), ST_CTX_LOCKED);
		if (name) {
			name->length = given->length;
			st_user_copy(ST_USER_NOW(false), name->text, given->address, given->length);
		}
		if (!st_name_set(watch, row, name))
			return;
	}
	request = st_alloc(sizeof(*request), ST_CTX_LOCKED);
	if (!request) {
		st_name_give_up(watch, row);
		return;
	}
	*request = (struct request){ .watch = watch, .owner = row->owner, .key = row->key, .given = *given };
	ask(t, row, request);
}

/* Leaves the path empty if the task has no such folder any more. */
static void get_folder(struct task_struct *task, int folder, struct path *path)
{
	struct file *file = folder >= 0 ? st_file_get(task, folder) : NULL;

	*path = (struct path){};
	if (file) {
		*path = file->f_path;
		path_get(path);
		fput(file);
	}
	task_lock(task);
	if (task->fs && folder == AT_FDCWD)
		get_fs_pwd(task->fs, path);
	else if (task->fs && folder == ST_AT_ROOT)
		get_fs_root(task->fs, path);
	task_unlock(task);
}

/* Under RCU: as in struct st_location. */
static u32 tag_of_mounts(const struct st_watch *watch, const struct task_struct *task)
{
	const void *own = st_mount_namespace(task);

	if (own == st_mount_namespace(pid_task(watch->opener, PIDTYPE_PID) ?: &init_task))
		return 0;
	return st_secret_hash(&own, sizeof(own)) | 1;
}

static void answer_given(struct task_struct *task, const struct request *request, const struct path *root)
{
	const struct st_given *given = &request->given;
	struct st_name *name = NULL;
	struct path folder;
	struct st_row *row;
	bool same;

	get_folder(task, given->folder, &folder);
	same = path_equal(&folder, &given->folder_path);
	rcu_read_lock();
	row = st_row_find(request->owner, request->key);
	if (row && row->naming == ST_NAMING_ASKED && !st_row_name(row)->location_size) {
		if (folder.dentry && (same || given->moves_folder))
			name = st_name_of_path(&(struct st_path_source){
				&folder, root, same ? st_row_name(row) : NULL, tag_of_mounts(request->watch, task)
			}, ST_CTX_RCU);
		/* A path from the root is whole as it is. */
		if (st_name_set(request->watch, row, name) || given->folder == ST_AT_ROOT)
			WRITE_ONCE(row->naming, ST_NAMING_DONE);
		else
			st_name_give_up(request->watch, row);
	}
	rcu_read_unlock();
	path_put(&folder);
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

static void answer_file(struct task_struct *task, const struct request *request, const struct path *root)
{
	const struct st_place *place = &request->place;
	struct file *file = place->pinned ? place->file :
			    place->fd >= 0 ? st_file_get(task, place->fd) : get_mapped_file(task, place->address);

	answer(request, file, root, ST_CTX_SLEEP);
	if (file)
		fput(file);
}

/* Answers a task's requests. A worker does not "wait" for a task that is doing so. */
void st_names_resolve(struct st_task *t, bool wait)
{
	struct request *request, *next;
	struct path root = {};

	/* In this order: a worker empties the list only once it has the mutex. */
	if (!smp_load_acquire(&t->unnamed.first) && !mutex_is_locked(&t->naming))
		return;
	if (wait)
		mutex_lock(&t->naming);
	else if (!mutex_trylock(&t->naming))
		return;
	if (t->task != current)
		get_folder(t->task, ST_AT_ROOT, &root);
	llist_for_each_entry_safe(request, next, llist_del_all(&t->unnamed), link) {
		if (request->key.kind == ST_ROW_PATH)
			answer_given(t->task, request, root.dentry ? &root : NULL);
		else
			answer_file(t->task, request, root.dentry ? &root : NULL);
		st_free(request, sizeof(*request), ST_CTX_SLEEP);
	}
	mutex_unlock(&t->naming);
	path_put(&root);
}

/* For the current task's requests, when it may neither sleep nor end a call before long. */
void st_names_hasten(struct st_task *t)
{
	st_defer_to_worker(t);
	if (st_arch_call_nr(task_pt_regs(current)) < 0)
		st_defer(t, ST_DEFER_NAMES);
}
