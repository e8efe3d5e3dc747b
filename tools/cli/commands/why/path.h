/* SPDX-License-Identifier: GPL-2.0 */
/* The critical path through a settled history, and what it comes to. */
#ifndef CLI_WHY_PATH_H
#define CLI_WHY_PATH_H

#include "history.h"

/* It lasts until the next segment's start, or the end of the watch. */
struct segment {
	uint64_t start;
	uint32_t track;		/* NO_TRACK only with REASON_UNWATCHED */
	uint32_t on;
	uint8_t reason;
	uint8_t ender;
};

/* Where the walk had to guess its way on. */
struct gap {
	uint64_t start;
	uint64_t ns;		/* 0: the thread's creator is not known */
	uint32_t track;
};

/* A share of the wall time. Each instant is in exactly one. */
struct cause {
	uint64_t ns;
	uint64_t bucket_ns[BUCKETS];
	const struct job *job;	/* NULL with REASON_UNWATCHED; for a series, what it ran under */
	uint32_t processes;	/* more than one: a series of short processes */
	uint32_t files;		/* more than one: "on" is 0 */
	uint32_t on;
	uint8_t reason;		/* of a series: that of its largest part */
	uint8_t ender;		/* only where it changes the meaning */
	/* The largest part of a series, by command name and reason. */
	const char *main_comm;
	uint64_t main_ns;
};

struct path {
	const struct history *history;

	ST_ARRAY(struct segment) segments;	/* in time order, from 0 */
	ST_ARRAY(struct gap) gaps;		/* likewise */
	/* From path_rank(). */
	ST_ARRAY(struct cause) causes;		/* largest first */
	uint64_t bucket_ns[BUCKETS];
	uint64_t *job_ns;			/* by index */
};

/* walk.c */

/* The thread whose work ended the run, or NULL if there is none. */
const struct track *path_last_track(const struct history *history);
void path_walk(struct path *path, const struct history *history, const struct track *last);
void path_free(struct path *path);

static inline uint64_t segment_ns(const struct path *path, const struct segment *segment)
{
	bool last = segment == &path->segments.items[path->segments.count - 1];

	return (last ? path->history->wall_ns : segment[1].start) - segment->start;
}

/* Whether the path goes on in the task that ends such a wait. If not, the disk is the cause. */
static inline bool reason_leads_to_waker(unsigned int reason)
{
	unsigned int bucket = reason_bucket(reason);

	return bucket != ST_BUCKET_DISK && bucket != ST_BUCKET_FAULTS;
}

/* causes.c */

void path_rank(struct path *path);
/* "in fsync on /data/log": raw text, which the caller frees. */
char *cause_describe(const struct path *path, const struct cause *cause);

/* load.c */

/* Thread time in one of some equal slots of the run. */
struct load {
	uint64_t start, ns;
	uint64_t running_ns, runnable_ns;
};

static inline double load_threads(uint64_t thread_ns, uint64_t during_ns)
{
	return during_ns ? (double)thread_ns / (double)during_ns : 0;
}

/* An array of *@count slots, which is lowered for a very short run. The caller frees it. */
struct load *history_load(const struct history *history, size_t *count);

#endif /* CLI_WHY_PATH_H */
