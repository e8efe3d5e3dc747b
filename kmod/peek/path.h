/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PEEK_PATH_H
#define ST_PEEK_PATH_H

#include <linux/dcache.h>
#include <linux/path.h>
#include <linux/sched.h>

/* Changes at each rename on the machine. */
static inline u32 st_renames(void)
{
	return READ_ONCE(rename_lock.seqcount.seqcount.sequence);
}

/* Changes when the dentry, or a folder above it in its file system, is renamed. */
u32 st_dentry_lineage(const struct dentry *dentry);

/* Stands for the folder that a path starts from: a descriptor, AT_FDCWD or ST_AT_ROOT. */
#define ST_AT_ROOT (-1)
struct path st_folder_peek(struct task_struct *task, int folder);

/* What a blocked task's lookup has reached, or NULL. */
const struct inode *st_lookup_inode(const struct task_struct *task);
bool st_inode_leased(const struct inode *inode);

/* Only to be compared. */
const void *st_mount_namespace(const struct task_struct *task);

#endif /* ST_PEEK_PATH_H */
