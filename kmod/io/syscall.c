// SPDX-License-Identifier: GPL-2.0
/*
 * The syscall probes: the hottest path there is. A call that touches no file costs
 * a search of the thread's own small table, two readings of the clock and a few
 * additions. Everything else is behind one test of call->io.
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
#include "io/syscall.h"
#include "io/transfer.h"
#include "probes.h"
#include "stream/call.h"
#include "watch/defer.h"

#define MOST_ODD_CALLS 64

static u8 register_word(bool compat, unsigned int arg)
{
	return arg ? st_arch_arg_offset(compat, arg - 1) / sizeof(long) : 0;
}

static void describe(struct st_thread *thread, struct st_call *call, const struct st_nr *nr)
{
	unsigned int fds = 0, i;

	call->io = nr->io;
	if (nr->io >= ST_IO_READ)
		for (i = 0; i < 2 && nr->fd[i]; i++)
			fds |= BIT(nr->fd[i] - 1);
	if (call->detail) {
		call->io = call->io ?: ST_IO_PLAIN;
		call->detail->nr = nr;
		fds = st_call_plan(thread, call, fds);
	}
	for (i = 0; i < 2; i++, fds &= fds - 1)
		call->fd[i] = register_word(call->compat, ffs(fds));
}

static noinline struct st_call *create_call(struct st_thread *thread, u32 nr, bool compat,
					    unsigned int op)
{
	u32 key = (nr ^ (compat ? ST_KEY_COMPAT : 0)) + (op << ST_KEY_OP_SHIFT);
	struct st_call **bucket = &thread->calls[nr % ST_CALL_BUCKETS];
	bool detailed = thread->watch->collect & ST_COLLECT_DETAIL;
	struct st_call *call = NULL;

	BUILD_BUG_ON(sizeof(*call) > 64 || sizeof(*call->detail) > 64);
	if (nr < ST_RULE_NR_MAX || thread->odd_calls < MOST_ODD_CALLS)
		call = st_alloc(sizeof(*call), ST_CTX_PROBE);
	if (call && detailed)
		call->detail = st_alloc(sizeof(*call->detail), ST_CTX_PROBE);
	if (!call || (detailed && !call->detail)) {
		st_free(call, sizeof(*call), ST_CTX_PROBE);
		st_watch_lose(thread->watch, ST_LOSS_MEMORY, 1);
		thread->unseen_exit = true;
		return NULL;
	}
	thread->odd_calls += nr >= ST_RULE_NR_MAX;
	call->key = key;
	call->compat = compat;
	call->op = op;
	call->min_ns = U64_MAX;
	describe(thread, call, st_nr_of(nr, compat));
	call->next = *bucket;
	/* Readers walk the list without a lock. */
	smp_store_release(bucket, call);
	return call;
}

static __always_inline struct st_call *find_call(struct st_thread *thread, u32 nr, bool compat,
						 unsigned int op)
{
	u32 key = (nr ^ (compat ? ST_KEY_COMPAT : 0)) + (op << ST_KEY_OP_SHIFT);
	struct st_call *call;

	for (call = thread->calls[nr % ST_CALL_BUCKETS]; call; call = call->next)
		if (likely(call->key == key))
			return call;
	return NULL;
}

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
		return find_call(thread, nr, call->compat, op) ?:
		       create_call(thread, nr, call->compat, op);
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

static noinline void enter_more(struct st_thread *thread, struct st_call *call,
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
	if (call->detail) {
		thread->call_off_cpu = 0;
		if (thread->stream)
			st_call_begin(thread, call, regs);
	}
	thread->call_begin = st_now();
	thread->call = call;
}

static noinline void enter_slowly(struct st_thread *thread, const struct pt_regs *regs, u32 nr)
{
	bool compat = st_arch_call_compat(current);
	struct st_call *call;

	/* A command's first call is the exec that starts it. */
	if (!(thread->collect & ST_COLLECT_CALLS) &&
	    !(thread->watch->collect & ST_COLLECT_CALLS && st_thread_armed(thread) &&
	      st_nr_of(nr, compat)->io == ST_IO_EXEC))
		return;
	call = find_call(thread, nr, compat, 0) ?: create_call(thread, nr, compat, 0);
	if (call)
		enter_more(thread, call, regs);
}

static __always_inline void enter(struct st_thread *thread, const struct pt_regs *regs, u32 nr)
{
	struct st_call *call = NULL;

	if (likely(thread->collect & ST_COLLECT_CALLS && !st_arch_call_compat(current)))
		call = find_call(thread, nr, false, 0);
	if (unlikely(!call)) {
		enter_slowly(thread, regs, nr);
	} else if (call->io) {
		enter_more(thread, call, regs);
	} else {
		thread->call = call;
		thread->call_begin = st_now();
	}
}

static noinline void enter_each(struct st_thread *thread, const struct pt_regs *regs, u32 nr)
{
	for (; thread; thread = st_dereference(thread->next))
		enter(thread, regs, nr);
}

void st_on_sys_enter(void *unused, struct pt_regs *regs, long nr)
{
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	t = st_current();
	if (!t)
		return;
	thread = st_dereference(t->threads);
	if (likely(thread && !rcu_access_pointer(thread->next)))
		enter(thread, regs, nr);
	else
		enter_each(thread, regs, nr);
}

static noinline void count_in_new_block(struct st_thread *thread, struct st_call_detail *detail,
					u32 bin)
{
	detail->last_bins = st_tally_block(&detail->counts, bin, ST_CTX_PROBE);
	if (detail->last_bins)
		detail->last_bins->counts[bin % ST_TALLY_KEYS]++;
	else
		st_watch_lose(thread->watch, ST_LOSS_MEMORY, 1);
}

static __always_inline void count_detail(struct st_thread *thread, struct st_call_detail *detail,
					 long ret, u64 ns)
{
	struct st_tally *bins = detail->last_bins;
	u32 bin = st_tally_bin(ns);

	detail->squares += (unsigned __int128)ns * ns;
	if (likely(bins && bin - bins->base < ST_TALLY_KEYS))
		bins->counts[bin - bins->base]++;
	else
		count_in_new_block(thread, detail, bin);
	if (unlikely(thread->call_off_cpu))
		detail->off_cpu_ns += min(thread->call_off_cpu, ns);
	if (IS_ERR_VALUE(ret) && !st_tally_add(&detail->counts, -ret, 1, ST_CTX_PROBE))
		st_watch_lose(thread->watch, ST_LOSS_MEMORY, 1);
}

static noinline void leave_more(struct st_thread *thread, struct st_call *call,
				const struct pt_regs *regs, long ret, u64 ns, u8 flags)
{
	struct st_outcome outcome = { .flags = flags };

	if (call->io > ST_IO_PLAIN && !flags)
		st_transfer_count(thread, call, regs, ret, ns, &outcome);
	if (!call->detail)
		return;
	count_detail(thread, call->detail, ret, ns);
	if (thread->events)
		st_call_end(thread, call, ret, ns, &outcome);
}

static __always_inline void leave(struct st_thread *thread, struct st_call *call,
				  const struct pt_regs *regs, long ret, u8 flags)
{
	u64 now = st_now(), ns = now - thread->call_begin;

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
	if (call->io)
		leave_more(thread, call, regs, ret, ns, flags);
}

/* Makes up the entry of a call that had none. */
static noinline void enter_late(struct st_thread *thread, const struct pt_regs *regs, long ret)
{
	bool unseen = thread->unseen_exit || (thread->newborn && !ret);
	bool earlier = !thread->call_begin && !thread->newborn;
	int nr = st_arch_call_nr(regs);

	if (!unseen && nr >= 0) {
		enter_slowly(thread, regs, nr);
		if (earlier && thread->call) {
			thread->call_begin = thread->begin;
			thread->call_off_cpu = thread->mark - thread->begin -
					       thread->reason_ns[ST_REASON_ONCPU];
		}
	}
	thread->unseen_exit = false;
	thread->newborn = false;
}

static noinline void leave_each(struct st_thread *thread, const struct pt_regs *regs, long ret)
{
	for (; thread; thread = st_dereference(thread->next)) {
		if (!(thread->collect & ST_COLLECT_CALLS)) {
			thread->call = NULL;
			continue;
		}
		if (!thread->call)
			enter_late(thread, regs, ret);
		if (thread->call)
			leave(thread, thread->call, regs, ret, 0);
	}
}

void st_on_sys_exit(void *unused, struct pt_regs *regs, long ret)
{
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	t = st_current();
	if (!t)
		return;
	thread = st_dereference(t->threads);
	if (likely(thread && !rcu_access_pointer(thread->next) && thread->call && thread->collect))
		leave(thread, thread->call, regs, ret, 0);
	else
		leave_each(thread, regs, ret);

	if (!st_ctx_may_lock(ST_CTX_PROBE) && (!llist_empty(&t->unnamed) || st_pool_low()))
		st_defer(t, ST_DEFER_BRIEF);
}

/* The thread is exiting, so the call that it is in ends here. */
void st_call_abandon(struct st_thread *thread)
{
	if (thread->call && thread->collect)
		leave(thread, thread->call, NULL, 0, ST_CALL_NO_RETURN);
}

/* A command's exec counts from the instant that the command does. */
void st_calls_disarm(struct st_thread *thread, u64 now)
{
	thread->call_begin = now;
	thread->call_off_cpu = 0;
}

void st_calls_free(struct st_thread *thread)
{
	struct st_call *call, *next;
	unsigned int i;

	for (i = 0; i < ST_CALL_BUCKETS; i++) {
		for (call = thread->calls[i]; call; call = next) {
			next = call->next;
			if (call->detail)
				st_tally_free(call->detail->counts);
			st_free(call->detail, sizeof(*call->detail), ST_CTX_SLEEP);
			st_free(call, sizeof(*call), ST_CTX_SLEEP);
		}
	}
}
