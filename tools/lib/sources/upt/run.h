/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A uproctrace file, read whole and put in systrace's terms.
 *
 * The file has a begin for each exec and an end for each orderly exit. The rest is
 * inferred: a second begin of a live pid is an exec that replaces the first, and
 * an end without a begin is a fork, born when it is first mentioned.
 */
#ifndef ST_UPT_RUN_H
#define ST_UPT_RUN_H

#include <systrace/timeline.h>

#include "sources/record/records.h"
#include "sources/upt/file.h"
#include "util/containers.h"

/* Instants are on the wall clock. */
struct st_upt_process {
	uint64_t key;			/* 0 if the file only names it as a parent */
	uint32_t pid, ppid;
	struct st_upt_process *parent;	/* born earlier */
	bool replaces, replaced;	/* its parent; by a child */
	uint64_t born, exec_time, end_time;
	const StUpt__Begin *begin;	/* either may be NULL */
	const StUpt__End *end;
	char comm[ST_COMM_LEN];
	size_t waiting;			/* private */
};

struct st_upt_run {
	char *path;
	struct systrace_info info;
	uint64_t end;
	struct st_upt_damage damage;

	ST_ARRAY(struct st_upt_process *) processes;	/* by first mention */

	/* Private. */
	ST_ARRAY(StUpt__Event *) events;
	struct st_map alive;
	struct st_arena arena;
};

/* Reads @fd to its end. @path is for messages. -EMEDIUMTYPE: it is of another kind. */
int st_upt_run_read(struct st_upt_run **result, int fd, const char *path);
void st_upt_run_free(struct st_upt_run *run);

/* Adds the totals, SUMMARY to END. There are no threads, buckets or exit statuses. */
int st_upt_run_snapshot(const struct st_upt_run *run, struct st_records *records);
/* Makes its events a source. The timeline owns @run from now on, even if this fails. */
int st_upt_run_attach(struct st_upt_run *run, struct systrace_timeline *timeline,
		      enum systrace_role role);

#endif /* ST_UPT_RUN_H */
