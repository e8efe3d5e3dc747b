// SPDX-License-Identifier: GPL-2.0
/* The DWARF expressions that compilers, linkers and libdw put in unwind rules. */
#include <dwarf.h>
#include <string.h>

#include "unwind/frame.h"

#define DEPTH_MAX 16

bool st_frame_read(struct st_frame *frame, uint64_t address, uint64_t *value)
{
	const struct st_rec_stack *stack = frame->stack;
	uint64_t offset = address - stack->sp;

	if (address < stack->sp)
		return false;
	if (offset > stack->length || stack->length - offset < frame->word) {
		frame->overran = true;
		return false;
	}
	*value = 0;
	memcpy(value, stack->data + offset, frame->word);
	return true;
}

/* An operation that only pushes a value. */
static bool operand(const struct st_frame *frame, const Dwarf_Op *op, uint64_t *value)
{
	uint64_t reg = op->number, offset = op->number2;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		reg = op->atom - DW_OP_breg0;
		offset = op->number;
		break;
	case DW_OP_bregx:
		break;
	case DW_OP_regx:
		offset = 0;
		break;
	default:
		return false;
	}
	if (reg >= ST_STACK_REGS)
		return false;
	*value = frame->regs[reg] + offset;
	return true;
}

static bool combine(unsigned int atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

bool st_frame_evaluate(struct st_frame *frame, const Dwarf_Op *ops, size_t count,
		       const uint64_t *cfa, uint64_t *value)
{
	uint64_t values[DEPTH_MAX];
	bool in_memory = cfa;
	size_t depth = 0;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (depth == DEPTH_MAX)
			return false;
		if (op->atom == DW_OP_regx || op->atom == DW_OP_stack_value)
			in_memory = false;

		if (op->atom == DW_OP_call_frame_cfa && cfa) {
			values[depth++] = *cfa;
		} else if (operand(frame, op, &values[depth])) {
			depth++;
		} else if (depth && op->atom == DW_OP_plus_uconst) {
			values[depth - 1] += op->number;
		} else if (depth && op->atom == DW_OP_deref) {
			if (!st_frame_read(frame, values[depth - 1], &values[depth - 1]))
				return false;
		} else if (op->atom != DW_OP_stack_value) {
			if (depth < 2 || !combine(op->atom, &values[depth - 2], values[depth - 1]))
				return false;
			depth--;
		}
	}
	if (!depth)
		return false;
	*value = frame->word == 4 ? (uint32_t)values[depth - 1] : values[depth - 1];
	return !in_memory || st_frame_read(frame, *value, value);
}
