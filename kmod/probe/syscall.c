// SPDX-License-Identifier: GPL-2.0
/*
 * The syscall probes. The general path serves every call: it finds the call's files, counts
 * it, and then takes its bytes (transfer.c), its details and its record (stream/call.c).
 *
 * The fast path is for a call without ST_STEP_GENERAL in its plan. It takes the same steps
 * through the same inline functions, and hands over to the general path wherever one would
 * need more than additions. A task in one watch, timed by the cycle counter, needs no stack
 * frame to reach it.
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
#include "model/defer.h"
#include "name/lookup.h"
#include "probe/aio.h"
#include "probe/plan.h"
#include "probe/probes.h"
#include "probe/storage.h"
#include "probe/syscall.h"
#include "probe/transfer.h"
#include "stream/call.h"
#include "stream/pack.h"

/* epoll_ctl is counted by its operation. 0 for any other call. */
static inline u32 operation_of(const struct st_call *call, const struct pt_regs *regs, bool compat)
{
	u32 op = st_arch_arg(regs, compat, 1);

	return call->io == ST_IO_EPOLL_CTL && op >= EPOLL_CTL_ADD && op <= EPOLL_CTL_MOD ? op : 0;
}

/* The calls whose arguments say what they are. */
static noinline struct st_call *enter_special(struct st_thread *thread, struct st_call *call,
					      const struct pt_regs *regs)
{
	u32 nr = st_call_nr(call), op = operation_of(call, regs, call->compat);
	const struct st_nr *inner;
	unsigned long args[6];

	if (op)
		return st_call_find(thread, nr, call->compat, op) ?:
		       st_call_create(thread, nr, call->compat, op);
	st_arch_args(regs, call->compat, args);
	switch (call->io) {
	case ST_IO_SOCKETCALL:
		inner = st_nr_inner(st_nr_of(nr, true), args, true);
		thread->uses[ST_USE_FD0] = inner->fd[0] ? st_row_of_fd(thread, args[0]) : NULL;
		break;
	case ST_IO_AIO_SUBMIT:
		st_aio_submit(thread, args, call->compat);
		break;
	case ST_IO_URING:
		thread->uses[ST_USE_ASYNC] = NULL;
		break;
	default:
		break;
	}
	return call;
}

static struct st_row *row_in(struct st_thread *thread, const struct pt_regs *regs, u8 word)
{
	return st_row_of_fd(thread, st_arch_reg(regs, (word - 1) * sizeof(long)));
}

static inline void note_for_record(struct st_thread *thread, const struct st_call *call, bool files)
{
	thread->stream->call.written_back = atomic_read(&st_pages_written_back);
	if (files && call->detail->rule)
		st_call_note_files(thread, call);
}

static noinline void enter_general(struct st_thread *thread, struct st_call *call,
				   const struct pt_regs *regs)
{
	if (unlikely(st_io_classes[call->io].at_entry)) {
		call = enter_special(thread, call, regs);
		if (!call)
			return;
	}
	/* Now, since the number may be another file's by the time that the call ends. */
	if (call->fd[0])
		thread->uses[ST_USE_FD0] = row_in(thread, regs, call->fd[0]);
	if (unlikely(call->fd[1]))
		thread->uses[ST_USE_FD1] = row_in(thread, regs, call->fd[1]);
	if (call->io == ST_IO_CLOSE)
		st_transfer_before_close(thread);
	else if (call->steps & ST_STEP_BYTES && st_storage_counts(thread, thread->uses[ST_USE_FD0]))
		st_storage_enter(thread);
	if (call->detail && call->detail->at_entry)
		st_call_begin(thread, call, regs);
	if (call->steps & ST_STEP_RECORD)
		note_for_record(thread, call, call->fd[0] && call->detail);
	thread->call_off_cpu = 0;
	thread->call_begin = st_now();
	thread->call = call;
}

/* Returns false if the file's row needs more than finding. */
static __always_inline bool find_file_fast(struct st_thread *thread, const struct st_call *call,
					   const struct pt_regs *regs)
{
	int fd = st_arch_arg(regs, false, 0);
	const struct file *file = st_file_of_fd(fd);
	struct st_row *row = st_row_find_open(thread, fd, file);

	if (!st_row_ready(row))
		return false;
	thread->uses[ST_USE_FD0] = row;
	if (call->steps & ST_STEP_RECORD)
		note_for_record(thread, call, unlikely(row->family == AF_NETLINK || st_file_deleted(file)));
	return true;
}

static noinline void enter_thread(struct st_thread *thread, const struct pt_regs *regs, u32 nr)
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

static noinline void enter_each(const struct pt_regs *regs, u32 nr)
{
	struct st_task *t = st_current();
	struct st_thread *thread;
	struct st_call *call;
	u64 now;

	if (!t)
		return;
	now = st_now();
	st_task_for_each_thread(thread, t) {
		call = thread->collect & ST_COLLECT_CALLS && !st_arch_call_compat(current) ?
		       st_call_find(thread, nr, false, 0) : NULL;
		if (!call) {
			enter_thread(thread, regs, nr);
		} else if (call->steps & ST_STEP_GENERAL ||
			   (call->steps & ST_STEP_BYTES && !find_file_fast(thread, call, regs))) {
			enter_general(thread, call, regs);
		} else {
			thread->call = call;
			thread->call_begin = now;
		}
	}
}

static noinline void enter_fast_with_file(struct st_thread *thread, struct st_call *call,
					  const struct pt_regs *regs)
{
	if (!find_file_fast(thread, call, regs)) {
		enter_general(thread, call, regs);
		return;
	}
	thread->call = call;
	thread->call_begin = st_now_by_cycles();
}

/* Whether this CPU is known to run a task that no watch has. If not, "*thread" may go fast. */
static inline bool unwatched(struct st_thread **thread)
{
	struct st_task *t;

	*thread = NULL;
	if (!st_running_valid())
		return false;
	t = __this_cpu_read(st_running.task);
	if (!t)
		return true;
	if (st_clock_by_cycles())
		*thread = st_dereference(t->sole_thread);
	return false;
}

static __always_inline void enter(struct pt_regs *regs, long nr)
{
	struct st_call *call = NULL;
	struct st_thread *thread;

	if (unwatched(&thread))
		return;
	if (likely(thread && !st_arch_call_compat(current)))
		call = st_call_find(thread, nr, false, 0);
	if (call && call->steps & ST_STEP_GENERAL && operation_of(call, regs, false))
		call = st_call_find(thread, nr, false, operation_of(call, regs, false));

	if (unlikely(!call)) {
		enter_each(regs, nr);
	} else if (!(call->steps & (ST_STEP_GENERAL | ST_STEP_BYTES))) {
		thread->call = call;
		thread->call_begin = st_now_by_cycles();
	} else if (call->steps & ST_STEP_GENERAL) {
		enter_general(thread, call, regs);
	} else {
		enter_fast_with_file(thread, call, regs);
	}
}

static noinline void enter_guarded(struct pt_regs *regs, long nr)
{
	st_probe_guard();
	enter(regs, nr);
}

void st_on_sys_enter(void *unused, struct pt_regs *regs, long nr)
{
	if (st_probe_preemptible())
		enter_guarded(regs, nr);
	else
		enter(regs, nr);
}

/* Counts the call that has ended, and returns how long it took. */
static inline u64 count(struct st_thread *thread, struct st_call *call, long ret, u64 now)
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

/* "regs" is NULL if the thread ended in the call. */
static noinline void finish_general(struct st_thread *thread, const struct pt_regs *regs, long ret,
				    const struct st_call *call, u64 ns)
{
	struct st_outcome outcome = { .flags = regs ? 0 : ST_CALL_NO_RETURN };

	if (unlikely(thread->follows_io) && call->steps & ST_STEP_BYTES &&
	    st_storage_counts(thread, thread->uses[ST_USE_FD0]))
		st_storage_leave(thread, call, regs, ret);
	if (call->io && regs)
		st_transfer_count(thread, call, regs, ret, ns, &outcome);
	if (!call->detail)
		return;
	if (unlikely(thread->call_off_cpu) && regs)
		st_transfer_count_metadata(thread, call, ret, ns, &outcome);
	outcome.off_cpu = st_call_add_detail(thread, call->detail, ret, ns);
	if (thread->events)
		st_call_end(thread, call, ret, ns, &outcome);
}

static void finish_in_other_bins(struct st_thread *thread, const struct pt_regs *regs, long ret,
				 const struct st_call *call, u64 ns);

/* The fast path. "op" and "detailed" are constants, so each copy has only its own steps. */
static __always_inline void finish_fast(struct st_thread *thread, const struct pt_regs *regs,
					long ret, const struct st_call *call, u64 ns, enum st_op op,
					bool detailed)
{
	struct st_row *row = op ? thread->uses[ST_USE_FD0] : NULL;
	struct st_ring *ring;

	/* A write can give a socket its port, and so a new name. Another call may have waited for a file. */
	if (unlikely(ret < 0 || (op && !row) || (op == ST_OP_WRITE && row->naming) ||
		     (op == ST_OP_READ && !st_transfer_read_all(call, regs)) ||
		     (!op && detailed && thread->call_off_cpu)))
		return finish_general(thread, regs, ret, call, ns);
	if (detailed && unlikely(!st_tally_holds(call->detail->last_bins, st_tally_bin(ns))))
		return finish_in_other_bins(thread, regs, ret, call, ns);
	if (detailed && likely(call->steps & ST_STEP_RECORD)) {
		ring = st_reserve_call_fast(thread, row);
		if (unlikely(!ring))
			return finish_general(thread, regs, ret, call, ns);
		st_write_call_fast(ring, thread, call, regs, ret, ns, op);
	}
	if (op)
		st_row_add_bytes(thread->uses[ST_USE_FD0], op, ret, thread->call_begin, ns);
	if (detailed)
		st_call_add_duration(thread, call->detail, st_tally_bin(ns), ns);
}

/* In functions of their own, so that calls with fewer steps save no registers for these. */
#define DETAILED(op)										\
static noinline void finish_detailed_##op(struct st_thread *thread, const struct pt_regs *regs,	\
					  long ret, const struct st_call *call, u64 ns)		\
{												\
	finish_fast(thread, regs, ret, call, ns, ST_OP_##op, true);				\
}

DETAILED(NONE)
DETAILED(READ)
DETAILED(WRITE)

static inline void finish(struct st_thread *thread, const struct pt_regs *regs, long ret,
			  const struct st_call *call, u64 ns)
{
	unsigned int steps = call->steps & ~ST_STEP_RECORD;

	if (likely(!steps))
		return;
	if (steps == (ST_STEP_DETAIL | ST_STEP_READ))
		finish_detailed_READ(thread, regs, ret, call, ns);
	else if (steps == ST_STEP_DETAIL)
		finish_detailed_NONE(thread, regs, ret, call, ns);
	else if (steps == (ST_STEP_DETAIL | ST_STEP_WRITE))
		finish_detailed_WRITE(thread, regs, ret, call, ns);
	else if (steps == ST_STEP_READ)
		finish_fast(thread, regs, ret, call, ns, ST_OP_READ, false);
	else if (steps == ST_STEP_WRITE)
		finish_fast(thread, regs, ret, call, ns, ST_OP_WRITE, false);
	else
		finish_general(thread, regs, ret, call, ns);
}

/* The duration is not near the last one. */
static noinline void finish_in_other_bins(struct st_thread *thread, const struct pt_regs *regs,
					  long ret, const struct st_call *call, u64 ns)
{
	call->detail->last_bins = st_tally_find(call->detail->counts, st_tally_bin(ns));
	if (call->detail->last_bins)
		finish(thread, regs, ret, call, ns);
	else
		finish_general(thread, regs, ret, call, ns);
}

/* The thread has been in this call for as long as it has been watched. */
static void date_back(struct st_thread *thread)
{
	unsigned int reason;

	thread->call_begin = thread->begin;
	for (reason = 0; reason < ST_REASONS; reason++) {
		u64 ns = reason == ST_REASON_ONCPU ? 0 : thread->reason_ns[reason];

		if (ns && thread->events & ST_EVENTS_CALLS)
			st_call_waits_add(&thread->stream->call.waits, !thread->call_off_cpu, reason, ns);
		thread->call_off_cpu += ns;
	}
}

/* Makes up the entry of a call that had none. */
static noinline void enter_late(struct st_thread *thread, const struct pt_regs *regs, long ret)
{
	bool unseen = thread->unseen_exit || (thread->newborn && !ret);
	bool earlier = !thread->call_begin && !thread->newborn;
	int nr = st_arch_call_nr(regs);

	if (thread->stream && thread->stream->jobs)
		st_stream_resume(st_current(), thread);
	if (!unseen && nr != -1) {
		enter_thread(thread, regs, nr);
		if (earlier && thread->call)
			date_back(thread);
	}
	thread->unseen_exit = false;
	thread->newborn = false;
}

static noinline void leave_without_entry(struct st_thread *thread, const struct pt_regs *regs, long ret)
{
	struct st_call *call;

	enter_late(thread, regs, ret);
	call = thread->call;
	if (call)
		finish_general(thread, regs, ret, call, count(thread, call, ret, st_now()));
}

static noinline void leave_each(const struct pt_regs *regs, long ret)
{
	struct st_task *t = st_current();
	struct st_thread *thread;
	struct st_call *call;
	u64 now;

	if (!t)
		return;
	now = st_now();
	st_task_for_each_thread(thread, t) {
		call = thread->call;
		if (unlikely(!(thread->collect & ST_COLLECT_CALLS)))
			thread->call = NULL;
		else if (likely(call))
			finish(thread, regs, ret, call, count(thread, call, ret, now));
		else
			leave_without_entry(thread, regs, ret);
	}
}

/* On PREEMPT_RT a probe can neither make a path nor allocate, so the task does that next. */
static void catch_up(struct st_task *t)
{
	if (t && (!llist_empty(&t->unnamed) || st_pool_low()) && !st_defer(t, ST_DEFER_BRIEF))
		st_defer_to_worker(t);
}

static __always_inline void leave(struct pt_regs *regs, long ret)
{
	struct st_thread *thread;
	struct st_call *call;

	if (unwatched(&thread))
		return;
	call = likely(thread) ? thread->call : NULL;
	if (likely(call))
		finish(thread, regs, ret, call, count(thread, call, ret, st_now_by_cycles()));
	else
		leave_each(regs, ret);
	if (!st_ctx_may_lock(ST_CTX_PROBE))
		catch_up(st_current());
}

static noinline void leave_guarded(struct pt_regs *regs, long ret)
{
	st_probe_guard();
	leave(regs, ret);
}

void st_on_sys_exit(void *unused, struct pt_regs *regs, long ret)
{
	if (st_probe_preemptible())
		leave_guarded(regs, ret);
	else
		leave(regs, ret);
}

/* The thread is exiting, so the call that it is in ends here. */
void st_call_abandon(struct st_thread *thread)
{
	struct st_call *call = thread->call;

	if (call && thread->collect)
		finish_general(thread, NULL, 0, call, count(thread, call, 0, st_now()));
}

/* A command's exec counts from the instant that the command does. */
void st_calls_disarm(struct st_thread *thread, u64 now)
{
	thread->call_begin = now;
	thread->call_off_cpu = 0;
}
