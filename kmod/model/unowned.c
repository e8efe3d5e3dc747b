// SPDX-License-Identifier: GPL-2.0
/*
 * A journal's commits serve all who use its file system, and some bios bear no trace of
 * whom they are for. A watch counts those apart from its processes, and only on the file
 * systems that they write to, or under the I/O limits of their cgroups.
 *
 * Context:  any probe.
 * Locking:  none. Keys are only ever added. When there is no room, every bio matches.
 */
#include <linux/blkdev.h>

#include "model/unowned.h"
#include "peek/peek.h"

const char *const st_unowned_names[ST_UNOWNED_KINDS] = {
	[ST_UNOWNED_METADATA]	= "[metadata]",
	[ST_UNOWNED_SWAP]	= "[swap]",
	[ST_UNOWNED_UNKNOWN]	= "[unattributed]",
};

static void follow(struct st_unowned *unowned, const void *key)
{
	const void *there;
	unsigned int i;

	for (i = 0; key && i < ST_UNOWNED_KEYS; i++) {
		there = READ_ONCE(unowned->keys[i]) ?: cmpxchg(&unowned->keys[i], NULL, key);
		if (!there || there == key)
			return;
	}
}

static bool follows(const struct st_unowned *unowned, const void *key)
{
	const void *there;
	unsigned int i;

	for (i = 0; i < ST_UNOWNED_KEYS; i++) {
		there = READ_ONCE(unowned->keys[i]);
		if (!there || there == key)
			return there;
	}
	return true;
}

/* One that has several devices holds them in the name of its superblock, or only of its type. */
void st_unowned_follow_fs(struct st_unowned *unowned, const struct super_block *sb)
{
	const struct file_system_type *type = st_peek(sb->s_type);

	if (!(st_peek(type->fs_flags) & FS_REQUIRES_DEV))
		return;
	follow(unowned, sb);
	follow(unowned, st_peek_device(st_peek(sb->s_bdev)) ?: st_holder_key(type));
}

void st_unowned_follow_cgroup(struct st_unowned *unowned)
{
	follow(unowned, st_io_cgroup());
}

static bool follows_fs(const struct st_unowned *unowned, const struct bio *bio, const struct address_space *mapping)
{
	if (mapping && !S_ISBLK(mapping->host->i_mode))
		return follows(unowned, mapping->host->i_sb);
	return follows(unowned, st_bio_device(bio)) || follows(unowned, st_bio_holder(bio));
}

bool st_unowned_concerns(const struct st_unowned *unowned, enum st_unowned_kind kind, struct bio *bio,
			 const struct address_space *mapping)
{
	const void *cgroup = st_bio_cgroup(bio);

	if (cgroup && follows(unowned, cgroup))
		return true;
	if (kind == ST_UNOWNED_SWAP || (kind == ST_UNOWNED_UNKNOWN && cgroup))
		return false;
	return follows_fs(unowned, bio, mapping);
}
