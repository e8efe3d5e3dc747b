/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run's sampled stacks. Give st_stacks_take() the records, and then call st_stacks_settle().
 * Stacks, frames and functions are numbered from 0, which stands for one that is not known.
 */
#ifndef ST_STACKS_H
#define ST_STACKS_H

#include "stacks/records.h"
#include "util/containers.h"

#define ST_STACK_DEPTH_MAX 512

/* How far a frame is from being the program's own. */
enum st_plumbing { ST_OWN, ST_OF_RUNTIME, ST_OF_SYSTEM, ST_OF_KERNEL };

struct st_frame {
	const char *symbol, *file;	/* either may be NULL; equal texts are one pointer */
	uint64_t address, offset;
	enum st_frame_kind kind;
	uint32_t function;		/* what has no symbol is one function for each file */
	enum st_plumbing plumbing;
};

struct st_stack {
	uint32_t frame;			/* the innermost */
	uint32_t parent;		/* the stack of its callers; always a lower number */
	uint32_t depth;
};

enum st_sample_kind { ST_SAMPLE_RUN, ST_SAMPLE_WAIT, ST_SAMPLE_WAKER, ST_SAMPLE_KINDS };

/* Times are on the events' clock. */
struct st_sample {
	uint64_t since, until;		/* one instant, for ST_SAMPLE_RUN */
	uint32_t tid, stack;
	uint8_t kind;
	uint8_t flags;			/* enum st_wait_stack_flags */
};

/* Some that follow each other. */
struct st_samples {
	const struct st_sample *items;
	size_t count;
};

/* Zeroed memory is an empty one. */
struct st_stacks {
	struct st_rec_sampling sampling;	/* all zero if the run has no stacks */

	ST_ARRAY(struct st_frame) frames;
	ST_ARRAY(struct st_stack) stacks;
	ST_ARRAY(struct st_sample) samples;	/* once settled: by tid, kind and time */
	ST_ARRAY(uint32_t) functions;		/* once settled: a frame of each */

	/* Private. */
	struct st_map frame_ids, stack_ids;
	struct st_dict texts;
};

static inline bool st_is_stacks_record(const struct st_record *record)
{
	return record->type >= ST_REC_SAMPLING && record->type <= ST_REC_WAIT_SAMPLES;
}

/* The record may hold anything, within its size. These two return 0 or -ENOMEM. */
int st_stacks_take(struct st_stacks *stacks, const struct st_record *record);
int st_stacks_settle(struct st_stacks *stacks);
void st_stacks_free(struct st_stacks *stacks);

struct st_samples st_stacks_samples(const struct st_stacks *stacks, uint32_t tid, enum st_sample_kind kind);
/* How many of them began before @time. */
size_t st_samples_before(struct st_samples samples, uint64_t time);

static inline const struct st_frame *st_stack_frame(const struct st_stacks *stacks, uint32_t stack)
{
	return &stacks->frames.items[stacks->stacks.items[stack].frame];
}

/* Declares @at, each of the stack's frames as a stack, innermost first. */
#define st_stack_for_each(at, all, stack) \
	for (uint32_t at = (stack); at; at = (all)->stacks.items[at].parent)

/* plumbing.c */
enum st_plumbing st_frame_plumbing(const struct st_frame *frame);
/* The stack from its innermost frame that is the program's own, or else is nearest to being so. */
uint32_t st_stack_own(const struct st_stacks *stacks, uint32_t stack);

#endif /* ST_STACKS_H */
