/* SPDX-License-Identifier: GPL-2.0 */
/* The records of unwound stacks, which userspace writes in place of the module's WAIT_STACK. */
#ifndef ST_STACKS_RECORDS_H
#define ST_STACKS_RECORDS_H

#include <stdint.h>

#include "systrace_records.h"

enum {
	ST_REC_SAMPLING = ST_REC_USER + 4,
	ST_REC_FRAME,
	ST_REC_CHAIN,
	ST_REC_RUN_SAMPLES,
	ST_REC_WAIT_SAMPLES,
};

#define ST_SAMPLING_RENEWED 1	/* no later sample has a stack or a frame from before this */

/* It comes first, and again whenever "lost" has grown. */
struct st_rec_sampling {
	struct st_record h;	/* flags: ST_SAMPLING_RENEWED */
	uint32_t rate_hz;	/* 0 if running time is not sampled */
	uint32_t error;		/* the errno for which perf events could not be had, or 0 */
	uint32_t wait_period_ns;
	uint32_t stack_size;
	uint64_t lost;		/* of perf's records, and stacks past the sampler's limits; so far */
};

/* Where a frame's code is. It also tells why a frame has no symbol. */
enum st_frame_kind {
	ST_FRAME_FILE,
	ST_FRAME_GONE,		/* in a file that could not be read */
	ST_FRAME_JIT,
	ST_FRAME_KERNEL,
	ST_FRAME_UNMAPPED,
	ST_FRAME_CUT,		/* no code: its callers lie beyond the copy of the stack */
	ST_FRAME_BROKEN,	/* no code: its callers could not be found */
	ST_FRAME_KINDS
};

/*
 * A function, with the first address that was seen in it; or one address, where no function is known.
 * A later record with the same id gives it a symbol.
 */
struct st_rec_frame {
	struct st_record h;	/* flags: enum st_frame_kind */
	uint64_t address;
	uint64_t offset;
	uint32_t id;
	uint16_t file_length;
	uint16_t symbol_length;
	char text[];
};

/* New stacks, with ids from "first" up. Each is the one before it and a frame, and the first is "parent" and one. */
struct st_rec_chain {
	struct st_record h;
	uint32_t first;
	uint32_t parent;	/* 0: the first frame is outermost */
	uint32_t frames[];	/* a 0 is padding */
};

/* RUN_SAMPLES and WAIT_SAMPLES are a header and an array of these. A stack of 0 is not known. */
struct st_run_sample {
	uint64_t at;
	uint32_t tid;
	uint32_t stack;
};

struct st_wait_sample {
	uint64_t since, until;
	uint32_t tid;		/* the waiter's, also if the stack is its waker's */
	uint32_t stack;
	uint32_t flags;		/* enum st_wait_stack_flags */
	uint32_t reserved;
};

#endif /* ST_STACKS_RECORDS_H */
