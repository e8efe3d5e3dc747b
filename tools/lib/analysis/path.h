/* SPDX-License-Identifier: GPL-2.0 */
/* The path of <systrace/path.h> from inside, with the history that it goes through. */
#ifndef ST_ANALYSIS_PATH_H
#define ST_ANALYSIS_PATH_H

#include <systrace/path.h>

#include "analysis/segments.h"

/* As struct systrace_cause. Several short processes, one after another, are a "series". */
struct st_cause {
	uint64_t ns;
	uint64_t bucket_ns[ST_PATH_BUCKETS];
	const struct st_history_process *process;	/* NULL with ST_PATH_UNWATCHED */
	char *what;
	uint32_t processes, files;
	uint32_t on;
	uint8_t reason;
	uint8_t ended_by;	/* only where it changes the meaning */
	/* The largest part of a series, by command name and reason. */
	const char *main_comm;
	uint64_t main_ns;
};

struct systrace_path {
	struct st_history history;
	const struct systrace_timeline *timeline;
	const struct systrace_totals *totals;	/* once the history is settled */
	int error;				/* the history is incomplete */

	/* From st_path_walk(), in time order. */
	struct st_segments segments;

	ST_ARRAY(struct systrace_gap) gaps;
	/* From st_path_rank(). */
	ST_ARRAY(struct st_cause) causes;	/* largest first */
	uint64_t bucket_ns[ST_PATH_BUCKETS];
	uint64_t *process_ns;			/* by index */
};

/* walk.c: back from @last, or if that is NULL from the thread whose work ended the run. */
int st_path_walk(struct systrace_path *path, const struct st_track *last);
/* causes.c */
int st_path_rank(struct systrace_path *path);

#endif /* ST_ANALYSIS_PATH_H */
