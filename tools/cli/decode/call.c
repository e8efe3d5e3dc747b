// SPDX-License-Identifier: GPL-2.0
/* A whole call, as text and as JSON. */
#include <stdlib.h>
#include <sys/param.h>

#include "arg.h"

#define FORMATTER_ROW(id, name) decode_##name,
#define UNKNOWN_ARG(n) { .name = "arg" #n, .name_length = 4, .kind = ST_KIND_HEX }

#define FIRST_RESTART_ERRNO 512
#define LAST_RESTART_ERRNO 516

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

static bool is_filled(const struct arg *arg)
{
	for (uint32_t i = 0; i < arg->call->data_count; i++)
		if (arg->call->data[i].arg == arg->index &&
		    arg->call->data[i].flags & ST_CAPTURE_OUTPUT)
			return true;
	return false;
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
		if (only_filled && !is_filled(arg))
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

static void put_error(struct text *out, unsigned int err)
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
	const struct systrace_data *data = arg_copy(arg, ST_CAPTURE_NONE);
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

static void json_files(struct json *json, struct arg *arg)
{
	bool any = false;

	for (unsigned int i = 0; i <= ST_ARG_RET; i++) {
		select_arg(arg, i);
		if ((i != ST_ARG_RET && i >= arg->call_type->arg_count) || !arg_file(arg))
			continue;
		if (!any)
			json_begin_object(json, "files");
		any = true;
		json_text(json, i == ST_ARG_RET ? "ret" : arg->type->name, arg_file(arg));
	}
	if (any)
		json_end(json);
}

static void json_cut(struct json *json, const struct arg *arg)
{
	unsigned int cut = 0;

	for (uint32_t i = 0; i < arg->call->data_count; i++)
		if (arg->call->data[i].cut && arg->call->data[i].arg < arg->call_type->arg_count)
			cut |= 1U << arg->call->data[i].arg;
	if (!cut)
		return;
	json_begin_array(json, "cut");
	for (unsigned int i = 0; i < ST_CALL_ARGS; i++)
		if (cut >> i & 1)
			json_text(json, NULL, arg->call_type->args[i].name);
	json_end(json);
}

void decode_call_json(struct json *json, const struct systrace_call *call, unsigned int machine)
{
	char name[ST_CALL_NAME_MAX], errno_name[ST_ERRNO_NAME_MAX];
	struct text scratch = { .raw = true };
	struct written written;
	struct arg arg;
	bool returned = !call->pending && !call->no_return;

	begin_call(&arg, &scratch, call, machine, &written);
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
	json_files(json, &arg);
	json_cut(json, &arg);

	if (returned)
		json_int(json, "ret", call->ret);
	else
		json_null(json, "ret");
	if (returned && decode_is_error(call->ret))
		json_text(json, "errno", st_errno_name(-call->ret, errno_name));
	json_uint(json, "duration_ns", call->end - call->begin);
	text_free(&scratch);
}
