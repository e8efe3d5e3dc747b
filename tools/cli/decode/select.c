// SPDX-License-Identifier: GPL-2.0
/* The sets of select. */
#include "arg.h"

/* select's first argument says how many bits count. */
static void put_fd_set(const struct arg *arg, const struct systrace_data *set)
{
	size_t count = (uint32_t)arg_at(arg, 0), copied = 8UL * set->length;

	put_bits(arg->out, set->bytes, count < copied ? count : copied, 0, NULL);
	if (set->cut)
		text_add(arg->out, "...");
}

void decode_fd_set(const struct arg *arg)
{
	const struct systrace_data *set = arg_copy(arg, ST_CAPTURE_FDSET);

	if (set && set->flags & ST_CAPTURE_AT_ENTRY)
		put_fd_set(arg, set);
	else
		decode_ptr(arg);
}

/* What an argument held when the call ended. An older recording has a copy for each, or only for the first two. */
static bool find_ready(const struct arg *arg, unsigned int index, struct systrace_data *ready)
{
	for (const struct systrace_data *data = arg->call->data; data < arg->call->data + arg->call->data_count; data++) {
		*ready = *data;
		if (data->kind == ST_CAPTURE_FDSET && data->arg == index && !(data->flags & ST_CAPTURE_AT_ENTRY))
			return true;
		if (data->kind == ST_CAPTURE_FDSETS && index - data->arg < ST_FDSETS) {
			ready->length /= ST_FDSETS;
			ready->bytes += (size_t)ready->length * (index - data->arg);
			return arg_at(arg, index);
		}
	}
	return false;
}

void decode_ready_sets(const struct arg *arg)
{
	struct systrace_data ready;
	bool any = false;

	decode_long(arg);
	for (unsigned int i = 0; i < arg->call_type->arg_count && arg->value; i++) {
		if (!find_ready(arg, i, &ready))
			continue;
		text_add(arg->out, any ? ", " : " (");
		text_add(arg->out, arg->call_type->args[i].name);
		text_add(arg->out, ": ");
		put_fd_set(arg, &ready);
		any = true;
	}
	if (any)
		text_char(arg->out, ')');
}
