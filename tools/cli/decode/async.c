// SPDX-License-Identifier: GPL-2.0
/* io_uring and AIO requests. */
#include <ctype.h>

#include "arg.h"

struct request {
	const char *interface;
	const char *op;		/* NULL if it has no name */
	uint32_t opcode;
	const char *length;	/* what its length is called; NULL if it has none */
	bool placed;		/* it has an offset */
};

static struct request describe(const struct systrace_call *call)
{
	const bool aio = call->nr & ST_ASYNC_AIO, moves = call->op == ST_OP_READ || call->op == ST_OP_WRITE;
	struct request request = { aio ? "aio" : "io_uring", .opcode = call->nr & ~ST_ASYNC_AIO };

	request.op = st_constant_name(aio ? ST_SET_AIO : ST_SET_URING_OP, request.opcode);
	/* The length of a message is in its header. */
	if (!moves || !(call->facts & ST_FACT_SIZED) || !request.op || strstr(request.op, "MSG"))
		return request;
	request.length = strstr(request.op, "READV") || strstr(request.op, "WRITEV") ? "vlen" : "len";
	request.placed = strstr(request.op, "READ") || strstr(request.op, "WRITE");
	return request;
}

static void put_name(struct text *out, const struct request *request)
{
	text_add(out, request->interface);
	text_char(out, ':');
	if (!request->op)
		text_uint(out, request->opcode);
	for (const char *letter = request->op ?: ""; *letter; letter++)
		text_char(out, (char)tolower(*letter));
}

/* A file in a ring's own slots has no number. */
static bool has_file(const struct systrace_call *call)
{
	return call->files[0].name || (call->op != ST_OP_OPEN && (int)call->args[0] >= 0);
}

void decode_async(struct text *out, const struct systrace_call *call)
{
	const struct request request = describe(call);

	put_name(out, &request);
	text_char(out, '(');
	if (has_file(call)) {
		text_add(out, "fd: ");
		put_descriptor(out, (int)call->args[0], call->files[0].name);
	}
	if (request.length) {
		text_printf(out, "%s%s: ", has_file(call) ? ", " : "", request.length);
		text_uint(out, call->args[1]);
	}
	if (request.placed)
		put_int(out, ", offset: ", (int64_t)call->args[2]);
	text_add(out, ") = ");
	if (decode_is_error(call->ret))
		put_error(out, -call->ret);
	else
		put_descriptor(out, (int)call->ret, call->returned.name);
}

void decode_async_json(struct json *json, const struct systrace_call *call)
{
	const struct request request = describe(call);
	char errno_name[ST_ERRNO_NAME_MAX];
	struct text name = {};

	put_name(&name, &request);
	json_bytes(json, "name", name.bytes, name.length);
	text_free(&name);
	json_begin_object(json, "args");
	if (has_file(call))
		json_int(json, "fd", (int)call->args[0]);
	if (request.length)
		json_uint(json, request.length, call->args[1]);
	if (request.placed)
		json_int(json, "offset", (int64_t)call->args[2]);
	json_end(json);
	if (call->files[0].name || call->returned.name) {
		json_begin_object(json, "files");
		json_text(json, call->returned.name ? "ret" : "fd", call->returned.name ?: call->files[0].name);
		json_end(json);
	}
	json_int(json, "ret", call->ret);
	if (decode_is_error(call->ret))
		json_text(json, "errno", st_errno_name(-call->ret, errno_name));
	json_uint(json, "duration_ns", call->end - call->begin);
}
