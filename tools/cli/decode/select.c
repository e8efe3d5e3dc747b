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

void decode_ready_sets(const struct arg *arg)
{
	bool any = false;

	decode_long(arg);
	for (uint32_t i = 0; i < arg->call->data_count && arg->value; i++) {
		const struct systrace_data *set = &arg->call->data[i];

		if (set->kind != ST_CAPTURE_FDSET || set->flags & ST_CAPTURE_AT_ENTRY ||
		    set->arg >= ST_CALL_ARGS)
			continue;
		text_add(arg->out, any ? ", " : " (");
		text_add(arg->out, arg->call_type->args[set->arg].name);
		text_add(arg->out, ": ");
		put_fd_set(arg, set);
		any = true;
	}
	if (any)
		text_char(arg->out, ')');
}
