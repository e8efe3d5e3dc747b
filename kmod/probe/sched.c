// SPDX-License-Identifier: GPL-2.0
/*
 * Per-thread time accounting. A task is running, runnable or blocked; at each
 * change the time since the last goes to exactly one reason, so the reasons always
 * sum to the lifetime.
 *
 * Context:  under a run queue's lock with interrupts off, so nothing here sleeps,
 *           allocates or wakes a task.
 * Locking:  none of its own. The scheduler keeps one task's switches and wake-ups
 *           apart, and readers retry on the thread's time_seq.
 */
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "base/clock.h"
#include "model/defer.h"
#include "probe/lifecycle.h"
#include "probe/probes.h"
#include "probe/wait.h"
#include "stream/process.h"

/* The last group that ran out of quota on this CPU, for the tasks queued behind it. */
struct throttle {
	const struct sched_entity *group;
	u64 at;
};

static DEFINE_PER_CPU(struct throttle, throttles);

/* Returns the time that was charged. */
static inline u64 charge(struct st_thread *thread, enum st_reason reason, u64 now)
{
	u64 end = min3(now, READ_ONCE(thread->until), READ_ONCE(thread->watch->end));
	u64 mark = thread->mark;

	if (unlikely(end <= mark))
		return 0;
	raw_write_seqcount_begin(&thread->time_seq);
	thread->reason_ns[reason] += end - mark;
	thread->mark = end;
	raw_write_seqcount_end(&thread->time_seq);
	return end - mark;
}

static inline void announce(struct st_task *t, struct st_thread *thread, u8 ended,
				     u8 reason, struct st_row *row, u64 now)
{
	if (unlikely(thread->events & ST_EVENTS_STATE))
		st_write_state(t, thread, ended, reason, row, now);
}

/* Ends a time off the CPU, which counts as "ended". */
static inline void move_on(struct st_task *t, u8 ended, u8 reason, bool on_row, u64 now)
{
	struct st_thread *thread;
	struct st_row *row;
	u64 ns;

	st_task_for_each_thread(thread, t) {
		ns = charge(thread, ended, now);
		if (thread->call)
			thread->call_off_cpu += ns;
		row = on_row && thread->waiting ? thread->uses[ST_USE_WAIT] : NULL;
		if (row) {
			if (!st_row_add_wait(row, ended, ns))
				st_watch_lose_memory(thread->watch);
			row->last = now;
		}
		announce(t, thread, ended, reason, row, now);
		thread->waiting = false;
	}
	t->since = now;
	/* After the charges, or a reader would put the whole wait down to the new state. */
	smp_store_release(&t->reason, reason);
}

static inline void leave_cpu(struct st_task *t, u8 reason, const struct st_wait *wait,
				      u64 now)
{
	struct st_thread *thread;
	struct st_row *row;

	st_task_for_each_thread(thread, t) {
		charge(thread, ST_REASON_ONCPU, now);
		row = wait && thread->collect ? st_wait_begin(thread, wait) : NULL;
		announce(t, thread, ST_REASON_ONCPU, reason, row, now);
	}
	t->since = now;
	if (reason != ST_REASON_ENDED) {
		/* As in move_on(). */
		smp_store_release(&t->reason, reason);
	}
}

static noinline void block(struct st_task *t, unsigned int state, u64 now)
{
	struct st_wait wait;

	wait.frame = __builtin_frame_address(0);
	st_wait_inspect(t, state, task_pt_regs(current), &wait);
	leave_cpu(t, wait.reason, wait.object || wait.reason == ST_REASON_OTHER ? &wait : NULL, now);
	if (unlikely(!llist_empty(&t->unnamed)))
		st_defer_to_worker(t);
}

/*
 * The commonest wait: a task in one watch sleeps in a read or write, with no other sign, on a
 * pipe, terminal or socket that has its row. The row knows the medium, so nothing is inspected.
 */
static inline bool block_on_stream(struct st_task *t, unsigned int state, u64 now)
{
	const struct pt_regs *regs = task_pt_regs(t->task);
	unsigned int wait = st_nr_of(st_arch_call_nr(regs), false)->wait;
	struct st_thread *thread = st_dereference(t->threads);
	struct st_row *row;
	u8 reason;

	if ((wait != ST_WAIT_READ && wait != ST_WAIT_WRITE) || st_arch_call_compat(t->task) ||
	    st_wait_state_signs(t, state) != ST_SIGN_INTERRUPTIBLE || !llist_empty(&t->unnamed) ||
	    !thread || rcu_access_pointer(thread->next) || !thread->collect)
		return false;
	row = st_row_find_fd(thread, st_arch_arg(regs, false, 0));
	if (!st_row_ready(row) || !st_media[row->medium].stream)
		return false;
	reason = st_media[row->medium].reason;
	charge(thread, ST_REASON_ONCPU, now);
	st_wait_use_row(thread, row);
	announce(t, thread, ST_REASON_ONCPU, reason, row, now);
	t->since = now;
	/* As in move_on(). */
	smp_store_release(&t->reason, reason);
	return true;
}

static noinline void give_way(struct st_task *t, bool dead, u64 now)
{
	const struct sched_entity *group;

	if (dead) {
		leave_cpu(t, ST_REASON_ENDED, NULL, now);
		st_task_died(t, now);
		return;
	}
	group = st_throttled_by(t->task);
	if (group)
		*this_cpu_ptr(&throttles) = (struct throttle){ group, now };
	leave_cpu(t, group ? ST_REASON_THROTTLED : ST_REASON_PREEMPTED, NULL, now);
}

/* A task that was queued when its group was throttled has been throttled since. */
static noinline void split_at_throttle(struct st_task *t, const struct throttle *throttle)
{
#ifdef CONFIG_CFS_BANDWIDTH
	const struct sched_entity *group;

	for (group = t->task->se.parent; group; group = group->parent)
		if (group == throttle->group)
			move_on(t, t->reason, ST_REASON_THROTTLED, false, throttle->at);
#endif
}

void st_on_switch(void *unused, bool preempt, struct task_struct *prev, struct task_struct *next,
		  unsigned int prev_state)
{
	struct st_task *out = st_current();
	struct st_task *in = st_running_look_up(next);
	const struct throttle *throttle;
	u64 now;

	if (!out && !in)
		return;
	now = st_now();

	if (out) {
		/* A pending signal keeps a task runnable that meant to sleep. */
		if (preempt || !prev_state || prev_state & TASK_DEAD ||
		    READ_ONCE(prev->__state) == TASK_RUNNING)
			give_way(out, !preempt && prev_state & TASK_DEAD, now);
		else if (!block_on_stream(out, prev_state, now))
			block(out, prev_state, now);
	}
	if (in) {
		in->runtime = next->se.sum_exec_runtime;
		throttle = this_cpu_ptr(&throttles);
		if (unlikely(throttle->at > in->since) && in->since)
			split_at_throttle(in, throttle);
		move_on(in, in->reason ?: ST_REASON_PREEMPTED, ST_REASON_ONCPU, false, now);
	}
}

/*
 * A poll counts as what ended it. A hang-up or a terminal's input comes from no
 * call that shows this, but if only one file was polled, it was that one.
 */
static u8 poll_outcome(const struct st_task *t)
{
	/* Whatever else the packet was, it was for this socket. */
	if (t->polled_alone && st_reason_net(t->polled) && st_reason_net(t->woken_by))
		return t->polled;
	if (t->woken_by && t->woken_by != ST_REASON_POLL)
		return t->woken_by;
	if (t->polled_alone && t->polled && t->waker != ST_WAKER_INTERRUPT &&
	    !task_sigpending(t->task))
		return t->polled;
	return ST_REASON_POLL;
}

static noinline void choose_futex(struct st_task *t)
{
	struct st_thread *thread;
	struct st_row *row;

	t->on_futexes = false;
	st_task_for_each_thread(thread, t) {
		row = t->futex && thread->collect ? st_row_of_id(thread, ST_ROW_FUTEX, t->futex) : NULL;
		if (row)
			st_wait_use_row(thread, row);
	}
}

void st_on_wakeup(void *unused, struct task_struct *task)
{
	struct st_task *t = st_task_find(task);
	bool on_row = true;
	u8 ended;

	if (!t || !st_reason_blocked(t->reason))
		return;
	ended = t->reason;
	if (unlikely(ended == ST_REASON_POLL)) {
		ended = poll_outcome(t);
		on_row = ended != ST_REASON_CHILD && (t->polled_alone || ended == t->polled);
	} else if (unlikely(ended == ST_REASON_SIGNAL) && t->woken_by == ST_REASON_CHILD) {
		ended = ST_REASON_CHILD;
	} else if (unlikely(t->on_futexes)) {
		choose_futex(t);
	}
	move_on(t, ended, st_throttled_by(task) ? ST_REASON_THROTTLED : ST_REASON_RUNQUEUE,
		on_row, st_now());
}
