/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The critical path: the chain of work and waits that made up a run's wall time.
 *
 *	path = systrace_path_new(timeline);		before the first event
 *	systrace_totals_read(file, timeline, &totals);	or watch a live run
 *	systrace_path_find(path, totals, NULL);
 *
 * The run needs ST_EVENTS_PROCESS and ST_EVENTS_STATE. A path is for one thread at
 * a time. Functions that return int give 0, or a negative errno.
 *
 * Results are copied into a struct whose "size" the caller has set, or else the call
 * gives -EINVAL. That many bytes are written, with zeros past what the library has.
 * Their strings belong to the path, and last until it is found again or freed. They
 * hold raw bytes from the traced programs. Instants count from the run's beginning.
 */
#ifndef SYSTRACE_PATH_H
#define SYSTRACE_PATH_H

#include "totals.h"

struct systrace_path;

/*
 * Adds a visitor to the timeline, which keeps about 12 bytes for each change of state.
 * NULL for lack of memory.
 */
struct systrace_path *systrace_path_new(struct systrace_timeline *timeline);
/* The timeline must not be run afterwards. Takes NULL. */
void systrace_path_free(struct systrace_path *path);

struct systrace_path_options {
	uint32_t size;
	/*
	 * Walk back from this thread. By default, from the one whose work ended the run,
	 * or if that was mostly idle from the one that was least so.
	 * With it, or without a command, a waker counts only for the time of the wait.
	 */
	uint32_t from_tid;
};

/*
 * Call it after the last event, while the timeline still exists; further events fail
 * its run with -EBUSY. "totals" are those of the same run, and must outlast the path.
 * "options" may be NULL. It can be called again, with the same totals.
 *
 * -ENODATA: the run lacks those events. -ESRCH: from_tid was not watched.
 * -E2BIG: an option that this library does not know is set. -EINVAL: other totals.
 */
int systrace_path_find(struct systrace_path *path, const struct systrace_totals *totals,
		       const struct systrace_path_options *options);

/* Time of which nothing is known has these in place of enum st_bucket and enum st_reason. */
enum {
	SYSTRACE_BUCKET_UNKNOWN = -1,
	SYSTRACE_REASON_LOST = -1,	/* its records were dropped */
	SYSTRACE_REASON_UNWATCHED = -2,	/* no watched thread accounts for it */
};

struct systrace_path_summary {
	uint32_t size;
	/* More than that of the totals, if a recording was cut after its last totals. */
	uint64_t wall_ns;
	uint64_t segments, causes, gaps;	/* how many there are */
	/* These sum to wall_ns. */
	uint64_t unknown_ns;
	uint64_t bucket_ns[SYSTRACE_BUCKET_SLOTS];
	/*
	 * Mostly 0. Otherwise the walk met too many threads that a timer woke, and before
	 * this time the path may have their sleeps in place of the work that they interrupted.
	 */
	uint64_t housekeepers_until_ns;
};

/* A stretch of the path, in one state of one thread. Segments are in time order and adjoin. */
struct systrace_segment {
	uint32_t size;
	uint32_t process;	/* as systrace_process.id; past the last if the totals lack it */
	uint32_t pid, tid;	/* all three 0 with SYSTRACE_REASON_UNWATCHED, where comm is NULL */
	const char *comm;
	uint64_t start_ns, ns;
	int32_t bucket, reason;
	const char *bucket_name, *reason_name;	/* "disk", "sync" */
	const char *on;		/* the file, socket or lock that it waited on, or NULL */
	/* "task", "unwatched", "interrupt", "network", "kernel", "nothing" so far; or NULL. */
	const char *ended_by;
	const char *label;	/* "on", as systrace_file_total.label has it */
	bool idle;		/* a wait for work, which held up no other thread on the path */
};

/* Segments, summed by process, reason and file. Causes are largest first, and sum to wall_ns. */
struct systrace_cause {
	uint32_t size;
	uint32_t process;	/* these three as in a segment */
	uint32_t pid;
	const char *comm;
	const char *command;	/* as a shell line, cut if long; NULL where comm is */
	const char *what;	/* in English: "in fsync on /data/log" */
	uint64_t ns;
	/*
	 * If more than 1, the cause is that many processes, which ran under "process" or
	 * beside it. Its bucket and reason are then those of its largest part.
	 */
	uint32_t processes;
	uint32_t files;		/* if more than 1, short waits are summed, and "on" is NULL */
	int32_t bucket, reason;
	const char *bucket_name, *reason_name;
	const char *on;		/* a peer's name, if several connections to it are on the path */
	bool idle;		/* as in a segment */
	const char *behind;	/* the lock or peer on which another thread waited for this, or NULL */
	const char *thread;	/* the name of its threads or their pool, if it is not "comm"; else NULL */
	const char *brief;	/* of "command", what tells the process from its siblings */
};

/* Where records were lost, so that the path before it is a guess. Gaps are in time order. */
struct systrace_gap {
	uint32_t size;
	uint32_t tid;
	const char *comm;
	uint64_t start_ns;
	uint64_t ns;		/* of the lost states; 0 if it is the thread's creator that is lost */
};

/* These give -ERANGE for an index past the last. Until a path is found, it is empty. */
int systrace_path_summary(const struct systrace_path *path, struct systrace_path_summary *summary);
int systrace_path_segment(const struct systrace_path *path, size_t index,
			  struct systrace_segment *segment);
int systrace_path_cause(const struct systrace_path *path, size_t index,
			struct systrace_cause *cause);
int systrace_path_gap(const struct systrace_path *path, size_t index, struct systrace_gap *gap);

#endif /* SYSTRACE_PATH_H */
