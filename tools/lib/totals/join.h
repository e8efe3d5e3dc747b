/* SPDX-License-Identifier: GPL-2.0 */
/* The second half of parsing the totals: from rows that name each other to pointers. */
#ifndef ST_TOTALS_JOIN_H
#define ST_TOTALS_JOIN_H

#include "totals/totals.h"

/* A FILE record, before it has its file. */
struct st_loose_use {
	struct st_file_use use;
	struct systrace_process *process;
	const char *name, *host_name, *label;
	const char *place;		/* its host's name, or else where it is, in words; or NULL */
	bool as_given;			/* see ST_LOCATION_AS_GIVEN */
	struct systrace_waits reasons;
	uint32_t device;		/* as in struct st_location, or 0 */
	uint8_t type, family;
	size_t index;			/* of its file */
};

struct st_cgroup_names {
	const char *cgroup, *container;
};

struct st_loose_rows {
	struct st_map parents;		/* a process's key to its parent's */
	struct st_map waits;		/* a thread's index to the id of what it waits on */
	struct st_map cgroups;		/* a cgroup's id to its struct st_cgroup_names */

	ST_ARRAY(struct st_loose_use) uses;
};

/* Sorts and numbers totals->processes, and links them into trees. */
int st_totals_join_processes(struct systrace_totals *totals, const struct st_loose_rows *loose);
/* files.c. Makes totals->files and ->uses, which takes over the uses' errno tables. */
int st_totals_join_files(struct systrace_totals *totals, struct st_loose_rows *loose);
/* peers.c. Gives each socket in totals->files its peer. */
int st_totals_find_peers(struct systrace_totals *totals);
/* notes.c. These take a whole record, which need not be aligned: one of annotate.h's, or a NEIGHBOUR's copy. */
int st_totals_take_note(struct systrace_totals *totals, struct st_loose_rows *loose, const char *record,
			size_t size);
int st_totals_take_neighbour(struct systrace_totals *totals, const struct st_loose_rows *loose,
			     const struct st_rec_neighbour *record);
int st_totals_take_saved(struct systrace_totals *totals, struct st_rec_saved saved);
int st_totals_take_stall(struct systrace_totals *totals, struct st_rec_stall stall);
/* Merges those that are about one command, and sorts them. */
void st_totals_join_neighbours(struct systrace_totals *totals);
struct st_cgroup_names st_cgroup_names_of(const struct st_loose_rows *loose, uint64_t id);
/* Sorts the threads, adds them to their processes, and links them to files and calls. */
int st_totals_join_threads(struct systrace_totals *totals, const struct st_loose_rows *loose);

#endif /* ST_TOTALS_JOIN_H */
