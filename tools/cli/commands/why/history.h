/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every thread was doing at every instant, and who woke it.
 *
 * Give history_visit() the events, and then history_settle() the profile. From
 * then on times count from the beginning of the watch, and a track's spans cover
 * it without holes or overlaps. A span takes 24 bytes, and nothing else grows
 * with the number of events.
 */
#ifndef CLI_WHY_HISTORY_H
#define CLI_WHY_HISTORY_H

#include <systrace/event.h>

#include "programs.h"

/* Besides the module's reasons. Both are in BUCKET_UNKNOWN. */
enum {
	REASON_LOST = ST_REASONS,	/* its records were dropped */
	REASON_UNWATCHED,		/* no watched thread accounts for it */
	REASONS
};

enum { BUCKET_UNKNOWN = ST_BUCKETS, BUCKETS };

/* What ended a wait. */
enum ender {
	ENDER_NONE,		/* not a wait, or not known */
	ENDER_TASK,
	ENDER_UNWATCHED,	/* a task outside the watch */
	ENDER_INTERRUPT,
	ENDER_NETWORK,
	ENDER_KERNEL,
	ENDER_NOTHING,		/* it outlasted the watch */
};

#define NO_TRACK UINT32_MAX

/* One state. It lasts until the next span's start, or the track's end. */
struct span {
	uint64_t start;
	uint32_t on;		/* for history_name(); before settling, a file's id */
	uint32_t waker;		/* a track, with ENDER_TASK */
	uint8_t reason;
	uint8_t ender;		/* enum ender */
};

/* A process: one exec, or a fork that never execs. */
struct job {
	uint32_t index;			/* in history.jobs; its id in reports is one more */
	uint32_t pid;
	uint64_t key, parent_key;	/* the module's ids */
	struct job *parent;		/* NULL if not watched; always has a lower index */
	struct job *origin;		/* the first of the execs under this pid */
	const struct st_process *totals;	/* NULL if the profile lacks it */
	uint64_t begin, end;
	bool replaces;			/* its parent, by an exec */
	bool listed;
	char *command;			/* a shell line, cut if long; or else its comm */
	const char *exe, *cwd;		/* or NULL */
	char comm[ST_COMM_LEN + 1];
};

/* A thread, for as long as it has one tid in one process. */
struct track {
	ST_ARRAY(struct span) spans;	/* never empty */
	uint64_t end;
	struct job *job;
	uint32_t index, tid;
	uint32_t creator;	/* who made it, or what it was before an exec; or NO_TRACK */
	uint32_t neighbour;	/* the last to run before it began, or NO_TRACK */
	uint32_t displaced;	/* the last holder of its tid, if that had not ended */
	uint32_t sequence;
	bool announced;		/* its BEGIN or EXEC was seen */
	bool earlier;		/* it was not born when its track began */
	bool ended;
	bool continues;		/* its creator, after an exec */
	bool execed;		/* it goes on as another track */
	char comm[ST_COMM_LEN + 1];
};

/* Zeroed memory is an empty history. */
struct history {
	ST_ARRAY(struct track *) tracks;
	ST_ARRAY(struct job *) jobs;	/* once settled; in the profile's order */
	ST_ARRAY(const char *) names;
	struct job *root;		/* the watched command, or NULL */
	uint64_t begin;			/* on the events' clock */
	uint64_t wall_ns;

	/* Private. */
	struct st_programs programs;
	struct st_map tids, job_keys, file_names;

	ST_ARRAY(struct job *) found;
	struct st_dict name_numbers;
	struct st_arena arena;
	struct track *last_run;
	uint64_t last_time;
};

/* history.c */

void history_visit(struct history *history, const struct systrace_event *event);
void history_free(struct history *history);
/* The latest holder of @tid, or NULL. */
struct track *history_track(const struct history *history, uint32_t tid);
/* A number for history_name(), the same for equal text. NULL is 0. */
uint32_t history_intern(struct history *history, const char *name);

/* For settle.c. Each makes what is not there yet. */
struct job *history_job(struct history *history, uint64_t key);
struct track *history_add_track(struct history *history, uint32_t tid, uint64_t start,
				unsigned int reason);

/* track.c */

void track_add_span(struct track *track, uint64_t start, unsigned int reason, uint32_t file);
/* The span that holds the instant just before @time, or else the first. */
const struct span *track_span_before(const struct track *track, uint64_t time);
/* The last instant, up to @time, at which it may have been running; 0 if there is none. */
uint64_t track_last_active(const struct track *track, uint64_t time);

/* settle.c */

/* The events' timeline must still exist, and @profile must outlast the history. */
void history_settle(struct history *history, const struct st_profile *profile);

/* collect.c */

struct options;
struct session;

/*
 * Runs @session, adding what a history needs to what it asks for, and settles the
 * history. A session with an event hook of its own must call history_visit() there.
 */
void history_collect(struct history *history, struct session *session, const struct options *options);

/* reasons.c: as in names.h, but they know the unknown too. */

unsigned int reason_bucket(unsigned int reason);
const char *reason_name(unsigned int reason);
const char *reason_key(unsigned int reason);
const char *bucket_name(unsigned int bucket);
/* "asleep", "in fsync": for a sentence. */
const char *reason_phrase(unsigned int reason);
/* NULL for ENDER_NONE. */
const char *ender_name(enum ender ender);

/* Running, or able to. */
static inline bool reason_is_active(unsigned int reason)
{
	return reason == ST_REASON_ONCPU || reason == ST_REASON_RUNQUEUE ||
	       reason == ST_REASON_PREEMPTED || reason == ST_REASON_THROTTLED;
}

static inline const char *history_name(const struct history *history, uint32_t number)
{
	return number ? history->names.items[number - 1] : NULL;
}

static inline struct track *track_at(const struct history *history, uint32_t index)
{
	return index == NO_TRACK ? NULL : history->tracks.items[index];
}

static inline uint64_t track_begin(const struct track *track)
{
	return track->spans.items[0].start;
}

static inline struct span *track_last(const struct track *track)
{
	return &track->spans.items[track->spans.count - 1];
}

static inline uint64_t span_end(const struct track *track, const struct span *span)
{
	return span == track_last(track) ? track->end : span[1].start;
}

#endif /* CLI_WHY_HISTORY_H */
