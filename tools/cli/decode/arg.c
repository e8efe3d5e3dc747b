// SPDX-License-Identifier: GPL-2.0
/* What formatters share. */
#include "arg.h"

#define FIRST_RESTART_ERRNO 512
#define LAST_RESTART_ERRNO 516

const struct systrace_data *arg_copy(const struct arg *arg, enum st_capture_kind kind)
{
	for (uint32_t i = 0; i < arg->call->data_count; i++) {
		const struct systrace_data *data = &arg->call->data[i];

		if (data->arg == arg->index && (kind == ST_CAPTURE_NONE ? data->kind != ST_CAPTURE_PIECES : data->kind == kind))
			return data;
	}
	return NULL;
}

const struct systrace_data *arg_memory(const struct arg *arg, size_t least)
{
	const struct systrace_data *data = arg_copy(arg, ST_CAPTURE_NONE);

	if (data && data->length >= least)
		return data;
	put_address(arg->out, arg->value);
	return NULL;
}

/* As in enum st_call_facts; or -1. */
static inline int file_index(const struct arg *arg)
{
	int before = 0;

	if (!st_arg_is_descriptor(arg->type))
		return -1;
	if (arg->index == ST_ARG_RET)
		return 2;
	for (unsigned int i = 0; i < arg->index; i++)
		before += st_arg_is_descriptor(&arg->call_type->args[i]);
	return before < 2 ? before : -1;
}

const char *arg_file(const struct arg *arg)
{
	const int index = file_index(arg);

	return index < 0 ? NULL : index == 2 ? arg->call->returned.name : arg->call->files[index].name;
}

bool arg_file_deleted(const struct arg *arg)
{
	return arg_file(arg) && arg->call->facts & ST_FACT_DELETED << file_index(arg);
}

static void put_bar(struct text *out, size_t start)
{
	if (out->length > start)
		text_char(out, '|');
}

/* Returns the bits that have no name. */
static uint64_t put_flags(struct text *out, size_t start, const struct st_constants *set,
			  uint64_t bits)
{
	const struct st_constant *item = set->items + st_constants_upto(set, bits);
	const char *names[64];
	size_t count = 0;

	/* From the top, so that a name for several bits comes before the names of its parts. */
	while (item != set->items) {
		item--;
		if (item->value & ~bits || !item->value)
			continue;
		names[count++] = item->name;
		bits &= ~item->value;
		if (!bits)
			break;
	}
	while (count) {
		put_bar(out, start);
		text_add(out, names[--count]);
	}
	return bits;
}

void put_constant(struct text *out, enum st_set set, uint64_t value)
{
	uint64_t mask = st_constants[set].mask, field = value & mask, unnamed;
	const char *name = mask || !value ? st_constant_name(set, field) : NULL;
	size_t start = out->length;

	if (name)
		text_add(out, name);
	else if (field || !value)
		text_int(out, (int32_t)field);
	unnamed = value & ~mask ? put_flags(out, start, &st_constants[set], value & ~mask) : 0;
	if (unnamed) {
		put_bar(out, start);
		text_hex(out, unnamed);
	}
}

void put_address(struct text *out, uint64_t address)
{
	if (address)
		text_hex(out, address);
	else
		text_add(out, "NULL");
}

void put_error(struct text *out, unsigned int err)
{
	const char *words = st_errno_text(err);
	char name[ST_ERRNO_NAME_MAX];

	/* The program never sees these: the call is made again, or fails with EINTR. */
	text_add(out, err >= FIRST_RESTART_ERRNO && err <= LAST_RESTART_ERRNO ? "? " : "-1 ");
	text_add(out, st_errno_name(err, name));
	if (words) {
		text_char(out, ' ');
		text_add(out, words);
	}
}

void put_descriptor(struct text *out, int fd, const char *name)
{
	text_int(out, fd);
	if (name && *name)
		text_name_between(out, '<', name, '>');
}

void put_string(struct text *out, const struct systrace_data *data)
{
	text_quoted(out, data->bytes, data->length);
	if (data->cut)
		text_add(out, "...");
}

void put_bits(struct text *out, const uint8_t *bits, size_t count, int first,
	      void (*put)(struct text *out, int number))
{
	size_t start;

	text_char(out, '[');
	start = out->length;
	for (size_t i = 0; i < count; i++) {
		if (!(bits[i / 8] >> i % 8 & 1))
			continue;
		if (out->length > start)
			text_char(out, ' ');
		if (put)
			put(out, first + (int)i);
		else
			text_int(out, first + (int)i);
	}
	text_char(out, ']');
}
