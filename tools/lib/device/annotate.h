/* SPDX-License-Identifier: GPL-2.0 */
/* What the tool adds to a snapshot, so that it can be read when all that it names is gone. */
#ifndef ST_DEVICE_ANNOTATE_H
#define ST_DEVICE_ANNOTATE_H

#include "util/mounts.h"

#define ST_REC_CGROUP_NAME	(ST_REC_USER + 1)
#define ST_REC_TITLE		(ST_REC_USER + 2)
#define ST_REC_SYMBOL		(ST_REC_USER + 9)

/*
 * CGROUP_NAME: "id" is a cgroup's. Its path and its container's name follow, each with a NUL.
 * TITLE: "id" is a process's that never called exec. Its command line now follows, with a NUL.
 * SYMBOL: "id" is a futex's file id. The variable that it lies in follows, with a NUL.
 */
struct st_rec_note {
	struct st_record h;
	uint64_t id;
	char text[];
};

/* These two return 0 or -ENOMEM. */
int st_note_add(struct st_mount_records *notes, uint8_t type, uint64_t id, const char *first, const char *second);
/* Appends records for what the module's own, in @records, refer to. */
int st_snapshot_annotate(struct st_mount_records *records);
/* Counts, in the summary that @records begin with, details of processes that could not be read. */
void st_snapshot_lose_details(struct st_mount_records *records, uint64_t count);

#endif /* ST_DEVICE_ANNOTATE_H */
