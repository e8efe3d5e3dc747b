// SPDX-License-Identifier: GPL-2.0
/*
 * Copies memory that an argument reaches through further pointers, or that depends on a
 * command. A table of leads from userspace says where those are, and nothing of what they mean.
 *
 * The buffer may be in a ring, which the reader can write to. So a pointer or a length is
 * read from the task again, and never from its copy.
 *
 * Context:  as capture.c, perhaps with interrupts off. ST_LEAD_STEPS bounds the time, and
 *           ST_LEAD_DEPTH the stack.
 */
#include "stream/capture.h"
#include "stream/pieces.h"

#define NOTHING (-1L)

/* In the task's memory. */
struct element {
	unsigned long address;
	size_t size;
};

static bool operand_valid(struct st_operand operand)
{
	if (operand.source == ST_FROM_ARG || operand.source == ST_FROM_BEHIND_ARG)
		return operand.size <= sizeof(u64) && operand.at <= ST_ARG_RET;
	return operand.size <= sizeof(u64) && operand.source < ST_SOURCES;
}

static bool lead_valid(const struct st_lead *lead)
{
	if (lead->kind >= ST_LEAD_KINDS || lead->flags & ~(ST_PIECE_OUTPUT | ST_PIECE_BUFFER) || lead->reserved ||
	    !operand_valid(lead->pointer) || !operand_valid(lead->amount) || !operand_valid(lead->pitch))
		return false;
	if (lead->kind == ST_LEAD_CHAIN)
		return lead->unit && lead->unit <= ST_LEAD_UNIT && is_power_of_2(lead->scale) &&
		       lead->pitch.at + lead->pitch.size <= lead->unit;
	return lead->kind != ST_LEAD_BYTES || lead->unit;
}

bool st_leads_valid(const struct st_lead *leads, u32 count)
{
	u32 i;

	for (i = 0; i < count; i++)
		if (!lead_valid(&leads[i]) || (leads[i].count && leads[i].first <= i) ||
		    leads[i].first + leads[i].count > count)
			return false;
	return true;
}

static u64 value_of(const struct st_pieces *pieces, struct st_operand operand, struct element element)
{
	const unsigned long *args = pieces->call->args;
	unsigned long address;
	u64 value = 0;

	switch (operand.source) {
	case ST_FROM_ARG:
		value = operand.at == ST_ARG_RET && IS_ERR_VALUE(args[ST_ARG_RET]) ? 0 : args[operand.at];
		return operand.size < sizeof(value) ? value & (BIT_ULL(8 * operand.size) - 1) : value;
	case ST_FROM_BEHIND_ARG:
		address = args[operand.at];
		break;
	case ST_FROM_ELEMENT:
		address = operand.at + operand.size <= element.size ? element.address + operand.at : 0;
		break;
	case ST_FROM_NETLINK:
		return pieces->call->facts >> ST_FACT_NETLINK_SHIFT;
	default:
		return operand.at;
	}
	return st_user_read(pieces->user, &value, address, operand.size) ? value : 0;
}

static bool take_step(struct st_pieces *pieces)
{
	if (++pieces->steps <= ST_LEAD_STEPS)
		return true;
	pieces->cut = true;
	return false;
}

/* One piece being made. */
struct copy {
	unsigned long from;
	u64 amount;
	u8 *to;
	size_t room;
	bool cut;
};

static long copy_string(const struct st_pieces *pieces, struct copy *copy)
{
	long length = st_user_string(pieces->user, (char *)copy->to, copy->from, copy->room + 1);

	copy->cut = length > (long)copy->room;
	return length < 0 ? NOTHING : min_t(long, length, copy->room);
}

static long copy_bytes(const struct st_pieces *pieces, const struct st_lead *lead, struct copy *copy)
{
	u64 size = min_t(u64, copy->amount, U32_MAX) * lead->scale;

	copy->cut = size > copy->room;
	size = min_t(u64, size, copy->room);
	return st_user_read(pieces->user, copy->to, copy->from, size) ? size : NOTHING;
}

static noinline long copy_chain(struct st_pieces *pieces, const struct st_lead *lead, struct copy *copy)
{
	u64 at = 0, end = min_t(u64, copy->amount, U32_MAX);
	u8 record[ST_LEAD_UNIT];
	size_t length = 0;

	while (at + lead->skip + lead->pitch.at + lead->pitch.size <= end) {
		size_t size = min_t(u64, lead->unit, end - at - lead->skip);
		u64 pitch = 0;

		copy->cut = length + lead->unit > copy->room || !take_step(pieces) ||
			    !st_user_read(pieces->user, record, copy->from + at + lead->skip, size);
		if (copy->cut)
			return length ?: NOTHING;
		memcpy(&pitch, record + lead->pitch.at, min_t(size_t, lead->pitch.size, sizeof(pitch)));
		if (pitch <= lead->skip)
			break;
		memcpy_and_pad(copy->to + length, lead->unit, record, min_t(u64, size, pitch - lead->skip), 0);
		length += lead->unit;
		at += ALIGN(min(pitch, end), lead->scale);
	}
	return length;
}

/* Returns the piece's length, or NOTHING. */
static long add_piece(struct st_pieces *pieces, const struct st_lead *lead, unsigned long from, u64 amount)
{
	struct st_data_piece *piece = (void *)pieces->buffer + pieces->length;
	struct copy copy = { .from = from, .amount = amount, .to = piece->bytes };
	/* A word is kept for a string's NUL, and for the padding. */
	size_t used = pieces->length + sizeof(*piece) + sizeof(u64);
	long length;

	if (used > pieces->room) {
		pieces->cut = true;
		return NOTHING;
	}
	copy.room = min_t(size_t, lead->max, pieces->room - used);
	length = lead->kind == ST_LEAD_STRING ? copy_string(pieces, &copy) :
		 lead->kind == ST_LEAD_CHAIN ? copy_chain(pieces, lead, &copy) : copy_bytes(pieces, lead, &copy);
	if (length == NOTHING)
		return NOTHING;
	memset(copy.to + length, 0, sizeof(u64));
	piece->address = from;
	piece->length = length;
	piece->flags = lead->flags | (copy.cut ? ST_PIECE_CUT : 0) | (lead->kind == ST_LEAD_CHAIN ? ST_PIECE_CHAIN : 0);
	pieces->length += sizeof(*piece) + ALIGN(length, sizeof(u64));
	return length;
}

static const struct st_lead *choose(struct st_pieces *pieces, const struct st_lead *choice, u32 value)
{
	const struct st_lead *lead = pieces->leads + choice->first, *end = lead + choice->count;

	for (; lead < end && take_step(pieces); lead++)
		if ((value & lead->if_mask) == lead->if_value)
			return lead;
	return NULL;
}

static void follow(struct st_pieces *pieces, const struct st_lead *lead, struct element element, unsigned int depth)
{
	unsigned long from;
	long length, at;
	unsigned int i;

	for (; lead && lead->kind == ST_LEAD_CHOICE; depth++)
		lead = choose(pieces, lead, value_of(pieces, lead->amount, element));
	if (!lead || !lead->kind || (lead->flags & ST_PIECE_OUTPUT && !st_call_succeeded(pieces->call)))
		return;
	if (depth >= ST_LEAD_DEPTH) {
		pieces->cut = true;
		return;
	}
	from = value_of(pieces, lead->pointer, element);
	length = from ? add_piece(pieces, lead, from, value_of(pieces, lead->amount, element)) : NOTHING;
	for (at = 0; lead->kind == ST_LEAD_BYTES && lead->count && at < length; at += lead->unit) {
		element = (struct element){ from + at, min_t(long, lead->unit, length - at) };
		for (i = 0; i < lead->count; i++) {
			if (!take_step(pieces))
				return;
			follow(pieces, &pieces->leads[lead->first + i], element, depth + 1);
		}
	}
}

void st_pieces_gather(struct st_pieces *pieces, const struct st_lead *lead)
{
	follow(pieces, lead, (struct element){}, 0);
}
