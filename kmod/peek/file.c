// SPDX-License-Identifier: GPL-2.0
/*
 * From a descriptor to a file, and what kind of file it is. The
 * descriptor table is never mirrored: asking it at each call is right by
 * construction across dup, fork, exec and descriptors passed over sockets.
 *
 * Context:  any, under RCU, unless said otherwise. No reference is taken, so all
 *           that is read may be stale, and is only peeked at.
 */
#include <linux/magic.h>
#include <linux/major.h>
#include <linux/sched/task.h>

#include "peek/file.h"
#include "peek/socket.h"

#define MQUEUE_MAGIC	0x19800202
#define CONFIGFS_MAGIC	0x62656570
#define PIDFS_MAGIC	0x50494446
#define USB_SERIAL_MAJOR 188
#define USB_ACM_MAJOR	166
#define SOC_SERIAL_MAJOR 204
#define HVC_MAJOR	229

bool st_place_of_file(struct file *file, struct st_place *place)
{
	place->file = st_file_identify(file, false, &place->id) ? file : NULL;
	return place->file;
}

static struct fdtable *peek_table(struct task_struct *task, unsigned int fd)
{
	struct files_struct *files = READ_ONCE(task->files);
	struct fdtable *table = st_peek_rcu(files->fdt);

	return fd < st_peek(table->max_fds) ? table : NULL;
}

bool st_place_of_foreign_fd(struct task_struct *task, int fd, struct st_place *place)
{
	struct fdtable *table = peek_table(task, fd);
	struct file __rcu **files = st_peek(table->fd);

	return st_place_of_file(table ? st_peek_rcu(files[fd]) : NULL, place);
}

bool st_fd_cloexec(struct task_struct *task, int fd)
{
	struct fdtable *table = peek_table(task, fd);
	unsigned long *bits = st_peek(table->close_on_exec);

	return table && st_peek(bits[BIT_WORD(fd)]) & BIT_MASK(fd);
}

static enum st_type type_of_filesystem(const struct inode *inode)
{
	const struct super_block *sb = st_peek(inode->i_sb);

	switch (st_peek(sb->s_magic)) {
	case TMPFS_MAGIC:
	case RAMFS_MAGIC:
	case HUGETLBFS_MAGIC:
	case SECRETMEM_MAGIC:
		return ST_TYPE_MEMORY;
	case ANON_INODE_FS_MAGIC:
	case DMA_BUF_MAGIC:
	case PIDFS_MAGIC:
		return ST_TYPE_ANON;
	case PROC_SUPER_MAGIC:
	case SYSFS_MAGIC:
	case DEBUGFS_MAGIC:
	case TRACEFS_MAGIC:
	case CGROUP_SUPER_MAGIC:
	case CGROUP2_SUPER_MAGIC:
	case SECURITYFS_MAGIC:
	case SELINUX_MAGIC:
	case AAFS_MAGIC:
	case BPF_FS_MAGIC:
	case DEVPTS_SUPER_MAGIC:
	case EFIVARFS_MAGIC:
	case PSTOREFS_MAGIC:
	case BINFMTFS_MAGIC:
	case NSFS_MAGIC:
	case MQUEUE_MAGIC:
	case CONFIGFS_MAGIC:
		return ST_TYPE_PSEUDO;
	default:
		return ST_TYPE_DISK;
	}
}

enum st_type st_inode_type(const struct inode *inode)
{
	switch (st_peek(inode->i_mode) & S_IFMT) {
	case S_IFIFO:
		return ST_TYPE_PIPE;
	case S_IFCHR:
	case S_IFBLK:
		return ST_TYPE_DEVICE;
	default:
		return type_of_filesystem(inode);
	}
}

enum st_type st_file_type(struct file *file)
{
	const struct inode *inode = st_peek(file->f_inode);

	/* With O_PATH it is the name of a socket, not one. */
	if (S_ISSOCK(st_peek(inode->i_mode)) && !(st_peek(file->f_mode) & FMODE_PATH))
		return st_socket_medium(file) == ST_ON_UNIX ? ST_TYPE_UNIX : ST_TYPE_NET;
	return st_inode_type(inode);
}

static bool is_terminal(unsigned int major)
{
	switch (major) {
	case PTY_MASTER_MAJOR ... TTYAUX_MAJOR:
	case UNIX98_PTY_MASTER_MAJOR ... UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT - 1:
	case USB_ACM_MAJOR:
	case USB_SERIAL_MAJOR:
	case SOC_SERIAL_MAJOR:
	case HVC_MAJOR:
		return true;
	default:
		return false;
	}
}

static enum st_medium medium_of_anon(struct file *file)
{
	const struct dentry *dentry = st_peek(file->f_path.dentry);
	const u64 *name = (const u64 *)st_peek(dentry->d_name.name);
	u64 start = st_peek(*name);

	if (!memcmp(&start, "[timerfd", sizeof(start)))
		return ST_ON_TIMER;
	return memcmp(&start, "[signalf", sizeof(start)) ? ST_ON_OTHER : ST_ON_SIGNALS;
}

enum st_medium st_file_medium(struct file *file)
{
	const struct inode *inode = st_peek(file->f_inode);
	umode_t mode = st_peek(inode->i_mode);

	if (S_ISFIFO(mode))
		return ST_ON_PIPE;
	if (S_ISSOCK(mode))
		return st_socket_medium(file);
	if (S_ISCHR(mode))
		return is_terminal(MAJOR(st_peek(inode->i_rdev))) ? ST_ON_TTY : ST_ON_OTHER;
	if (S_ISBLK(mode))
		return ST_ON_DISK;
	switch (type_of_filesystem(inode)) {
	case ST_TYPE_DISK:
		return ST_ON_DISK;
	case ST_TYPE_ANON:
		return medium_of_anon(file);
	default:
		return ST_ON_OTHER;
	}
}

bool st_file_is_pathless(struct file *file)
{
	const struct inode *inode = st_peek(file->f_inode);
	const struct super_block *sb = st_peek(inode->i_sb);
	unsigned long magic = st_peek(sb->s_magic);

	return magic == SOCKFS_MAGIC || magic == PIPEFS_MAGIC || magic == ANON_INODE_FS_MAGIC;
}

bool st_file_has_lock(struct file *file, const void *lock)
{
	const void *inode = st_peek(file->f_inode), *start = file;

	return (lock >= inode && lock < inode + sizeof(struct inode)) ||
	       (lock >= start && lock < start + sizeof(*file));
}

struct file *st_file_get(struct task_struct *task, unsigned int fd)
{
	struct files_struct *files;
	struct file *file = NULL;

	task_lock(task);
	files = task->files;
	if (files) {
		spin_lock(&files->file_lock);
		file = files_lookup_fd_locked(files, fd);
		if (file)
			get_file(file);
		spin_unlock(&files->file_lock);
	}
	task_unlock(task);
	return file;
}
