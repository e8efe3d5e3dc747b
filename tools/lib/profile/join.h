/* SPDX-License-Identifier: GPL-2.0 */
/* The second half of parsing a profile: from rows that name each other to pointers. */
#ifndef ST_PROFILE_JOIN_H
#define ST_PROFILE_JOIN_H

#include "profile.h"

/* A FILE record, before it has its file. */
struct st_loose_use {
	struct st_file_use use;
	struct st_process *process;
	const char *name;
	uint8_t type, family;
	size_t index;			/* of its file */
};

struct st_loose_rows {
	struct st_map parents;		/* a process's key to its parent's */
	struct st_map waits;		/* a thread's index to the id of what it waits on */

	ST_ARRAY(struct st_loose_use) uses;
};

/* Sorts and numbers profile->processes, and links them into trees. */
int st_profile_join_processes(struct st_profile *profile, const struct st_loose_rows *loose);
/* Makes profile->files and ->uses, which takes over the uses' errno tables. */
int st_profile_join_files(struct st_profile *profile, struct st_loose_rows *loose);
/* Sorts the threads, adds them to their processes, and links them to files and calls. */
int st_profile_join_threads(struct st_profile *profile, const struct st_loose_rows *loose);

#endif /* ST_PROFILE_JOIN_H */
