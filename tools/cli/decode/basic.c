// SPDX-License-Identifier: GPL-2.0
/* Numbers, pointers, strings and buffers. */
#include "copies.h"

void decode_hidden(const struct arg *arg)
{
}

void decode_int(const struct arg *arg)
{
	text_int(arg->out, (int32_t)arg->value);
}

void decode_uint(const struct arg *arg)
{
	text_uint(arg->out, (uint32_t)arg->value);
}

void decode_xint(const struct arg *arg)
{
	text_hex(arg->out, (uint32_t)arg->value);
}

void decode_long(const struct arg *arg)
{
	text_int(arg->out, arg->word == 4 ? (int32_t)arg->value : (int64_t)arg->value);
}

void decode_size(const struct arg *arg)
{
	text_uint(arg->out, arg->value);
}

void decode_hex(const struct arg *arg)
{
	text_hex(arg->out, arg->value);
}

void decode_octal(const struct arg *arg)
{
	text_octal(arg->out, arg->value);
}

/* A number, unless it is more likely an address or a mask. */
void decode_small(const struct arg *arg)
{
	(arg->value <= INT32_MAX ? decode_size : decode_hex)(arg);
}

void decode_ptr(const struct arg *arg)
{
	put_address(arg->out, arg->value);
}

/* A 64-bit number, whose high half a 32-bit task passes in the sibling. */
void decode_split(const struct arg *arg)
{
	text_int(arg->out, (int64_t)(arg->value | (arg->word == 4 ? arg_sibling(arg) << 32 : 0)));
}

/* A user or group. */
void decode_id(const struct arg *arg)
{
	uint32_t id = arg->value;

	text_int(arg->out, id == UINT32_MAX ? -1 : (int64_t)id);
}

void decode_constant(const struct arg *arg)
{
	put_constant(arg->out, arg->type->set, (uint32_t)arg->value);
}

static void put_number_at(const struct arg *arg, size_t size)
{
	const struct systrace_data *data = arg_memory(arg, size);

	if (!data)
		return;
	put_int(arg->out, "[", data_int(data, 0, size));
	text_char(arg->out, ']');
	/* One that the call may change is copied again at its end. */
	for (const struct systrace_data *later = data + 1; later < arg->call->data + arg->call->data_count; later++) {
		if (later->arg == arg->index && later->length >= size && memcmp(later->bytes, data->bytes, size) != 0) {
			put_int(arg->out, " => [", data_int(later, 0, size));
			text_char(arg->out, ']');
		}
	}
}

void decode_int_at(const struct arg *arg)
{
	put_number_at(arg, 4);
}

void decode_long_at(const struct arg *arg)
{
	put_number_at(arg, arg->word);
}

void decode_int64_at(const struct arg *arg)
{
	put_number_at(arg, 8);
}

size_t string_length(const struct arg *arg, const struct systrace_data *data)
{
	return arg->type->kind == ST_KIND_NAME_OUT ? strlen((const char *)data->bytes) : data->length;
}

void decode_string(const struct arg *arg)
{
	const struct systrace_data *data = arg_memory(arg, 0);

	if (!data)
		return;
	text_quoted(arg->out, data->bytes, string_length(arg, data));
	if (data->cut)
		text_add(arg->out, "...");
}

/* These differ only in how they are copied. */
#define SAME_AS_STRING(name) \
	void decode_##name(const struct arg *arg) __attribute__((__alias__("decode_string")))
SAME_AS_STRING(path);
SAME_AS_STRING(name_out);
SAME_AS_STRING(text);

void decode_buffer(const struct arg *arg)
{
	(arg->type->root && arg_copy(arg, ST_CAPTURE_PIECES) ? decode_shaped : decode_string)(arg);
}

/* A recording from before there were leads has only the data. */
void decode_iovec(const struct arg *arg)
{
	(copies_plain(arg) || arg_copy(arg, ST_CAPTURE_PIECES) ? decode_shaped : decode_string)(arg);
}

void show_opaque(const struct arg *arg, const struct systrace_data *bytes)
{
	if (bytes->length != sizeof(int)) {
		put_string(arg->out, bytes);
		return;
	}
	put_int(arg->out, "[", data_int(bytes, 0, sizeof(int)));
	text_char(arg->out, ']');
}

void decode_strings(const struct arg *arg)
{
	const struct systrace_data *data = arg_memory(arg, 0);

	if (!data)
		return;
	text_char(arg->out, '[');
	for (size_t at = 0, length; at < data->length; at += length + 1) {
		length = strlen((const char *)data->bytes + at);
		if (at)
			text_add(arg->out, ", ");
		text_quoted(arg->out, data->bytes + at, length);
	}
	text_add(arg->out, data->cut ? "...]" : "]");
}
