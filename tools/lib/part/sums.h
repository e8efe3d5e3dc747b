/* SPDX-License-Identifier: GPL-2.0 */
/* What a part's files share: the sums that events add to. Functions return 0 or -ENOMEM. */
#ifndef ST_PART_SUMS_H
#define ST_PART_SUMS_H

#include "part/part.h"

/* The time from a thread's last change of state to the next. */
struct st_stay {
	uint64_t since;
	uint32_t file, neighbour;
	uint8_t reason;
	bool idle;
};

struct st_life {
	const struct systrace_thread *thread;	/* in the whole; NULL if it has no row under this tid */
	const struct systrace_process *process;	/* of one without a row */
	struct st_life *next;			/* to have its tid */
	struct st_life *displaced;		/* the leader whose tid its exec took */
	bool kept;
	uint64_t mark;				/* its time is counted up to here */
	uint32_t sequence, file;		/* of its last STATE */
	bool seen;				/* it has had one */
	bool ended;
	struct st_stay last;			/* the one that the window ends in; "since" is 0 if none */
	uint64_t reason_ns[ST_REASONS], idle_ns[ST_REASONS];
};

struct st_part_process {
	bool some_kept, some_left_out;		/* of its threads */
	uint64_t bucket_ns[ST_BUCKETS];
};

struct st_part_use {
	struct st_io io;
	uint64_t idle_ns;
	struct systrace_counts errnos;
	struct systrace_waits reasons;
};

struct st_part {
	const struct systrace_totals *whole;
	uint64_t begin, end;			/* on the events' clock; "end" may be ST_RUN_END */
	uint32_t events;
	bool windowed, filtered;
	struct st_map kept;			/* by st_part_key() */

	/* These are in the order of the whole's rows, but for processes, which are by id. */
	struct st_life *lives;
	struct st_part_process *processes;
	struct st_part_use *uses;

	ST_ARRAY(struct st_life *) strays;	/* the lives without a row */
	struct st_map holders;			/* by tid: the life that has it now */
	struct st_map latest;			/* by tid: the life that had it last */
	struct st_dict calls;			/* of struct systrace_call_total, which point into the whole */
	struct st_dict neighbours;		/* by id: a time */
	struct st_arena arena;
};

static inline uint64_t st_part_key(const struct systrace_process *process, uint32_t tid)
{
	return (uint64_t)process->id << 32 | tid;
}

static inline uint64_t st_thread_end(const struct systrace_thread *thread)
{
	return thread->begin + thread->lifetime_ns;
}

/* Whether any of the time from @from to @to is in the window. */
static inline bool st_part_meets(const struct st_part *part, uint64_t from, uint64_t to)
{
	return from < part->end && (to > part->begin || from >= part->begin);
}

/* part.c */
bool st_part_keeps(const struct st_part *part, const struct systrace_process *process, uint32_t tid);
/* NULL if the whole has no such row. */
struct st_part_use *st_part_use(const struct st_part *part, uint32_t id);

/* states.c */
int st_part_index_lives(struct st_part *part);
/* The life that an event is of. NULL for lack of memory. */
struct st_life *st_part_life(struct st_part *part, const struct systrace_event *event);
int st_part_add_state(struct st_part *part, const struct systrace_event *event);
int st_part_follow_exec(struct st_part *part, const struct systrace_event *event);
/* Counts the states that the run ended in. */
int st_part_end_lives(struct st_part *part);

/* calls.c */
int st_part_add_call(struct st_part *part, const struct systrace_event *event);

/* cut.c: once the use has the part's figures. */
bool st_part_keeps_use(const struct st_part *part, const struct st_file_use *use);

/* figures.c: gives the rows of @totals the part's figures. None is removed or moved. */
int st_part_set_figures(struct st_part *part, struct systrace_totals *totals);

#endif /* ST_PART_SUMS_H */
