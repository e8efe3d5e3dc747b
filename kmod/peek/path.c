// SPDX-License-Identifier: GPL-2.0
/*
 * What can be told of a path without a lock or a reference.
 *
 * Context:  any. Everything is only peeked at.
 */
#include <linux/fs_struct.h>
#include <linux/hash.h>
#include <linux/mount.h>
#include <linux/nsproxy.h>

#include "base/compat.h"
#include "peek/file.h"
#include "peek/path.h"

#define MOST_FOLDERS 128

u32 st_dentry_lineage(const struct dentry *dentry)
{
	const struct dentry *parent;
	unsigned int depth;
	u32 sum = 0;

	/* A name's hash is salted with its folder, so a move changes it too. */
	for (depth = 0; depth < MOST_FOLDERS && st_peekable(dentry); depth++, dentry = parent) {
		sum = __hash_32(sum) + st_peek_member(dentry->d_name.hash);
		parent = st_peek_member(dentry->d_parent);
		if (parent == dentry)
			return sum;
	}
	return sum + st_renames();
}

static struct path peek_path(const struct path *path)
{
	return (struct path){ .mnt = st_peek(path->mnt), .dentry = st_peek(path->dentry) };
}

struct path st_folder_peek(struct task_struct *task, int folder)
{
	const struct fs_struct *fs = READ_ONCE(task->fs);
	struct st_place place;

	if (folder == AT_FDCWD || folder == ST_AT_ROOT)
		return peek_path(folder == AT_FDCWD ? &fs->pwd : &fs->root);
	st_place_of_fd(task, folder, &place);
	return peek_path(&place.file->f_path);
}

/*
 * The state of a lookup is private to the VFS, and begins with the path reached. Where its
 * layout is randomised, what is there fails to be a mount and a dentry of one file system.
 */
const struct inode *st_lookup_inode(const struct task_struct *task)
{
	struct path path = peek_path((const void *)READ_ONCE(task->nameidata));
	const struct super_block *sb = st_peek(path.dentry->d_sb);

	return sb && sb == st_peek(path.mnt->mnt_sb) ? st_peek(path.dentry->d_inode) : NULL;
}

bool st_inode_leased(const struct inode *inode)
{
#ifdef CONFIG_FILE_LOCKING
	const struct file_lock_context *locks = st_peek(inode->i_flctx);

	return locks && st_peek(locks->flc_lease.next) != &locks->flc_lease;
#else
	return false;
#endif
}

const void *st_mount_namespace(const struct task_struct *task)
{
	const struct nsproxy *namespaces = st_peek(task->nsproxy);

	return st_peek(namespaces->mnt_ns);
}
