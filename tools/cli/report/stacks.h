/* SPDX-License-Identifier: GPL-2.0 */
/* Sampled stacks in a report. */
#ifndef CLI_REPORT_STACKS_H
#define CLI_REPORT_STACKS_H

#include "analysis/profile.h"
#include "print/table.h"

/* Every thread that is not hidden. The caller frees it. */
struct st_profile profile_of_all(const struct st_history *history, const struct st_stacks *stacks);

/* Its symbol, or else words in brackets. The caller frees these three. */
char *frame_name(const struct st_frame *frame);
/* The same, without its middle if it is long. */
char *frame_in_brief(const struct st_frame *frame);
/* "own < caller < ...": a stack's frames that are the program's own, as far as fits a line. NULL for no stack. */
char *stack_in_brief(const struct st_stacks *stacks, uint32_t stack);
/* An array of frames, innermost first. */
void stack_json(struct json *json, const char *key, const struct st_stacks *stacks, uint32_t stack);

/* Its threads' name, or their pool's. */
#define place_comm(place) ((place)->threads > 1 ? (place)->crew->comm : (place)->track->comm)

/* Time of one crew's name that was spent under one of the program's own functions. */
struct place {
	const struct st_crew *crew;
	uint32_t stack;		/* the one with most of it */
	uint64_t ns;
	const struct st_track *track;	/* one that was seen in that stack */
	uint32_t threads;	/* the most that were in any one */
};

struct places {
	struct place *items;
	size_t count, room;
};

/* Largest first. Unless @by_crew, crews are not told apart. The caller frees it. */
struct places places_gather(const struct st_stacks *stacks, struct st_weights weights, bool by_crew);

/* sampling.c: how a profile's stacks were taken, and what they lack. Nothing if it has none. */
void sampling_print(struct output *out, const struct st_profile *profile, bool with_idle);

#endif /* CLI_REPORT_STACKS_H */
