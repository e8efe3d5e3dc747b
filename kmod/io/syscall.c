// SPDX-License-Identifier: GPL-2.0
/*
 * The syscall probes: the hottest path there is. A call that touches no file costs
 * a search of the thread's own small table, two readings of the clock and a few
 * additions. Reads, writes and plain records have short ways too (enum
 * st_call_path), for a task that is in one watch. The general way can take over
 * from any of them, at the entry or the exit, and gives the same results.
 *
 * Entries and exits do not pair. A forked child and a call that seccomp refused
 * have only an exit, as has the call that a task was in when the watch began.
 *
 * Context:  the traced task, with preemption off.
 * Locking:  none. Only this task writes these counters.
 */
#include <linux/poll.h>

#include "base/clock.h"
#include "base/pool.h"
#include "io/aio.h"
#include "io/pages.h"
#include "io/syscall.h"
#include "io/transfer.h"
#include "probes.h"
#include "stream/call.h"
#include "stream/pack.h"
#include "watch/defer.h"

/* The calls whose arguments say what they are. */
static noinline struct st_call *enter_special(struct st_thread *thread, struct st_call *call,
					      const struct pt_regs *regs)
{
	u32 nr = st_call_nr(call), op = st_arch_arg(regs, call->compat, 1);
	const struct st_nr *inner;
	unsigned long args[6];

	st_arch_args(regs, call->compat, args);
	switch (call->io) {
	case ST_IO_EPOLL_CTL:
		if (op < EPOLL_CTL_ADD || op > EPOLL_CTL_MOD)
			break;
		return st_call_find(thread, nr, call->compat, op) ?:
		       st_call_create(thread, nr, call->compat, op);
	case ST_IO_SOCKETCALL:
		inner = st_nr_inner(st_nr_of(nr, true), args, true);
		thread->held[ST_HELD_FD0] = inner->fd[0] ? st_row_of_fd(thread, args[0]) : NULL;
		break;
	case ST_IO_AIO_SUBMIT:
		st_aio_submit(thread, args, call->compat);
		break;
	case ST_IO_URING:
		thread->held[ST_HELD_ASYNC] = NULL;
		break;
	}
	return call;
}

static __always_inline int fd_in(const struct pt_regs *regs, u8 word)
{
	return st_arch_reg(regs, word * sizeof(long));
}

static noinline void enter_general(struct st_thread *thread, struct st_call *call,
				   const struct pt_regs *regs)
{
	if (unlikely(call->io > ST_IO_PLAIN && call->io < ST_IO_READ)) {
		call = enter_special(thread, call, regs);
		if (!call)
			return;
	}
	/* Now, since the number may be another file's by the time that the call ends. */
	if (call->fd[0]) {
		thread->held[ST_HELD_FD0] = st_row_of_fd(thread, fd_in(regs, call->fd[0]));
		if (unlikely(call->fd[1]))
			thread->held[ST_HELD_FD1] = st_row_of_fd_slowly(thread,
									fd_in(regs, call->fd[1]));
	}
	if (thread->stream && call->detail)
		st_call_begin(thread, call, regs);
	thread->call_off_cpu = 0;
	thread->call_begin = st_now();
	thread->call = call;
}

static void enter_thread(struct st_thread *thread, const struct pt_regs *regs, u32 nr)
{
	bool compat = st_arch_call_compat(current);
	struct st_call *call;

	/* A command's first call is the exec that starts it. */
	if (!(thread->collect & ST_COLLECT_CALLS) &&
	    !(thread->watch->collect & ST_COLLECT_CALLS && st_thread_armed(thread) &&
	      st_nr_of(nr, compat)->io == ST_IO_EXEC))
		return;
	call = st_call_find(thread, nr, compat, 0) ?: st_call_create(thread, nr, compat, 0);
	if (call)
		enter_general(thread, call, regs);
}

static noinline void enter_each(struct st_task *t, const struct pt_regs *regs, u32 nr)
{
	struct st_thread *thread;

	st_task_for_each_thread(thread, t)
		enter_thread(thread, regs, nr);
}

/* A read or write of a file that already has its row and name. */
static __always_inline void enter_transfer(struct st_thread *thread, const struct pt_regs *regs,
					   struct st_call *call)
{
	struct st_row *row = st_row_find_fd(thread, st_arch_arg(regs, false, 0));

	if (unlikely(!row || row->naming)) {
		enter_general(thread, call, regs);
		return;
	}
	thread->held[ST_HELD_FD0] = row;
	thread->call = call;
	if (call->path & ST_PATH_STREAM)
		thread->stream->call.written_back = atomic_read(&st_pages_written_back);
	thread->call_begin = st_now_by_cycles();
}

void st_on_sys_enter(void *unused, struct pt_regs *regs, long nr)
{
	struct st_thread *thread;
	struct st_call *call;
	struct st_task *t;

	st_probe_guard();
	t = st_current();
	if (!t)
		return;
	thread = st_dereference(t->caller);
	if (unlikely(!thread || !st_clock_by_cycles() || st_arch_call_compat(current)))
		call = NULL;
	else
		call = st_call_find(thread, nr, false, 0);

	if (unlikely(!call)) {
		enter_each(t, regs, nr);
	} else if (!(call->path & ST_PATH_GENERAL)) {
		thread->call = call;
		thread->call_begin = st_now_by_cycles();
	} else if (call->path != ST_PATH_GENERAL) {
		enter_transfer(thread, regs, call);
	} else {
		enter_general(thread, call, regs);
	}
}

/* Counts the call that has ended, and returns how long it took. */
static __always_inline u64 count(struct st_thread *thread, struct st_call *call, long ret, u64 now)
{
	u64 ns = now - thread->call_begin;

	thread->call = NULL;
	if (unlikely(ns > call->max_ns)) {
		/* It ended on a CPU whose clock is a little behind. */
		if ((s64)ns < 0)
			ns = 0;
		else
			call->max_ns = ns;
	}
	if (unlikely(ns < call->min_ns))
		call->min_ns = ns;
	call->calls++;
	call->total_ns += ns;
	if (IS_ERR_VALUE(ret))
		call->errors++;
	return ns;
}

static noinline void leave_general(struct st_thread *thread, const struct pt_regs *regs, long ret,
				   const struct st_call *call, u64 ns)
{
	struct st_outcome outcome = { .flags = regs ? 0 : ST_CALL_NO_RETURN };

	if (call->io > ST_IO_PLAIN && regs)
		st_transfer_count(thread, call, regs, ret, ns, &outcome);
	if (!call->detail)
		return;
	outcome.off_cpu = st_call_count_detail(thread, call->detail, ret, ns);
	if (!thread->events)
		return;
	/* The short way in has not saved them. */
	if (call->path & ST_PATH_STREAM)
		st_call_begin_late(thread, call);
	st_call_end(thread, call, ret, ns, &outcome);
}

static __always_inline enum st_op op_of(const struct st_call *call)
{
	return call->path & ST_PATH_READ ? ST_OP_READ :
	       call->path & ST_PATH_WRITE ? ST_OP_WRITE : ST_OP_NONE;
}

/* Whether a read or write needs no more than additions. A write can give a socket its port. */
static __always_inline bool plain_row(const struct st_row *row, enum st_op op)
{
	return likely(row && (op == ST_OP_READ || !row->naming));
}

/* A plain record with numbers of any size. */
static noinline void leave_streamed(struct st_thread *thread, const struct pt_regs *regs, long ret,
				    const struct st_call *call, u64 ns)
{
	enum st_op op = op_of(call);
	struct st_row *row = op ? thread->held[ST_HELD_FD0] : NULL;

	if ((op && (ret < 0 || !plain_row(row, op))) ||
	    !st_put_plain_call(thread, call, regs, ret, ns, op, row, false)) {
		leave_general(thread, regs, ret, call, ns);
		return;
	}
	if (op)
		st_row_add_bytes(row, op, ret, thread->call_begin, ns);
	st_call_count_detail(thread, call->detail, ret, ns);
}

/* The same for a quick call that succeeded, in a copy for each op that calls nothing. */
static __always_inline void leave_small(struct st_thread *thread, const struct pt_regs *regs,
					long ret, const struct st_call *call, u64 ns, enum st_op op)
{
	struct st_row *row = op ? thread->held[ST_HELD_FD0] : NULL;
	struct st_call_detail *detail = call->detail;
	struct st_tally *bins = detail->last_bins;
	u32 bin = st_tally_bin(ns);

	if (unlikely(!st_tally_holds(bins, bin) || (op && !plain_row(row, op)) ||
		     !st_call_is_small(thread, call, regs, ret, ns, row, op) ||
		     !st_put_plain_call(thread, call, regs, ret, ns, op, row, true))) {
		leave_streamed(thread, regs, ret, call, ns);
		return;
	}
	bins->counts[bin - bins->base]++;
	if (op)
		st_row_add_bytes(row, op, ret, thread->call_begin, ns);
	st_arch_add_square(detail->squares, ns);
}

static noinline void leave_small_call(struct st_thread *thread, const struct pt_regs *regs,
				      long ret, const struct st_call *call, u64 ns)
{
	leave_small(thread, regs, ret, call, ns, ST_OP_NONE);
}

static noinline void leave_small_read(struct st_thread *thread, const struct pt_regs *regs,
				      long ret, const struct st_call *call, u64 ns)
{
	leave_small(thread, regs, ret, call, ns, ST_OP_READ);
}

static noinline void leave_small_write(struct st_thread *thread, const struct pt_regs *regs,
				       long ret, const struct st_call *call, u64 ns)
{
	leave_small(thread, regs, ret, call, ns, ST_OP_WRITE);
}

/* Makes up the entry of a call that had none. */
static noinline void enter_late(struct st_thread *thread, const struct pt_regs *regs, long ret)
{
	bool unseen = thread->unseen_exit || (thread->newborn && !ret);
	bool earlier = !thread->call_begin && !thread->newborn;
	int nr = st_arch_call_nr(regs);

	if (thread->stream && thread->stream->jobs)
		st_stream_resume(st_current(), thread);
	if (!unseen && nr >= 0) {
		enter_thread(thread, regs, nr);
		if (earlier && thread->call) {
			thread->call_begin = thread->begin;
			thread->call_off_cpu = thread->mark - thread->begin -
					       thread->reason_ns[ST_REASON_ONCPU];
		}
	}
	thread->unseen_exit = false;
	thread->newborn = false;
}

static noinline void leave_each(struct st_task *t, const struct pt_regs *regs, long ret)
{
	struct st_thread *thread;
	struct st_call *call;

	st_task_for_each_thread(thread, t) {
		if (!(thread->collect & ST_COLLECT_CALLS)) {
			thread->call = NULL;
			continue;
		}
		if (!thread->call)
			enter_late(thread, regs, ret);
		call = thread->call;
		if (call)
			leave_general(thread, regs, ret, call, count(thread, call, ret, st_now()));
	}
}

static __always_inline void leave(struct st_task *t, const struct pt_regs *regs, long ret)
{
	struct st_thread *thread = st_dereference(t->caller);
	struct st_call *call = likely(thread) ? thread->call : NULL;
	u64 ns;

	if (unlikely(!call || !st_clock_by_cycles())) {
		leave_each(t, regs, ret);
		return;
	}
	ns = count(thread, call, ret, st_now_by_cycles());
	if (likely(call->path == ST_PATH_COUNT))
		return;
	if (call->path == (ST_PATH_STREAM | ST_PATH_READ))
		leave_small_read(thread, regs, ret, call, ns);
	else if (call->path == (ST_PATH_STREAM | ST_PATH_WRITE))
		leave_small_write(thread, regs, ret, call, ns);
	else if (call->path == ST_PATH_STREAM)
		leave_small_call(thread, regs, ret, call, ns);
	else if (call->path == ST_PATH_GENERAL || ret < 0 ||
		 !plain_row(thread->held[ST_HELD_FD0], op_of(call)))
		leave_general(thread, regs, ret, call, ns);
	else
		st_row_add_bytes(thread->held[ST_HELD_FD0], op_of(call), ret, thread->call_begin,
				 ns);
}

void st_on_sys_exit(void *unused, struct pt_regs *regs, long ret)
{
	struct st_task *t;

	st_probe_guard();
	t = st_current();
	if (!t)
		return;
	leave(t, regs, ret);
	if (!st_ctx_may_lock(ST_CTX_PROBE) && (!llist_empty(&t->unnamed) || st_pool_low()) &&
	    !st_defer(t, ST_DEFER_BRIEF))
		st_defer_to_worker(t);
}

/* The thread is exiting, so the call that it is in ends here. */
void st_call_abandon(struct st_thread *thread)
{
	struct st_call *call = thread->call;

	if (call && thread->collect)
		leave_general(thread, NULL, 0, call, count(thread, call, 0, st_now()));
}

/* A command's exec counts from the instant that the command does. */
void st_calls_disarm(struct st_thread *thread, u64 now)
{
	thread->call_begin = now;
	thread->call_off_cpu = 0;
}
