/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_UNOWNED_H
#define ST_MODEL_UNOWNED_H

#include <linux/atomic.h>

#include "peek/bio.h"

#define ST_UNOWNED_KEYS 32

enum st_unowned_kind {
	ST_UNOWNED_METADATA,
	ST_UNOWNED_SWAP,
	ST_UNOWNED_UNKNOWN,
	ST_UNOWNED_KINDS
};

/* Block I/O that kernel threads send on behalf of nobody in particular, as one watch sees it. */
struct st_unowned {
	/* What makes such I/O the watch's concern. They are only ever compared. */
	const void *keys[ST_UNOWNED_KEYS];
	bool journals_data;	/* one of those file systems does, and so may dirty a file's pages itself */
	atomic64_t read_bytes[ST_UNOWNED_KINDS];
	atomic64_t write_bytes[ST_UNOWNED_KINDS];
};

extern const char *const st_unowned_names[ST_UNOWNED_KINDS];

/* A watched task writes to this file system, which is only peeked at. */
void st_unowned_follow_fs(struct st_unowned *unowned, const struct super_block *sb);
/* The current task, which is watched, does I/O. */
void st_unowned_follow_cgroup(struct st_unowned *unowned);

/* Whether a watched task may have caused a part of the bio. "mapping" is that of st_bio_part. */
bool st_unowned_concerns(const struct st_unowned *unowned, enum st_unowned_kind kind, struct bio *bio,
			 const struct address_space *mapping);

#endif /* ST_MODEL_UNOWNED_H */
