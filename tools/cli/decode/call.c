// SPDX-License-Identifier: GPL-2.0
/* A whole call, as text and as JSON. */
#include <stdlib.h>

#include "arg.h"

#define FORMATTER_ROW(id, name) decode_##name,
#define UNKNOWN_ARG(n) { .name = "arg" #n, .kind = ST_KIND_HEX }

#define FIRST_RESTART_ERRNO 512
#define LAST_RESTART_ERRNO 516

static void (*const formatters[ST_KINDS])(const struct arg *arg) = { ST_KIND_LIST(FORMATTER_ROW) };

static const struct st_call_type unknown_call = {
	.result.kind = ST_KIND_LONG,
	.arg_count = ST_CALL_ARGS,
	.args = { UNKNOWN_ARG(0), UNKNOWN_ARG(1), UNKNOWN_ARG(2),
		  UNKNOWN_ARG(3), UNKNOWN_ARG(4), UNKNOWN_ARG(5) },
};

static struct arg begin_call(struct text *out, const struct systrace_call *call,
			     unsigned int machine, struct written *written)
{
	enum st_call_abi abi = st_call_abi(machine, call->compat);
	struct arg arg = {
		.out = out,
		.call = call,
		.call_type = st_call_type(abi, call->nr) ?: &unknown_call,
		.abi = abi,
		.word = call->compat ? 4 : 8,
	};

	arg_keep_written(&arg, written);
	return arg;
}

static void select_arg(struct arg *arg, unsigned int index)
{
	arg->index = index;
	if (index == ST_ARG_RET) {
		arg->type = &arg->call_type->result;
		arg->value = arg->word == 4 ? (uint32_t)arg->call->ret : (uint64_t)arg->call->ret;
	} else {
		arg->type = &arg->call_type->args[index];
		arg->value = arg_at(arg, index);
	}
}

static void put_call_name(const struct arg *arg)
{
	char name[ST_CALL_NAME_MAX];

	text_add(arg->out, arg->call_type != &unknown_call ? arg->call_type->name :
			   st_call_name(arg->abi, arg->call->nr, 0, name));
}

static bool is_filled(const struct arg *arg)
{
	for (uint32_t i = 0; i < arg->call->data_count; i++)
		if (arg->call->data[i].arg == arg->index &&
		    arg->call->data[i].flags & ST_CAPTURE_OUTPUT)
			return true;
	return false;
}

/* Returns whether it printed any. @opening goes before the first. */
static bool put_args(struct arg *arg, const char *opening, bool only_filled)
{
	struct text *out = arg->out;
	bool any = false;

	for (unsigned int i = 0; i < arg->call_type->arg_count; i++) {
		size_t before = out->length, labelled;

		select_arg(arg, i);
		if (only_filled && !is_filled(arg))
			continue;
		text_add(out, any ? ", " : opening);
		text_add(out, arg->type->name);
		text_add(out, ": ");
		labelled = out->length;
		formatters[arg->type->kind](arg);
		if (out->length == labelled)
			out->length = before;
		else
			any = true;
	}
	return any;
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

static void put_result(struct arg *arg)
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
	struct arg arg = begin_call(out, call, machine, &written);

	put_call_name(&arg);
	text_char(out, '(');
	put_args(&arg, "", false);
	if (call->pending)
		text_add(out, ") ...");
	else
		put_result(&arg);
}

void decode_continued(struct text *out, const struct systrace_call *call, unsigned int machine)
{
	struct written written;
	struct arg arg = begin_call(out, call, machine, &written);

	text_add(out, "... [continued]: ");
	put_call_name(&arg);
	text_add(out, "()");
	put_result(&arg);
	if (put_args(&arg, " (", true))
		text_char(out, ')');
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
	struct arg arg = begin_call(&scratch, call, machine, &written);
	bool returned = !call->pending && !call->no_return;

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
