/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PEEK_FILE_H
#define ST_PEEK_FILE_H

#include <linux/fdtable.h>
#include <linux/fs.h>
#include <linux/nospec.h>

#include "peek/classify.h"
#include "peek/peek.h"

/*
 * What tells files apart. No pointer does alone: a new file can reuse the struct
 * file, the dentry and the inode number at once. The hash of its name is part of
 * it, so a file that is renamed or linked has a row for each path it was used by.
 */
struct st_file_id {
	u64 inode;
	u64 tag;		/* the inode's generation and the name's hash */
	unsigned long where;	/* the mount, and the operations for anonymous inodes */
};

/* A file as a task reaches it. */
struct st_place {
	struct file *file;	/* only to be peeked at, unless "pinned" */
	struct st_file_id id;
	unsigned long address;	/* where it is mapped, if "fd" is -1 */
	int fd;
	bool pinned;		/* the caller holds a reference */
};

static inline bool st_file_id_equal(const struct st_file_id *a,
					     const struct st_file_id *b)
{
	return a->inode == b->inode && a->tag == b->tag && a->where == b->where;
}

/* Under RCU. The struct file stays readable, but may be closed and even reused. */
static inline struct file *st_file_of_fd(unsigned int fd)
{
	struct files_struct *files = current->files;
	struct fdtable *table;

	if (unlikely(!files))
		return NULL;
	table = rcu_dereference_raw(files->fdt);
	if (unlikely(fd >= table->max_fds))
		return NULL;
	return rcu_dereference_raw(table->fd[array_index_nospec(fd, table->max_fds)]);
}

/* Takes no reference. Only a file that is held, or is from st_file_of_fd(), is "trusted". */
static __always_inline bool st_file_identify(const struct file *file, bool trusted,
					     struct st_file_id *id)
{
#define OF_FILE(f) (trusted ? READ_ONCE(f) : st_peek_member(f))
	const struct dentry *dentry;
	const struct inode *inode;

	if (!trusted && !st_peekable(file))
		return false;
	dentry = OF_FILE(file->f_path.dentry);
	inode = OF_FILE(file->f_inode);
	if (unlikely(trusted ? !dentry || !inode : !st_peekable(dentry) || !st_peekable(inode)))
		return false;
	id->inode = st_peek_member(inode->i_ino);
	id->tag = (u64)st_peek_member(inode->i_generation) << 32 | st_peek_member(dentry->d_name.hash);
	id->where = (unsigned long)OF_FILE(file->f_path.mnt) ^ (unsigned long)OF_FILE(file->f_op);
	return true;
#undef OF_FILE
}

/* For a file from st_file_of_fd(). A pipe's or a socket's dentry is unhashed too, but is its own parent. */
static inline bool st_file_deleted(const struct file *file)
{
	const struct dentry *dentry = READ_ONCE(file->f_path.dentry);
	const struct inode *inode = READ_ONCE(file->f_inode);

	if (!dentry || !inode || st_peek_member(dentry->d_hash.pprev))
		return false;
	return st_peek_member(dentry->d_parent) != dentry || !st_peek_member(inode->__i_nlink);
}

static inline bool st_fd_deleted(unsigned int fd)
{
	const struct file *file = st_file_of_fd(fd);

	return file && st_file_deleted(file);
}

/* For a pointer that may be anything. */
bool st_place_of_file(struct file *file, struct st_place *place);
bool st_place_of_foreign_fd(struct task_struct *task, int fd, struct st_place *place);

/* These leave place->file NULL if there is no file. */
static inline bool st_place_of_fd(struct task_struct *task, int fd,
					   struct st_place *place)
{
	place->fd = fd;
	place->address = 0;
	place->pinned = false;
	if (unlikely(task != current))
		return st_place_of_foreign_fd(task, fd, place);
	place->file = st_file_of_fd(fd);
	if (place->file && !st_file_identify(place->file, true, &place->id))
		place->file = NULL;
	return place->file;
}

/* These only peek. */
enum st_type st_inode_type(const struct inode *inode);
enum st_type st_file_type(struct file *file);
enum st_medium st_file_medium(struct file *file);
/* A socket, a pipe without a name, or an anonymous inode. */
bool st_file_is_pathless(struct file *file);
bool st_file_has_lock(struct file *file, const void *lock);
bool st_fd_cloexec(struct task_struct *task, int fd);

/* Takes a reference, in a context that may lock. */
struct file *st_file_get(struct task_struct *task, unsigned int fd);

#endif /* ST_PEEK_FILE_H */
