/* SPDX-License-Identifier: GPL-2.0 */
/* One step of unwinding: from the registers of a function to those of its caller. */
#ifndef ST_UNWIND_FRAME_H
#define ST_UNWIND_FRAME_H

#include <elfutils/libdw.h>

#include "timeline/object.h"

struct st_frame {
	const struct st_rec_stack *stack;
	unsigned int word;		/* bytes in a pointer */
	unsigned int sp;		/* the stack pointer's DWARF number */
	uint64_t regs[ST_STACK_REGS];
	uint64_t pc;
	bool interrupted;		/* "pc" is where a signal came, not a return address */
	bool overran;			/* a word beyond the copy was wanted */
};

/* Reads a word of the copied stack. */
bool st_frame_read(struct st_frame *frame, uint64_t address, uint64_t *value);

/*
 * The value of the register that @ops describe or, without @cfa, the frame address
 * itself, which is never loaded. False if it cannot be worked out.
 */
bool st_frame_evaluate(struct st_frame *frame, const Dwarf_Op *ops, size_t count,
		       const uint64_t *cfa, uint64_t *value);

enum st_step { ST_STEP_DONE, ST_STEP_LAST, ST_STEP_NO_TABLE };

/* Steps to the caller by the tables for the code at @offset of @object. */
enum st_step st_frame_step(struct st_frame *frame, struct st_object *object, uint64_t offset);

#endif /* ST_UNWIND_FRAME_H */
