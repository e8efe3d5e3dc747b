/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every thread was doing at every instant, and who woke it.
 *
 * Give st_history_visit() the events, and then st_history_settle() the totals. From
 * then on times count from the beginning of the watch, and a track's spans cover
 * it without holes or overlaps. A span takes 12 bytes, and waits that are alike
 * mostly share 12 more. The only failure is -ENOMEM, or NULL for a pointer.
 */
#ifndef ST_ANALYSIS_HISTORY_H
#define ST_ANALYSIS_HISTORY_H

#include <systrace/event.h>

#include "analysis/reasons.h"
#include "totals/programs.h"

#define ST_NO_TRACK UINT32_MAX

#define ST_REASON_BITS	6
#define ST_WAITS_MAX	(1U << (32 - ST_REASON_BITS))	/* to need more counts as lack of memory */
_Static_assert(ST_PATH_REASONS <= 1 << ST_REASON_BITS, "a span needs more bits for its reason");

/* One state. It lasts until the next span's start, or the track's end. */
struct st_span {
	uint64_t start;
	uint32_t reason : ST_REASON_BITS;
	uint32_t wait : 32 - ST_REASON_BITS;	/* for st_span_wait() */
} __attribute__((__packed__, __aligned__(4)));

/* What more there is to say of a span. Many can share one. */
struct st_wait {
	uint32_t on;		/* for st_history_name(); before settling, a file's id */
	uint32_t waker;		/* a track, with ST_ENDED_BY_TASK; before settling, else a tid */
	uint8_t ended_by;	/* enum st_ended_by */
	bool idle;		/* it was a wait for work or for children */
};

#define ST_NO_WAIT ((struct st_wait){ .waker = ST_NO_TRACK })

/* What was waited on. These are as in struct systrace_file_total, and no two have one label and role. */
struct st_history_file {
	const char *name, *label;
	const char *peer;
	bool serves;
	const char *symbol;	/* of a futex, or NULL */
};

/* A process, as the events show it. It may be missing from the totals. */
struct st_history_process {
	uint32_t index;			/* in history.processes; its id in reports is one more */
	uint32_t pid;
	uint64_t key, parent_key;	/* the module's ids */
	struct st_history_process *parent;	/* NULL if not watched; always has a lower index */
	struct st_history_process *origin;	/* the first of the execs under this pid */
	const struct systrace_process *totals;	/* or NULL */
	uint64_t begin, end;
	const struct st_track *exiter;	/* the last thread to exit of its own accord, or NULL */
	bool exited;			/* all its threads have, and no signal made them */
	bool replaces;			/* it began with an exec that ended its parent */
	bool listed;			/* it is in history.processes */
	bool hidden;			/* a window or a filter leaves out all of its threads */
	char *command;			/* a shell line, cut if long; or else its comm */
	char *brief;			/* of that, what tells it from its siblings */
	const char *exe, *cwd;		/* or NULL */
	char comm[ST_COMM_LEN + 1];
};

/* The states of a thread, for as long as it has one tid in one process. */
struct st_track {
	ST_ARRAY(struct st_span) spans;	/* never empty */
	struct st_wait last_wait;	/* of the last span, until that is sealed */
	uint64_t end;
	uint64_t exit_at;	/* always on the events' clock; or 0 */
	struct st_history_process *process;
	uint32_t index, tid;
	/* Other tracks, or ST_NO_TRACK. */
	uint32_t creator;	/* who made it, or what it was before an exec */
	uint32_t neighbour;	/* the last to run before it began */
	uint32_t displaced;	/* the last to have its tid, if that had not ended */
	uint32_t sequence;	/* of its last STATE */
	bool announced;		/* its BEGIN or EXEC was seen */
	bool earlier;		/* the thread is older than the track */
	bool ended;
	bool killed;		/* as in struct systrace_exit */
	bool continues;		/* it is its creator, after an exec */
	bool execed;		/* it goes on as another track */
	bool outlasts;		/* its last span goes on past the window */
	bool hidden;		/* a window or a filter leaves it out; the path may still go through it */
	char comm[ST_COMM_LEN + 1];
};

/* Zeroed memory is an empty history. */
struct st_history {
	ST_ARRAY(struct st_track *) tracks;
	ST_ARRAY(struct st_wait) waits;		/* the first is ST_NO_WAIT */
	/* The rest of these come with settling. */
	ST_ARRAY(struct st_history_process *) processes;	/* first those of the totals */
	ST_ARRAY(struct st_history_file) files;
	struct st_history_process *root;	/* the watched command, or NULL */
	uint64_t begin;				/* on the events' clock */
	uint64_t wall_ns;
	uint64_t origin_ns;			/* how far into the run "begin" is */

	/* Private. */
	struct st_programs programs;
	struct st_map tids, process_keys, file_names;

	ST_ARRAY(struct st_history_process *) found;
	struct st_dict name_numbers;
	struct st_arena arena;
	struct st_track *recent[256];	/* some of "tids", by tid modulo their number */
	uint32_t recent_waits[1024];	/* some of "waits", by a hash */
	struct st_track *last_run;
	uint64_t last_time;
};

/* history.c */

int st_history_visit(struct st_history *history, const struct systrace_event *event);
void st_history_free(struct st_history *history);
/* The latest thread to have @tid, or NULL. */
struct st_track *st_history_track(const struct st_history *history, uint32_t tid);
/* For settle.c. The process with the module's id @key, which is made if it is new. */
struct st_history_process *st_history_process(struct st_history *history, uint64_t key);
struct st_track *st_history_add_track(struct st_history *history, uint32_t tid, uint64_t start,
				      unsigned int reason);

/* track.c */

/* Gives the span a wait that it may share with others. */
int st_span_share_wait(struct st_history *history, struct st_span *span, struct st_wait wait);
/* Likewise, but one that no other span has so far. */
int st_span_own_wait(struct st_history *history, struct st_span *span, struct st_wait wait);
/* Makes room for one more span. */
int st_track_grow(struct st_track *track);
/* Sets its end, and gives back the room that it had for more spans. They may move. */
void st_track_end(struct st_track *track, uint64_t time);
/* The span that holds the instant just before @time, or else the first. */
const struct st_span *st_track_span_before(const struct st_track *track, uint64_t time);
/* The last instant, up to @time, at which it may have been running; 0 if there is none. */
uint64_t st_track_last_active(const struct st_track *track, uint64_t time);
/* When its process began to exit without it, on the history's clock. 0 if that is not how it ended. */
uint64_t st_track_killed_at(const struct st_history *history, const struct st_track *track);

/* settle.c. The events' timeline must still exist, and @totals must outlast the history. */

int st_history_settle(struct st_history *history, const struct systrace_totals *totals);

/* window.c. For a history that is settled. */

/* Keeps only that part of the run, and counts times from its beginning. Once, and within wall_ns. */
void st_history_cut(struct st_history *history, uint64_t begin, uint64_t end);
/* Hides the tracks that "wanted" refuses, and the processes that are then left with none. */
void st_history_filter(struct st_history *history, bool (*wanted)(const struct st_track *track, void *data),
		       void *data);

/* load.c */

/* The time that threads ran or could have run, during one of some equal parts of the run. */
struct st_load {
	uint64_t start, ns;
	uint64_t running_ns, runnable_ns;
};

/* An array of *@count parts, which is lowered for a very short run. The caller frees it. */
struct st_load *st_history_load(const struct st_history *history, size_t *count);

static inline double st_load_threads(uint64_t thread_ns, uint64_t during_ns)
{
	return during_ns ? (double)thread_ns / (double)during_ns : 0;
}

static inline const char *st_history_name(const struct st_history *history, uint32_t number)
{
	return number ? history->files.items[number - 1].name : NULL;
}

static inline const char *st_history_label(const struct st_history *history, uint32_t number)
{
	return number ? history->files.items[number - 1].label : NULL;
}

static inline struct st_track *st_track_at(const struct st_history *history, uint32_t index)
{
	return index == ST_NO_TRACK ? NULL : history->tracks.items[index];
}

static inline uint64_t st_track_begin(const struct st_track *track)
{
	return track->spans.items[0].start;
}

static inline struct st_span *st_track_last(const struct st_track *track)
{
	return &track->spans.items[track->spans.count - 1];
}

static inline const struct st_wait *st_span_wait(const struct st_history *history, const struct st_span *span)
{
	return &history->waits.items[span->wait];
}

/* The last span has been given all that will be known of it. */
static inline int st_track_seal(struct st_history *history, struct st_track *track)
{
	if (!track->last_wait.on && !track->last_wait.ended_by && !track->last_wait.idle)
		return 0;
	return st_span_share_wait(history, st_track_last(track), track->last_wait);
}

/* The one before it must have been sealed. */
static inline int st_track_add_span(struct st_track *track, uint64_t start, unsigned int reason, uint32_t file)
{
	if (track->spans.count == track->spans.room && st_track_grow(track))
		return -ENOMEM;
	if (track->spans.count && start < st_track_last(track)->start)
		start = st_track_last(track)->start;
	track->spans.items[track->spans.count++] = (struct st_span){ start, reason };
	track->last_wait = (struct st_wait){ file, ST_NO_TRACK };
	return 0;
}

static inline uint64_t st_span_end(const struct st_track *track, const struct st_span *span)
{
	return span == st_track_last(track) ? track->end : span[1].start;
}

#endif /* ST_ANALYSIS_HISTORY_H */
