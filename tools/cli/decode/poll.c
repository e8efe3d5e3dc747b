// SPDX-License-Identifier: GPL-2.0
/* poll, select and epoll. */
#include <linux/eventpoll.h>

#include "arg.h"

#define POLLFD_SIZE 8

void decode_pollfds(const struct arg *arg)
{
	const struct systrace_data *fds = arg_memory(arg, 0);
	const struct systrace_call *call = arg->call;
	bool answered = !call->pending && !call->no_return && call->ret > 0;

	if (!fds)
		return;
	text_char(arg->out, '[');
	for (size_t at = 0; at + POLLFD_SIZE <= fds->length; at += POLLFD_SIZE) {
		put_int(arg->out, at ? ", {fd: " : "{fd: ", data_int(fds, at, 4));
		put_named(arg->out, ", events: ", ST_SET_POLL, data_uint(fds, at + 4, 2));
		if (answered && data_uint(fds, at + 6, 2))
			put_named(arg->out, ", revents: ", ST_SET_POLL, data_uint(fds, at + 6, 2));
		text_char(arg->out, '}');
	}
	text_add(arg->out, fds->cut ? ", ...]" : "]");
}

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

/* It is packed on x86 alone. */
static size_t epoll_event_size(const struct arg *arg)
{
	return arg->abi == ST_CALLS_ARM64 ? 16 : 12;
}

static void put_epoll_event(const struct arg *arg, const struct systrace_data *data, size_t at)
{
	put_named(arg->out, "{events: ", ST_SET_EPOLL, data_uint(data, at, 4));
	put_hex(arg->out, ", data: ", data_uint(data, at + epoll_event_size(arg) - 8, 8));
	text_char(arg->out, '}');
}

void decode_epoll_event(const struct arg *arg)
{
	const struct systrace_data *event;

	if ((uint32_t)arg_sibling(arg) == EPOLL_CTL_DEL)
		return;
	event = arg_memory(arg, epoll_event_size(arg));
	if (event)
		put_epoll_event(arg, event, 0);
}

void decode_epoll_events(const struct arg *arg)
{
	const struct systrace_data *events = arg_memory(arg, 0);
	size_t size = epoll_event_size(arg);

	if (!events)
		return;
	text_char(arg->out, '[');
	for (size_t at = 0; at + size <= events->length; at += size) {
		if (at)
			text_add(arg->out, ", ");
		put_epoll_event(arg, events, at);
	}
	text_add(arg->out, events->cut ? ", ...]" : "]");
}
