/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Shares out a history's exact times among its sampled stacks. Add the pieces of time that are
 * wanted, each track's in time order, and then finish.
 *
 * A wait of at least the sampling period has its own stack, and gives it its whole length. The rest
 * is summed for threads of one name in one state, and is shared out among the samples that fell
 * within those pieces. Functions that return int give 0 or -ENOMEM.
 */
#ifndef ST_ANALYSIS_PROFILE_H
#define ST_ANALYSIS_PROFILE_H

#include "analysis/history.h"
#include "stacks/stacks.h"

/* Threads of one name, or of one pool, in processes of one name; in one state. */
struct st_crew {
	uint32_t tag;			/* the caller's */
	uint8_t reason;
	bool idle;
	const struct st_track *first;
	const char *comm;		/* their name, or their pool's */

	/* Private. */
	uint32_t number, threads;
	uint64_t own_ns, rest_ns, votes;
	bool voted;
	const struct st_track *last;	/* whose time is being added */
};

struct st_weight {
	const struct st_crew *crew;
	uint32_t stack;			/* 0 for time that no sample stands for */
	uint64_t ns;
	const struct st_track *track;	/* the first that was seen there */
	uint32_t threads;		/* how many were */

	uint64_t votes;			/* private */
};

/* Set the first two, both settled, and zero the rest. */
struct st_profile {
	const struct st_history *history;
	const struct st_stacks *stacks;

	ST_ARRAY(struct st_weight) weights;	/* once finished: by tag, and largest first */
	uint64_t run_samples, wait_samples;	/* that were used */

	/* Private. */
	struct st_dict crews, names, members;
	struct st_map places, tracks;
};

/* A stretch of one of a track's states, on the history's clock. */
struct st_piece {
	const struct st_track *track;
	uint64_t from, to;
	uint8_t reason;
	bool idle;
	bool dying;	/* it gets no stack: that would show the work that was cut off */
};

int st_profile_add(struct st_profile *profile, uint32_t tag, const struct st_piece *piece);
/* Every state of every track that is not hidden, with a tag of 0. */
int st_profile_add_all(struct st_profile *profile);
/* Charges others' time to a thread. With a @stack of 0 it is shared out as the rest of its crew's was. */
int st_profile_add_holder(struct st_profile *profile, uint32_t tag, const struct st_track *holder, uint32_t stack,
			  uint64_t ns);
int st_profile_finish(struct st_profile *profile);
void st_profile_free(struct st_profile *profile);

/* The stack that was taken for that wait, and that of the thread which ended it; or 0. */
uint32_t st_profile_stack_of(struct st_profile *profile, const struct st_piece *wait);
uint32_t st_profile_waker_of(struct st_profile *profile, const struct st_piece *wait);

struct st_weights {
	const struct st_weight *items;
	size_t count;
};

struct st_weights st_profile_tagged(const struct st_profile *profile, uint32_t tag);

static inline struct st_piece st_piece_of(const struct st_history *history, const struct st_track *track,
					  const struct st_span *span)
{
	return (struct st_piece){ track, span->start, st_span_end(track, span), span->reason, st_span_wait(history, span)->idle };
}

#endif /* ST_ANALYSIS_PROFILE_H */
