// SPDX-License-Identifier: GPL-2.0
#include "calls/leads.h"

#include <assert.h>
#include <sys/param.h>

/* One argument's leads being made. */
struct making {
	struct st_lead_table *table;
	const struct st_call_type *call;
	const struct st_arg_type *arg;
};

/* Where a value lies. */
struct place {
	struct st_operand pointer;
	uint16_t around;	/* in the element, the offset of the struct that has it as a member */
	bool output;
};

static const struct st_shape *member_shape(const struct st_shape *shape, unsigned int i)
{
	return &st_shapes[st_members[shape->first + i].shape];
}

static const struct st_shape *case_shape(const struct st_shape *shape, unsigned int i)
{
	return &st_shapes[st_cases[shape->first + i].shape];
}

/* How many leads start from a value of this shape. */
static unsigned int count_leads(const struct making *making, const struct st_shape *shape)
{
	unsigned int count = 0;

	if (!(shape->flags & ST_SHAPE_POINTS))
		return 0;
	if (shape->form != ST_FORM_STRUCT)
		return !(shape->flags & ST_SHAPE_BUFFER) || making->table->strings;
	for (unsigned int i = 0; i < shape->count; i++)
		count += count_leads(making, member_shape(shape, i));
	return count;
}

static uint16_t reserve(const struct making *making, unsigned int count)
{
	assert(making->table->count + count <= ST_LEADS_MAX);
	making->table->count += count;
	return making->table->count - count;
}

static struct st_operand amount_of(const struct making *making, const struct st_shape *shape, struct place place)
{
	struct st_operand amount = st_operand_of(shape->amount, making->call, making->arg);

	amount.at += amount.source == ST_FROM_ELEMENT ? place.around : 0;
	return amount;
}

static struct st_lead *add_leads(const struct making *making, struct st_lead *to, const struct st_shape *shape,
				 struct place place);

static struct st_lead of_choice(const struct making *making, const struct st_shape *shape, struct place place)
{
	/* A case without a pointer needs a lead only to keep it from the last one. */
	const bool all = count_leads(making, case_shape(shape, shape->count - 1));
	struct st_lead lead = { .kind = ST_LEAD_CHOICE, .amount = amount_of(making, shape, place) }, *to;

	for (unsigned int i = 0; i < shape->count; i++)
		lead.count += all || count_leads(making, case_shape(shape, i));
	lead.first = reserve(making, lead.count);
	to = &making->table->leads[lead.first];
	for (unsigned int i = 0; i < shape->count; i++) {
		const unsigned int count = count_leads(making, case_shape(shape, i));

		assert(count <= 1);
		if (!all && !count)
			continue;
		*to = (struct st_lead){};
		add_leads(making, to, case_shape(shape, i), place);
		to->if_mask = st_cases[shape->first + i].mask;
		to++->if_value = st_cases[shape->first + i].value;
	}
	return lead;
}

static struct st_lead of_pointer(const struct making *making, const struct st_shape *shape, struct place place)
{
	const struct st_shape *inner = &st_shapes[shape->inner];
	const bool output = place.output || shape->flags & ST_SHAPE_OUTPUT;
	struct st_lead lead = {
		.kind = shape->form == ST_FORM_STRING ? ST_LEAD_STRING : shape->form == ST_FORM_CHAIN ? ST_LEAD_CHAIN : ST_LEAD_BYTES,
		/* The pointers in an output are the caller's, and so can be shown after a failure too. */
		.flags = output && !(inner->flags & ST_SHAPE_POINTS) ? ST_PIECE_OUTPUT : 0,
		.max = shape->flags & ST_SHAPE_BUFFER ? making->table->strings : shape->most,
		.pointer = place.pointer,
		.amount = amount_of(making, shape, place),
		.pitch = shape->pitch,
		.scale = shape->form == ST_FORM_ONE ? shape->most : shape->form == ST_FORM_MANY ? inner->size : MAX(shape->align, 1),
		.unit = MAX(inner->size, 1),
		.skip = shape->skip,
		.count = count_leads(making, inner),
	};

	lead.flags |= shape->flags & ST_SHAPE_BUFFER ? ST_PIECE_BUFFER : 0;
	lead.pointer.size = shape->size;
	lead.first = reserve(making, lead.count);
	add_leads(making, &making->table->leads[lead.first], inner, (struct place){ { ST_FROM_ELEMENT }, 0, output });
	return lead;
}

/* Returns their end. */
static struct st_lead *add_leads(const struct making *making, struct st_lead *to, const struct st_shape *shape,
				 struct place place)
{
	if (!count_leads(making, shape))
		return to;
	if (shape->form != ST_FORM_STRUCT) {
		*to = (shape->form == ST_FORM_CHOICE ? of_choice : of_pointer)(making, shape, place);
		return to + 1;
	}
	place.around = place.pointer.at;
	for (unsigned int i = 0; i < shape->count; i++) {
		place.pointer.at = place.around + st_members[shape->first + i].offset;
		to = add_leads(making, to, member_shape(shape, i), place);
	}
	return to;
}

static bool is_plain(const struct st_lead *lead, struct st_capture *capture)
{
	if (lead->count || lead->flags & ST_PIECE_BUFFER || (lead->kind != ST_LEAD_BYTES && lead->kind != ST_LEAD_STRING))
		return false;
	capture->flags = lead->flags & ST_PIECE_OUTPUT ? ST_CAPTURE_OUTPUT : 0;
	capture->max = lead->max;
	capture->unit = lead->scale;
	if (lead->kind == ST_LEAD_STRING) {
		capture->kind = ST_CAPTURE_STRING;
	} else if (lead->amount.source == ST_FROM_NUMBER) {
		capture->kind = ST_CAPTURE_FIXED;
		capture->max = lead->amount.at * lead->scale;
	} else {
		capture->len_arg = lead->amount.at;
		capture->kind = lead->amount.source == ST_FROM_BEHIND_ARG ? ST_CAPTURE_SIZED :
				lead->amount.at == ST_ARG_RET ? ST_CAPTURE_RETURNED : ST_CAPTURE_ARRAY;
	}
	return true;
}

/* The module's plain captures are cheaper, and can test one argument. */
static bool is_plain_if(const struct st_lead *leads, const struct st_lead *lead, struct st_capture *capture)
{
	if (lead->kind != ST_LEAD_CHOICE || lead->count != 1 || lead->amount.source != ST_FROM_ARG)
		return is_plain(lead, capture);
	if (!is_plain(&leads[lead->first], capture))
		return false;
	capture->if_arg = lead->amount.at;
	capture->if_mask = leads[lead->first].if_mask;
	capture->if_value = leads[lead->first].if_value;
	return true;
}

bool st_shape_capture(struct st_lead_table *table, const struct st_call_type *call, unsigned int index,
		      enum st_call_abi abi, struct st_capture *capture)
{
	const struct making making = { table, call, &call->args[index] };
	const struct st_shape *shape = st_arg_shape(making.arg, abi);
	uint16_t root;

	if (!count_leads(&making, shape))
		return false;
	root = reserve(&making, 1);
	add_leads(&making, &table->leads[root], shape,
		  (struct place){ { ST_FROM_ARG, .at = index }, 0, making.arg->flow == ST_FLOW_OUT });
	*capture = (struct st_capture){
		.kind = ST_CAPTURE_PIECES, .arg = index, .unit = root, .max = ST_PIECES_MAX,
	};
	if (is_plain_if(table->leads, &table->leads[root], capture)) {
		capture->flags |= making.arg->flow == ST_FLOW_IN_OUT ? ST_CAPTURE_AT_ENTRY : 0;
		table->count = root;
	}
	return true;
}
