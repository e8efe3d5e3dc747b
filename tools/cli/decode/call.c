// SPDX-License-Identifier: GPL-2.0
/* A whole call, as text and as JSON. */
#include <stdlib.h>
#include <sys/param.h>

#include "copies.h"

#define FORMATTER_ROW(id, name) decode_##name,
#define UNKNOWN_ARG(n) { .name = "arg" #n, .name_length = 4, .kind = ST_KIND_HEX }

static void (*const formatters[ST_KINDS])(const struct arg *arg) = { ST_KIND_LIST(FORMATTER_ROW) };

static const struct st_call_type unknown_call = {
	.result.kind = ST_KIND_LONG,
	.arg_count = ST_CALL_ARGS,
	.args = { UNKNOWN_ARG(0), UNKNOWN_ARG(1), UNKNOWN_ARG(2),
		  UNKNOWN_ARG(3), UNKNOWN_ARG(4), UNKNOWN_ARG(5) },
};

/* A name of the table. A copy of constant size needs no call. */
#define put_name(to, type) ((char *)memcpy(to, (type)->name, sizeof((type)->name)) + (type)->name_length)

static inline void begin_call(struct arg *arg, struct text *out, const struct systrace_call *call,
			      unsigned int machine, struct written *written)
{
	arg->out = out;
	arg->call = call;
	arg->cut = NULL;
	arg->abi = st_call_abi(machine, call->compat);
	arg->word = call->compat ? 4 : 8;
	arg->call_type = st_call_type(arg->abi, call->nr) ?: &unknown_call;
	if (call->data_count)
		arg_keep_written(arg, written);
}

static inline void select_argument(struct arg *arg, unsigned int index, const struct st_arg_type *type)
{
	arg->index = index;
	arg->type = type;
	arg->value = arg_at(arg, index);
}

/* An argument, or the result. */
static inline void select_arg(struct arg *arg, unsigned int index)
{
	if (index == ST_ARG_RET) {
		arg->index = index;
		arg->type = &arg->call_type->result;
		arg->value = arg->word == 4 ? (uint32_t)arg->call->ret : (uint64_t)arg->call->ret;
	} else {
		select_argument(arg, index, &arg->call_type->args[index]);
	}
}

static inline void put_call_name(const struct arg *arg)
{
	char name[ST_CALL_NAME_MAX];

	if (arg->call_type == &unknown_call)
		text_add(arg->out, st_call_name(arg->abi, arg->call->nr, 0, name));
	else
		text_end_at(arg->out, put_name(text_room(arg->out, sizeof(arg->call_type->name)), arg->call_type));
}

/* Returns whether it printed any. */
static inline __attribute__((__always_inline__)) bool put_args(struct arg *arg, bool only_filled)
{
	struct text *out = arg->out;
	const size_t start = out->length;
	const struct st_arg_type *type = arg->call_type->args;
	const unsigned int count = MIN(arg->call_type->arg_count, ST_CALL_ARGS);

	for (unsigned int i = 0; i < count; i++, type++) {
		size_t before = out->length, labelled;
		char *to = text_room(out, sizeof(", : ") + sizeof(type->name));

		select_argument(arg, i, type);
		if (only_filled && !copies_have_output(arg))
			continue;
		if (before > start)
			to = text_put(to, ", ");
		text_end_at(out, text_put(put_name(to, type), ": "));
		labelled = out->length;
		formatters[type->kind](arg);
		if (out->length == labelled)
			out->length = before;
	}
	return out->length > start;
}

static inline void put_result(struct arg *arg)
{
	text_add(arg->out, ") = ");
	select_arg(arg, ST_ARG_RET);
	if (arg->call->no_return)
		text_char(arg->out, '?');
	else if (decode_is_error(arg->call->ret))
		put_error(arg->out, -arg->call->ret);
	else
		formatters[arg->type->kind](arg);
}

void decode_call(struct text *out, const struct systrace_call *call, unsigned int machine)
{
	struct written written;
	struct arg arg;

	begin_call(&arg, out, call, machine, &written);
	put_call_name(&arg);
	text_char(out, '(');
	put_args(&arg, false);
	if (call->pending)
		text_add(out, ") ...");
	else
		put_result(&arg);
}

void decode_continued(struct text *out, const struct systrace_call *call, unsigned int machine)
{
	struct written written;
	struct arg arg;

	begin_call(&arg, out, call, machine, &written);
	text_add(out, "... [continued]: ");
	put_call_name(&arg);
	text_add(out, "()");
	put_result(&arg);
	text_add(out, " (");
	if (put_args(&arg, true))
		text_char(out, ')');
	else
		out->length -= strlen(" (");
}

static void json_strings(struct json *json, const char *key, const struct systrace_data *data)
{
	const char *next = (const char *)data->bytes, *end = next + data->length;

	json_begin_array(json, key);
	for (; next < end; next += strlen(next) + 1)
		json_text(json, NULL, next);
	json_end(json);
}

/* Numbers stay numbers and strings lose their quotes. The rest is as in the text. */
static void json_arg(struct json *json, const struct arg *arg)
{
	const struct systrace_data *data = arg_copy(arg, arg->type->kind == ST_KIND_IOVEC ? ST_CAPTURE_IOVEC : ST_CAPTURE_NONE);
	const char *key = arg->type->name;

	switch (arg->type->kind) {
	case ST_KIND_INT:
	case ST_KIND_FD:
	case ST_KIND_DIRFD:
	case ST_KIND_PID:
		json_int(json, key, (int32_t)arg->value);
		return;
	case ST_KIND_UINT:
	case ST_KIND_SIZE:
	case ST_KIND_LONG:
	case ST_KIND_SPLIT:
	case ST_KIND_ID:
		formatters[arg->type->kind](arg);
		text_char(arg->out, '\0');
		if (arg->out->bytes[0] == '-')
			json_int(json, key, strtoll(arg->out->bytes, NULL, 10));
		else
			json_uint(json, key, strtoull(arg->out->bytes, NULL, 10));
		return;
	case ST_KIND_PATH:
	case ST_KIND_STRING:
	case ST_KIND_NAME_OUT:
	case ST_KIND_TEXT:
	case ST_KIND_BUFFER:
	case ST_KIND_IOVEC:
		if (!data)
			break;
		json_bytes(json, key, (const char *)data->bytes, string_length(arg, data));
		return;
	case ST_KIND_STRINGS:
		if (!data)
			break;
		json_strings(json, key, data);
		return;
	default:
		break;
	}
	formatters[arg->type->kind](arg);
	if (arg->out->length)
		json_bytes(json, key, arg->out->bytes, arg->out->length);
}

static void json_structs(struct json *json, struct arg *arg)
{
	bool any = false;

	for (unsigned int i = 0; i < arg->call_type->arg_count; i++) {
		select_arg(arg, i);
		if (!arg->type->root || !shaped_has_members(arg))
			continue;
		if (!any)
			json_begin_object(json, "structs");
		any = true;
		arg->out->length = 0;
		shaped_json(arg, json);
	}
	if (any)
		json_end(json);
}

static const char *key_at(const struct arg *arg, unsigned int index)
{
	return index == ST_ARG_RET ? "ret" : arg->call_type->args[index].name;
}

/* @chosen has a bit for each argument, and for the result. */
static void json_names(struct json *json, const char *key, const struct arg *arg, unsigned int chosen)
{
	if (!chosen)
		return;
	json_begin_array(json, key);
	for (; chosen; chosen &= chosen - 1)
		json_text(json, NULL, key_at(arg, __builtin_ctz(chosen)));
	json_end(json);
}

static void json_files(struct json *json, struct arg *arg)
{
	unsigned int deleted = 0;
	bool any = false;

	for (unsigned int i = 0; i <= ST_ARG_RET; i++) {
		select_arg(arg, i);
		if ((i != ST_ARG_RET && i >= arg->call_type->arg_count) || !arg_file(arg))
			continue;
		if (!any)
			json_begin_object(json, "files");
		any = true;
		json_text(json, key_at(arg, i), arg_file(arg));
		deleted |= arg_file_deleted(arg) << i;
	}
	if (any)
		json_end(json);
	json_names(json, "deleted", arg, deleted);
}

/* The walk over a shape has found its own. Bytes past the known end of a struct are not missed. */
static unsigned int cut_copies(const struct arg *arg)
{
	unsigned int cut = 0;

	for (const struct systrace_data *data = arg->call->data; data < arg->call->data + arg->call->data_count; data++)
		if (data->cut && data->arg < arg->call_type->arg_count &&
		    (arg->call_type->args[data->arg].kind != ST_KIND_SHAPED || data->kind == ST_CAPTURE_PIECES))
			cut |= 1U << data->arg;
	return cut;
}

void decode_call_json(struct json *json, const struct systrace_call *call, unsigned int machine)
{
	char name[ST_CALL_NAME_MAX], errno_name[ST_ERRNO_NAME_MAX];
	struct text scratch = { .raw = true };
	struct written written;
	struct arg arg;
	bool returned = !call->pending && !call->no_return;
	unsigned int cut = 0;

	begin_call(&arg, &scratch, call, machine, &written);
	arg.cut = &cut;
	json_text(json, "name", st_call_name(arg.abi, call->nr, 0, name));
	if (call->compat)
		json_boolean(json, "compat", true);
	json_begin_object(json, "args");
	for (unsigned int i = 0; i < arg.call_type->arg_count; i++) {
		scratch.length = 0;
		select_arg(&arg, i);
		json_arg(json, &arg);
	}
	json_end(json);
	json_begin_array(json, "raw_args");
	for (unsigned int i = 0; i < arg.call_type->arg_count; i++)
		json_uint(json, NULL, arg_at(&arg, i));
	json_end(json);
	json_structs(json, &arg);
	json_files(json, &arg);
	json_names(json, "cut", &arg, cut | cut_copies(&arg));

	if (returned)
		json_int(json, "ret", call->ret);
	else
		json_null(json, "ret");
	if (returned && decode_is_error(call->ret))
		json_text(json, "errno", st_errno_name(-call->ret, errno_name));
	json_uint(json, "duration_ns", call->end - call->begin);
	if (call->waits)
		decode_waited_json(json, call);
	text_free(&scratch);
}
