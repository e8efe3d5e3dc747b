// SPDX-License-Identifier: GPL-2.0
/*
 * At a thread's first call of each number, all that can be decided about such calls is
 * decided, from the table of syscalls and from the watch. Both paths through the syscall
 * probes follow that plan.
 */
#include "base/pool.h"
#include "probe/plan.h"
#include "stream/call.h"
#include "stream/capture.h"

#define MOST_ODD_CALLS 64

/* Returns a bit for each argument whose file the record is to name. */
static unsigned int plan_record(const struct st_thread *thread, struct st_call *call,
				const struct st_nr *nr)
{
	struct st_call_detail *detail = call->detail;
	const struct st_watch *watch = thread->watch;
	const struct st_filter *filter = watch->filter;
	const struct st_rule *rule = filter ? st_rule_of(watch, st_call_nr(call), call->compat) : NULL;
	struct st_capture_needs needs = rule ? st_captures_need(rule) : (struct st_capture_needs){};

	detail->nr = st_call_nr(call);
	detail->at_entry = watch->events & ST_EVENTS_MAPS && nr->flags & ST_NR_MAPS;
	if (!filter || !st_rule_streams(watch, rule))
		return 0;
	detail->filtered = filter->min_duration || watch->flags & (ST_WATCH_ONLY_FAILED | ST_WATCH_ONLY_IO);
	if (watch->flags & ST_WATCH_ONLY_IO && !st_io_classes[nr->io].on_files &&
	    nr->io != ST_IO_SOCKETCALL) {
		/* It has an op only if it waits, and then it takes the general path. */
		detail->streamed = nr->wait == ST_WAIT_METADATA;
		return 0;
	}

	detail->streamed = true;
	detail->rule = rule;
	detail->args = rule ? rule->args : 6;
	detail->data_room = needs.room;
	detail->at_entry |= needs.at_entry || nr->flags & ST_NR_NEW_REGS;
	detail->needs_task = needs.sleep || filter->stack_size || (filter->paths_size && needs.room);
	call->steps |= ST_STEP_RECORD;
	if (needs.room || filter->stack_size || filter->paths_size || filter->min_duration ||
	    watch->flags & ST_WATCH_ONLY_FAILED ||
	    (call->steps & ST_STEP_BYTES && detail->args < ST_TRANSFER_ARGS))
		call->steps |= ST_STEP_GENERAL;
	return rule && nr->io != ST_IO_SOCKETCALL ? rule->fd_args : 0;
}

static unsigned int steps_of(enum st_io_class io)
{
	switch (io) {
	case ST_IO_NONE:
		return 0;
	case ST_IO_READ:
	case ST_IO_RECV:
	case ST_IO_RECVMSG:
		return ST_STEP_READ;
	case ST_IO_WRITE:
		return ST_STEP_WRITE;
	default:
		return ST_STEP_GENERAL;
	}
}

static void plan(const struct st_thread *thread, struct st_call *call, const struct st_nr *nr)
{
	unsigned int fds = 0, named, i;

	/* Once epoll_ctl has been told apart by its operation, it is like any other call. */
	call->io = call->op ? ST_IO_NONE : nr->io;
	call->steps = steps_of(call->io);
	for (i = 0; i < 2 && nr->fd[i] && st_io_classes[nr->io].on_files; i++)
		fds |= BIT(nr->fd[i] - 1);
	if (call->detail) {
		named = thread->stream ? plan_record(thread, call, nr) : 0;
		fds = fds ?: named;
		call->steps |= ST_STEP_DETAIL | (call->detail->at_entry ? ST_STEP_GENERAL : 0);
	}
	if (thread->follows_io && call->steps & ST_STEP_BYTES)
		call->steps |= ST_STEP_GENERAL;
	if (call->compat || st_call_nr(call) >= ST_RULE_NR_MAX || thread->watch->flags & ST_WATCH_GENERAL ||
	    fds != (call->steps & ST_STEP_BYTES ? BIT(0) : 0))
		call->steps |= ST_STEP_GENERAL;
	for (i = 0; i < 2 && fds; i++, fds &= fds - 1)
		call->fd[i] = st_arch_arg_offset(call->compat, __ffs(fds)) / sizeof(long) + 1;
	if (call->detail)
		call->detail->files = (call->fd[0] || call->io == ST_IO_SOCKETCALL ? BIT(ST_USE_FD0) : 0) |
				      (call->fd[1] ? BIT(ST_USE_FD1) : 0);
}

struct st_call *st_call_create(struct st_thread *thread, u32 nr, bool compat, unsigned int op)
{
	struct st_call **bucket = &thread->calls[st_call_bucket(nr, compat, op)];
	bool detailed = thread->watch->collect & ST_COLLECT_DETAIL;
	struct st_call *call = NULL;

	BUILD_BUG_ON(sizeof(*call) > 64 || sizeof(*call->detail) > 64);
	if (nr < ST_RULE_NR_MAX || thread->odd_calls < MOST_ODD_CALLS)
		call = st_alloc(sizeof(*call), ST_CTX_PROBE);
	if (call && detailed)
		call->detail = st_alloc(sizeof(*call->detail), ST_CTX_PROBE);
	if (!call || (detailed && !call->detail)) {
		st_free(call, sizeof(*call), ST_CTX_PROBE);
		st_watch_lose_memory(thread->watch);
		thread->unseen_exit = true;
		return NULL;
	}
	thread->odd_calls += nr >= ST_RULE_NR_MAX;
	call->key = st_call_key(nr, compat, op);
	call->compat = compat;
	call->op = op;
	call->min_ns = U64_MAX;
	plan(thread, call, st_nr_of(nr, compat));
	call->next = *bucket;
	/* Readers walk the list without a lock. */
	smp_store_release(bucket, call);
	return call;
}
