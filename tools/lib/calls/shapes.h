/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of structs.tbl, laid out for each ABI. The rules for the module and the decoders both walk these. */
#ifndef ST_CALLS_SHAPES_H
#define ST_CALLS_SHAPES_H

#include "calls/table.h"

enum st_form {
	ST_FORM_HIDDEN,
	ST_FORM_NUMBER,
	ST_FORM_CONSTANT,	/* "how" is an enum st_set */
	ST_FORM_FORMATTED,	/* a number; "how" is an enum st_format */
	ST_FORM_SHOWN,		/* at least "most" bytes; "how" is an enum st_show */
	ST_FORM_CHARS,
	ST_FORM_ARRAY,
	ST_FORM_STRUCT,		/* "amount", if it is a member, says how much of its buffers was filled */
	ST_FORM_CHOICE,		/* by "amount" */
	/* The rest are pointers, to at most "most" bytes. */
	ST_FORM_STRING,
	ST_FORM_BYTES,
	ST_FORM_ONE,
	ST_FORM_SIZED,		/* one, of which only "amount" bytes are there */
	ST_FORM_MANY,
	ST_FORM_CHAIN,		/* as ST_LEAD_CHAIN */
};

enum st_shape_flags {
	ST_SHAPE_SIGNED		= 1 << 0,
	ST_SHAPE_POINTS		= 1 << 1,	/* it is a pointer, or may hold one */
	ST_SHAPE_OUTPUT		= 1 << 2,	/* the call fills in what it points to */
	ST_SHAPE_BUFFER		= 1 << 3,	/* --strings says how much to copy */
	ST_SHAPE_PAYLOAD	= 1 << 4,	/* as an output, it takes its share of the bytes that the call returns */
	ST_SHAPE_TALLY		= 1 << 5,	/* a chain whose records are only counted */
	ST_SHAPE_ELASTIC	= 1 << 6,	/* it can be shown at any length */
};

enum st_member_flags {
	ST_MEMBER_UNLESS_ZERO	= 1 << 0,
	ST_MEMBER_OF_OUTPUT	= 1 << 1,
	ST_MEMBER_ON_SUCCESS	= 1 << 2,
	ST_MEMBER_LATE		= 1 << 3,	/* it is printed after those that follow it */
};

#define ST_FORMAT_ENUM(id, name) ST_FORMAT_##id,
enum st_format { ST_FORMAT_LIST(ST_FORMAT_ENUM) };
#define ST_SHOW_ENUM(id, name) ST_SHOW_##id,
enum st_show { ST_SHOW_LIST(ST_SHOW_ENUM) };

#define ST_ARG_SIBLING (ST_ARG_RET + 1)

/* An ST_FROM_ELEMENT is in the struct that has this shape as a member. */
struct st_shape {
	uint8_t form;		/* enum st_form */
	uint8_t flags;		/* enum st_shape_flags */
	uint16_t how;
	uint16_t size;
	uint16_t most;
	uint16_t inner;		/* the shape of its elements */
	uint16_t first, count;	/* its members, or its cases */
	uint8_t align, skip;	/* these three are a chain's */
	struct st_operand pitch;
	struct st_operand amount;
};

/* In the order in which they are printed. */
struct st_member {
	char name[24];
	uint8_t name_length;
	uint8_t flags;		/* enum st_member_flags */
	uint16_t offset;
	uint16_t shape;
};

/* The last of a choice always matches. */
struct st_case {
	uint32_t mask, value;
	uint16_t shape;
};

extern const struct st_shape st_shapes[];
extern const struct st_member st_members[];
extern const struct st_case st_cases[];
extern const uint16_t st_roots[ST_CALLS_UNKNOWN][ST_ROOTS];

static inline const struct st_shape *st_arg_shape(const struct st_arg_type *arg, enum st_call_abi abi)
{
	return &st_shapes[st_roots[abi][arg->root]];
}

/* A sibling that is a pointer to a number stands for that number. */
static inline struct st_operand st_operand_of(struct st_operand operand, const struct st_call_type *call,
					      const struct st_arg_type *arg)
{
	if (operand.source != ST_FROM_ARG || operand.at != ST_ARG_SIBLING)
		return operand;
	return (struct st_operand){ call->args[arg->sibling].kind == ST_KIND_INT_AT ? ST_FROM_BEHIND_ARG : ST_FROM_ARG,
				    operand.size, arg->sibling };
}

#endif /* ST_CALLS_SHAPES_H */
