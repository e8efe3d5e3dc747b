/* SPDX-License-Identifier: GPL-2.0 */
/* The path of <systrace/path.h> from inside, with the history that it goes through. */
#ifndef ST_ANALYSIS_PATH_H
#define ST_ANALYSIS_PATH_H

#include <systrace/path.h>

#include "analysis/profile.h"
#include "analysis/requests.h"
#include "analysis/segments.h"

/* As struct systrace_cause. Several short processes, one after another, are a "series". */
struct st_cause {
	uint64_t ns;
	uint32_t tag;		/* of its weights, in the path's profile */
	uint64_t bucket_ns[ST_PATH_BUCKETS];
	const struct st_history_process *process;	/* NULL with ST_PATH_UNWATCHED */
	char *what;
	uint32_t processes, files;
	uint32_t on, behind;	/* as in a segment, but one connection stands for all to its peer */
	struct st_history_file on_file, behind_file;	/* several connections go by their peer's name */
	uint8_t reason;
	uint8_t ended_by;	/* only where it changes the meaning */
	bool idle;
	bool siblings;		/* its processes waited in the same way, on the same file */
	const char *thread;	/* the name of the first of its threads, if that is not its process's */
	char pool[ST_COMM_LEN + 1];	/* if they have several such */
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
	uint64_t begin;
	struct st_segments segments;

	ST_ARRAY(struct systrace_gap) gaps;
	uint64_t housekeepers_until;		/* see struct systrace_path_summary */
	/* From st_path_rank(). */
	ST_ARRAY(struct st_cause) causes;	/* largest first */
	uint64_t bucket_ns[ST_PATH_BUCKETS];
	uint64_t *process_ns;			/* by index */
	struct st_profile profile;		/* if its "stacks" were set before */
};

static inline uint64_t st_path_ns(const struct systrace_path *path)
{
	return path->segments.end - path->begin;
}

/* The first step of systrace_path_find(), after which the history can be cut or filtered. */
int st_path_settle(struct systrace_path *path, const struct systrace_totals *totals);
/* Makes a settled path that of one request. */
int st_path_find_request(struct systrace_path *path, const struct st_requests *requests,
			 const struct st_request *request);

/*
 * origin.c: the thread that the path ends in, unless another is asked for; NULL if there is none.
 * @latest_active is the same, or the mostly idle thread that was passed over for it.
 */
const struct st_track *st_path_last_track(const struct st_history *history, const struct st_track **latest_active);
/* walk.c: back from @last, or if that is NULL from that thread. */
int st_path_walk(struct systrace_path *path, const struct st_track *last);
int st_path_walk_request(struct systrace_path *path, const struct st_requests *requests,
			 const struct st_request *request);
/* causes.c */
int st_path_rank(struct systrace_path *path);
/* phrases.c. Sets cause->what, and returns 0 or -ENOMEM. */
int st_cause_describe(struct st_cause *cause);

#endif /* ST_ANALYSIS_PATH_H */
