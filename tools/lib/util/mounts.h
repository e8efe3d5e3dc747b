/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The mounts of the tool's own namespace, which turn a file's location into a path there.
 * No file is ever touched, since its file system may be the one that is stuck.
 */
#ifndef ST_MOUNTS_H
#define ST_MOUNTS_H

#include <limits.h>

#include "systrace_records.h"
#include "util/containers.h"

#define ST_REC_MOUNT ST_REC_USER
#define ST_OWN_MOUNTINFO "/proc/self/mountinfo"

enum st_mount_flags {
	ST_MOUNT_ROOT_HIDDEN = 1 << 0,	/* NFS says that each mount is of its top folder */
};

/* One line of mountinfo. The mounted folder and the mount point follow, each with a NUL. */
struct st_rec_mount {
	struct st_record h;	/* flags: enum st_mount_flags */
	uint32_t id, parent;
	uint32_t device;
	uint32_t reserved;
	char paths[];
};

/* Records, as an array for st_array_grow(). */
struct st_mount_records {
	char *items;
	size_t count, room;
};

/* Appends a record for each mount that /proc lists, if there is a /proc. Returns 0 or -ENOMEM. */
int st_mounts_describe(struct st_mount_records *records, uint64_t time);

/* Start from zero. */
struct st_mounts {
	struct st_dict all;		/* by id */
	struct st_dict by_point;	/* by parent's id and mount point; made when first needed */
	struct st_map by_device;
};

/* Takes a record that need not be aligned. Returns 0, -EBADMSG or -ENOMEM. */
int st_mounts_add(struct st_mounts *mounts, const void *record, size_t size);
/* Adds the mounts that this file of /proc lists now, if there is one. Returns 0 or -ENOMEM. */
int st_mounts_read(struct st_mounts *mounts, const char *mountinfo);
void st_mounts_free(struct st_mounts *mounts);

/* Where a file's name leads. */
struct st_place {
	struct st_location location;
	char inner[2 * PATH_MAX];	/* its path in its file system */
	char host[3 * PATH_MAX];	/* its path under these mounts, or "" */
};

/*
 * @tail is what a NAME or FILE record has left, where its location would be. Returns 1, or 0 if
 * there is none, or -ENOMEM.
 */
int st_mounts_locate(struct st_mounts *mounts, const char *name, size_t length, const void *tail,
		     size_t size, struct st_place *place);
/* The other way: the location of a path under these mounts, whose head is all of "inner". */
bool st_mounts_place(struct st_mounts *mounts, const char *path, struct st_place *place);

#endif /* ST_MOUNTS_H */
