// SPDX-License-Identifier: GPL-2.0
/* The arguments that structs.tbl describes. One walk over a shape gives either the text or the JSON. */
#include <sys/param.h>

#include "copies.h"

#define FORMAT_ROW(id, name) decode_##name,
#define SHOW_ROW(id, name) show_##name,

static void (*const formats[])(const struct arg *arg) = { ST_FORMAT_LIST(FORMAT_ROW) };
static void (*const shows[])(const struct arg *arg, const struct systrace_data *bytes) = { ST_SHOW_LIST(SHOW_ROW) };

struct walk {
	const struct arg *arg;
	struct text *out;	/* with JSON, only a scratch */
	struct json *json;	/* or NULL */
	bool succeeded;
	bool output;		/* what is being printed was filled in by the call */
	uint64_t filled;	/* the bytes of an output's payload that are not yet accounted for */
};

/* The bytes of a value, and those of the struct that it is a member of. That has none for an argument itself. */
struct value {
	const struct st_shape *shape;
	struct systrace_data bytes;
	const struct systrace_data *around;
};

static void put_value(struct walk *walk, const char *key, struct value value);

static uint64_t operand_value(const struct walk *walk, struct st_operand operand, const struct systrace_data *around)
{
	const struct arg *arg = walk->arg;
	const struct systrace_data *behind;

	operand = st_operand_of(operand, arg->call_type, arg->type);
	switch ((enum st_operand_source)operand.source) {
	case ST_FROM_ARG:
		if (operand.at == ST_ARG_RET)
			return walk->succeeded ? (uint32_t)arg->call->ret : 0;
		return (uint32_t)arg->call->args[operand.at];
	case ST_FROM_BEHIND_ARG:
		behind = copies_plain(&(struct arg){ .call = arg->call, .index = operand.at });
		return behind ? data_uint(behind, 0, operand.size) : 0;
	case ST_FROM_ELEMENT:
		return around ? data_uint(around, operand.at, operand.size) : 0;
	case ST_FROM_NETLINK:
		return (arg->call->facts & ST_FACT_NETLINK) >> ST_FACT_NETLINK_SHIFT;
	case ST_FROM_NUMBER:
	case ST_SOURCES:
		break;
	}
	return operand.at;
}

static inline const struct st_shape *choose(const struct walk *walk, const struct st_shape *shape,
					    const struct systrace_data *around)
{
	while (shape->form == ST_FORM_CHOICE) {
		const uint32_t selector = operand_value(walk, shape->amount, around);
		const struct st_case *option = &st_cases[shape->first];

		while ((selector & option->mask) != option->value)
			option++;
		shape = &st_shapes[option->shape];
	}
	return shape;
}

static inline struct systrace_data part_of(const struct systrace_data *whole, size_t offset, size_t size)
{
	const size_t left = whole->length - MIN(offset, whole->length);

	return (struct systrace_data){ .bytes = whole->bytes + whole->length - left, .length = MIN(size, left),
				       .cut = whole->cut && size >= left };
}

/* Whether enough of it was copied to say anything. */
static inline bool is_there(const struct st_shape *shape, size_t length)
{
	if (shape->form == ST_FORM_SHOWN)
		return shape->flags & ST_SHAPE_ELASTIC || length >= shape->most;
	if (shape->form == ST_FORM_STRUCT || shape->form == ST_FORM_ARRAY || shape->form == ST_FORM_CHARS)
		return length;
	return shape->form != ST_FORM_HIDDEN && length >= shape->size;
}

static void note_cut(const struct walk *walk)
{
	if (walk->arg->cut)
		*walk->arg->cut |= 1U << walk->arg->index;
}

static inline void open_level(const struct walk *walk, const char *key, char bracket)
{
	if (walk->json)
		(bracket == '{' ? json_begin_object : json_begin_array)(walk->json, key);
	else
		text_char(walk->out, bracket);
}

static inline void close_level(const struct walk *walk, bool any, bool cut, char bracket)
{
	if (cut)
		note_cut(walk);
	if (walk->json) {
		json_end(walk->json);
		return;
	}
	if (cut)
		text_add(walk->out, any ? ", ..." : "...");
	text_char(walk->out, bracket);
}

/* In JSON, what has just been printed is a string. */
static inline void end_words(const struct walk *walk, const char *key)
{
	if (!walk->json)
		return;
	json_bytes(walk->json, key, walk->out->bytes, walk->out->length);
	walk->out->length = 0;
}

static inline void put_number(const struct walk *walk, const char *key, uint64_t number, bool is_signed)
{
	if (walk->json && is_signed)
		json_int(walk->json, key, (int64_t)number);
	else if (walk->json)
		json_uint(walk->json, key, number);
	else if (is_signed)
		text_int(walk->out, (int64_t)number);
	else
		text_uint(walk->out, number);
}

static void put_bytes(const struct walk *walk, const char *key, const struct systrace_data *bytes)
{
	if (bytes->cut)
		note_cut(walk);
	if (walk->json)
		json_bytes(walk->json, key, (const char *)bytes->bytes, bytes->length);
	else
		put_string(walk->out, bytes);
}

static bool is_shown(const struct walk *walk, const struct st_shape *shape, const struct st_member *member,
		     const struct value *value)
{
	/* A recording that has no leads prints as it did when it was made. */
	if (member->flags & ST_MEMBER_LATE && shape->flags & ST_SHAPE_POINTS && copies_plain(walk->arg))
		return false;
	if (member->flags & ST_MEMBER_ON_SUCCESS && !walk->succeeded)
		return false;
	if (member->flags & ST_MEMBER_OF_OUTPUT && !walk->output)
		return false;
	return !(member->flags & ST_MEMBER_UNLESS_ZERO) || data_uint(&value->bytes, 0, MIN(value->bytes.length, 8));
}

static void put_struct(struct walk *walk, const char *key, const struct st_shape *shape, const struct systrace_data *bytes)
{
	const struct st_member *member = &st_members[shape->first], *end = member + shape->count;
	bool any = false, cut = bytes->cut;

	if (shape->amount.source == ST_FROM_ELEMENT)
		walk->filled = operand_value(walk, shape->amount, bytes);
	open_level(walk, key, '{');
	for (; member < end; member++) {
		struct value value = { choose(walk, &st_shapes[member->shape], bytes), .around = bytes };
		const bool last = member->offset + st_shapes[member->shape].size >= shape->size;

		value.bytes = part_of(bytes, member->offset, value.shape->size);
		if (!is_there(value.shape, value.bytes.length) || (member->flags && !is_shown(walk, shape, member, &value)))
			continue;
		/* A last member of any length takes over the mark. */
		value.bytes.cut = last && (value.shape->form == ST_FORM_ARRAY || value.shape->flags & ST_SHAPE_ELASTIC) &&
				  (cut || member->offset + value.bytes.length < bytes->length);
		cut &= !value.bytes.cut;
		if (!walk->json) {
			char *to = text_room(walk->out, sizeof(", : ") + sizeof(member->name));

			to = memcpy(any ? text_put(to, ", ") : to, member->name, sizeof(member->name));
			text_end_at(walk->out, text_put(to + member->name_length, ": "));
		}
		put_value(walk, member->name, value);
		any = true;
	}
	close_level(walk, any, cut, '}');
}

static void put_array(struct walk *walk, const char *key, const struct st_shape *inner, const struct systrace_data *bytes)
{
	size_t at = 0;

	open_level(walk, key, '[');
	for (; at < bytes->length && is_there(inner, bytes->length - at); at += inner->size) {
		struct value value = { inner, part_of(bytes, at, inner->size), bytes };

		value.bytes.cut = false;
		if (at && !walk->json)
			text_add(walk->out, ", ");
		put_value(walk, NULL, value);
	}
	close_level(walk, at, bytes->cut, ']');
}

/* @bytes has the start of each record, of those that fill @total. */
static void put_chain(struct walk *walk, const char *key, const struct st_shape *shape, const struct systrace_data *bytes,
		      uint64_t total)
{
	const struct st_shape *inner = &st_shapes[shape->inner];
	const bool tally = shape->flags & ST_SHAPE_TALLY;
	uint64_t count = 0, passed = 0;

	open_level(walk, key, tally ? '{' : '[');
	for (size_t at = 0; at + inner->size <= bytes->length && passed < total; at += inner->size, count++) {
		const uint64_t pitch = MIN(data_uint(bytes, at + shape->pitch.at, shape->pitch.size), total - passed);
		struct value value = { inner, part_of(bytes, at, MIN(pitch, inner->size)), bytes };

		passed += roundup(pitch, shape->align);
		if (tally)
			continue;
		value.bytes.cut = pitch > inner->size;
		if (at && !walk->json)
			text_add(walk->out, ", ");
		put_value(walk, NULL, value);
	}
	if (tally && !walk->json)
		text_add(walk->out, "entries: ");
	if (tally)
		put_number(walk, "entries", count, false);
	close_level(walk, count || tally, bytes->cut && passed < total, tally ? '}' : ']');
}

static bool find_target(const struct walk *walk, const struct value *value, struct systrace_data *target)
{
	const uint64_t address = data_uint(&value->bytes, 0, value->shape->size);
	const bool chain = value->shape->form == ST_FORM_CHAIN;
	const struct systrace_data *plain = value->around || chain ? NULL : copies_plain(walk->arg);

	if (plain)
		*target = *plain;
	else if (!address || !copies_find(walk->arg, address, chain, target))
		return false;
	return (value->shape->form != ST_FORM_ONE && value->shape->form != ST_FORM_SIZED) ||
	       is_there(&st_shapes[value->shape->inner], target->length);
}

static void put_target(struct walk *walk, const char *key, const struct st_shape *shape, struct systrace_data *target,
		       uint64_t amount)
{
	const struct st_shape *inner = &st_shapes[shape->inner];
	const bool bare = !walk->json && inner->form < ST_FORM_SHOWN;

	if (shape->form == ST_FORM_STRING || target->kind == ST_CAPTURE_MSG_DATA) {
		put_bytes(walk, key, target);
	} else if (shape->form == ST_FORM_CHAIN) {
		put_chain(walk, key, shape, target, amount);
	} else if (shape->form == ST_FORM_BYTES || shape->form == ST_FORM_MANY) {
		amount = MIN(amount, UINT32_MAX) * (shape->form == ST_FORM_MANY ? inner->size : 1);
		target->length = MIN(MIN(target->length, amount), shape->flags & ST_SHAPE_BUFFER ? ST_CAPTURE_MAX : shape->most);
		target->cut = amount > target->length;
		if (shape->form == ST_FORM_BYTES)
			put_bytes(walk, key, target);
		else
			put_array(walk, key, inner, target);
	} else {
		target->cut &= !!(inner->flags & ST_SHAPE_ELASTIC);
		if (bare)
			text_char(walk->out, '[');
		put_value(walk, key, (struct value){ inner, *target, target });
		if (bare)
			text_char(walk->out, ']');
	}
}

static void put_pointer(struct walk *walk, const char *key, const struct value *value)
{
	const struct st_shape *shape = value->shape;
	const bool was_output = walk->output, output = was_output || shape->flags & ST_SHAPE_OUTPUT;
	const bool shares = output && shape->flags & ST_SHAPE_PAYLOAD;
	uint64_t amount = shape->form == ST_FORM_ONE ? 1 : operand_value(walk, shape->amount, value->around);
	struct systrace_data target;

	if (shares) {
		amount = MIN(amount, walk->filled);
		walk->filled -= amount;
	}
	if ((shares && arg_discards(walk->arg)) || !find_target(walk, value, &target)) {
		put_address(walk->out, data_uint(&value->bytes, 0, shape->size));
		end_words(walk, key);
		return;
	}
	walk->output = output;
	put_target(walk, key, shape, &target, amount);
	walk->output = was_output;
}

static __attribute__((__noinline__)) void put_formatted(const struct walk *walk, const struct st_shape *shape, uint64_t number)
{
	struct arg arg = *walk->arg;

	arg.value = number;
	formats[shape->how](&arg);
}

static void put_value(struct walk *walk, const char *key, struct value value)
{
	const struct st_shape *shape = value.shape;
	const bool is_signed = shape->flags & ST_SHAPE_SIGNED;
	const uint64_t number = shape->form == ST_FORM_HIDDEN || shape->form > ST_FORM_FORMATTED ? 0 :
				is_signed ? (uint64_t)data_int(&value.bytes, 0, shape->size) : data_uint(&value.bytes, 0, shape->size);

	switch ((enum st_form)shape->form) {
	case ST_FORM_HIDDEN:
	case ST_FORM_CHOICE:
		return;
	case ST_FORM_NUMBER:
		put_number(walk, key, number, is_signed);
		return;
	case ST_FORM_CONSTANT:
		put_constant(walk->out, shape->how, number);
		break;
	case ST_FORM_FORMATTED:
		put_formatted(walk, shape, number);
		break;
	case ST_FORM_SHOWN:
		value.bytes.length = MIN(value.bytes.length, shape->size);
		if (value.bytes.cut)
			note_cut(walk);
		shows[shape->how](walk->arg, &value.bytes);
		break;
	case ST_FORM_CHARS:
		value.bytes.length = strnlen((const char *)value.bytes.bytes, value.bytes.length);
		put_bytes(walk, key, &value.bytes);
		return;
	case ST_FORM_ARRAY:
		put_array(walk, key, &st_shapes[shape->inner], &value.bytes);
		return;
	case ST_FORM_STRUCT:
		put_struct(walk, key, shape, &value.bytes);
		return;
	case ST_FORM_STRING ... ST_FORM_CHAIN:
		put_pointer(walk, key, &value);
		return;
	}
	end_words(walk, key);
}

static inline struct value begin_walk(struct walk *walk, const struct arg *arg, struct json *json)
{
	const struct systrace_call *call = arg->call;

	*walk = (struct walk){ arg, arg->out, json, !call->pending && !call->no_return && !decode_is_error(call->ret),
			       arg->type->flow == ST_FLOW_OUT };
	walk->filled = walk->succeeded ? (uint64_t)call->ret : 0;
	return (struct value){ choose(walk, st_arg_shape(arg->type, arg->abi), NULL),
			       { (const uint8_t *)&arg->value, sizeof(arg->value) } };
}

void decode_shaped(const struct arg *arg)
{
	struct walk walk;
	const struct value value = begin_walk(&walk, arg, NULL);

	put_value(&walk, NULL, value);
}

bool shaped_has_members(const struct arg *arg)
{
	struct systrace_data target;
	struct walk walk;
	const struct value value = begin_walk(&walk, arg, NULL);
	const enum st_form inner = st_shapes[value.shape->inner].form;

	return value.shape->form >= ST_FORM_ONE && (value.shape->form >= ST_FORM_MANY || inner == ST_FORM_STRUCT) &&
	       find_target(&walk, &value, &target);
}

void shaped_json(const struct arg *arg, struct json *json)
{
	struct walk walk;
	const struct value value = begin_walk(&walk, arg, json);

	put_value(&walk, arg->type->name, value);
}
