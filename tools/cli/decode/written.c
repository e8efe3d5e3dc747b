// SPDX-License-Identifier: GPL-2.0
/*
 * The module copies an output whenever its call succeeds, and takes the result for its length.
 * Some calls succeed and write less, or nothing: what is there is then the program's old data.
 */
#include <sys/socket.h>
#include <sys/wait.h>

#include "arg.h"

#define WAITID_INFO_ARG 2
#define WAITID_OPTIONS_ARG 3
#define TCP_PREFIX "tcp:"

static bool is_call(const struct arg *arg, const char *name)
{
	return !strcmp(arg->call_type->name, name);
}

/* With WNOHANG, a wait succeeds though no child is ready. waitid tells only in its siginfo. */
static bool found_child(const struct arg *arg)
{
	struct arg info = *arg;
	const struct systrace_data *data;

	if (!is_call(arg, "waitid"))
		return arg->call->ret > 0;
	info.index = WAITID_INFO_ARG;
	data = arg_copy(&info, ST_CAPTURE_NONE);
	return data ? data_uint(data, 0, 4) : !(arg_at(arg, WAITID_OPTIONS_ARG) & WNOHANG);
}

/* On TCP, MSG_TRUNC throws the bytes away. */
bool arg_discards(const struct arg *arg)
{
	const char *socket = arg->call->files[0].name;

	if (!socket || strncmp(socket, TCP_PREFIX, strlen(TCP_PREFIX)) != 0)
		return false;
	for (unsigned int i = 0; i < arg->call_type->arg_count; i++) {
		const struct st_arg_type *type = &arg->call_type->args[i];

		if (type->kind == ST_KIND_CONSTANT && type->set == ST_SET_MSG)
			return arg_at(arg, i) & MSG_TRUNC;
	}
	return false;
}

static bool trim_child(const struct arg *arg, struct systrace_data *data)
{
	return is_call(arg, "getrusage") || found_child(arg);
}

static bool trim_message(const struct arg *arg, struct systrace_data *data)
{
	return !arg_discards(arg);
}

/* getxattr, and a receive with MSG_TRUNC, return how much there is. */
static bool trim_buffer(const struct arg *arg, struct systrace_data *data)
{
	uint64_t room = arg_at(arg, arg->call_type->args[data->arg].sibling);

	if ((uint64_t)arg->call->ret > room && data->length >= room) {
		data->length = room;
		data->cut = false;
		return room;
	}
	return !arg_discards(arg);
}

/* After an exec the path is the kernel's copy, which for a relative one begins with the descriptor's. */
static bool trim_program(const struct arg *arg, struct systrace_data *data)
{
	char prefix[32];
	size_t length = snprintf(prefix, sizeof(prefix), "/dev/fd/%d", (int)arg_at(arg, 0));

	if (strncmp((const char *)data->bytes, prefix, length) != 0 || (data->length > length && data->bytes[length] != '/'))
		return true;
	length += data->length > length;
	data->bytes += length;
	data->length -= length;
	return true;
}

/* Shortens the copy of an output to what was written, and returns false if nothing was. */
typedef bool trimmer(const struct arg *arg, struct systrace_data *data);

static trimmer *trimmer_for(const struct arg *arg, const struct systrace_data *data)
{
	const struct st_arg_type *type;

	if (data->flags & ST_CAPTURE_PATH && arg->call_type->classes & ST_CLASS_PROCESS)
		return !arg->call->ret && !arg->call->pending && is_call(arg, "execveat") ? trim_program : NULL;
	if (!(data->flags & ST_CAPTURE_OUTPUT) || data->arg >= arg->call_type->arg_count)
		return NULL;
	type = &arg->call_type->args[data->arg];
	if (type->kind == ST_KIND_WAIT_STATUS || type->root == ST_ROOT_RUSAGE)
		return trim_child;
	return type->kind == ST_KIND_BUFFER ? trim_buffer : data->kind == ST_CAPTURE_MSG_DATA ? trim_message : NULL;
}

void arg_keep_written(struct arg *arg, struct written *written)
{
	const struct systrace_call *call = arg->call;
	uint32_t count = 0, first = 0;

	while (first < call->data_count && !trimmer_for(arg, &call->data[first]))
		first++;
	if (first == call->data_count)
		return;
	for (uint32_t i = 0; i < call->data_count && count < ST_CAPTURES; i++) {
		struct systrace_data *data = &written->data[count];

		*data = call->data[i];
		count += !trimmer_for(arg, data) || trimmer_for(arg, data)(arg, data);
	}
	written->call = *call;
	written->call.data = written->data;
	written->call.data_count = count;
	arg->call = &written->call;
}
