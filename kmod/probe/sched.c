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
#include "model/neighbour.h"
#include "probe/idle.h"
#include "probe/lifecycle.h"
#include "probe/probes.h"
#include "probe/wait.h"
#include "stream/stall.h"

/* The last group that ran out of quota on this CPU, for the tasks queued behind it. */
struct throttle {
	const struct sched_entity *group;
	u64 at;
};

static DEFINE_PER_CPU(struct throttle, throttles);

/* Returns the time that was charged. */
static inline u64 charge(struct st_thread *thread, enum st_reason reason, bool idle, u64 now)
{
	u64 end = min3(now, READ_ONCE(thread->until), READ_ONCE(thread->watch->end));
	u64 mark = thread->mark;

	if (unlikely(end <= mark))
		return 0;
	raw_write_seqcount_begin(&thread->time_seq);
	thread->reason_ns[reason] += end - mark;
	if (idle)
		thread->idle_ns[st_reasons[reason].idle_slot - 1] += end - mark;
	thread->mark = end;
	raw_write_seqcount_end(&thread->time_seq);
	return end - mark;
}

static inline void announce(struct st_task *t, struct st_thread *thread, struct st_change change,
			    struct st_row *row, u64 now)
{
	if (unlikely(thread->events & ST_EVENTS_STATE))
		st_write_state(t, thread, change, row, now);
}

/* Ends a time off the CPU. */
static __always_inline void move_on(struct st_task *t, struct st_change change, bool on_row, u64 now)
{
	struct st_thread *thread;
	struct st_row *row;
	u64 ns;

	st_task_for_each_thread(thread, t) {
		ns = charge(thread, change.ended, change.idle, now);
		if (thread->call) {
			if (thread->events & ST_EVENTS_CALLS)
				st_call_waits_add(&thread->stream->call.waits, !thread->call_off_cpu, change.ended, ns);
			thread->call_off_cpu += ns;
		}
		row = on_row && thread->waiting ? thread->uses[ST_USE_WAIT] : NULL;
		if (row) {
			if (!st_row_add_wait(row, change.ended, change.idle, ns))
				st_watch_lose_memory(thread->watch);
			row->last = now;
		}
		if (unlikely(thread->events & ST_EVENTS_STATE)) {
			if (unlikely(ns >= thread->watch->stall_ns))
				st_stall_ended(thread, change, row, ns);
			st_write_state(t, thread, change, row, now);
		}
		thread->waiting = false;
	}
	t->since = now;
	/* After the charges, or a reader would put the whole wait down to the new state. */
	smp_store_release(&t->reason, change.reason);
}

static inline void leave_cpu(struct st_task *t, u8 reason, const struct st_wait *wait,
				      u64 now)
{
	struct st_thread *thread;
	struct st_row *row;

	st_task_for_each_thread(thread, t) {
		charge(thread, ST_REASON_ONCPU, false, now);
		row = wait && thread->collect ? st_wait_begin(thread, wait) : NULL;
		announce(t, thread, (struct st_change){ ST_REASON_ONCPU, reason }, row, now);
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
	t->idleness = wait.idleness;
	leave_cpu(t, wait.reason, wait.object || wait.reason == ST_REASON_OTHER ? &wait : NULL, now);
	if (unlikely(!llist_empty(&t->unnamed)))
		st_defer_to_worker(t);
}

/* For a wait on the file of a call's first argument. Returns false if that must be inspected. */
static inline bool classify_by_row(struct st_task *t, const struct st_nr *nr, const struct st_row *row,
				   int fd, u8 *reason)
{
	if (nr->wait == ST_WAIT_POLL && nr->io != ST_IO_URING) {
		*reason = ST_REASON_POLL;
		t->polled = ST_REASON_POLL;
		t->polled_alone = true;
		t->idleness = ST_IDLE_LOOP;
		return true;
	}
	if ((nr->wait != ST_WAIT_READ && nr->wait != ST_WAIT_WRITE) || !st_media[row->medium].stream)
		return false;
	*reason = st_media[row->medium].reason;
	t->idleness = nr->wait == ST_WAIT_READ ? st_idleness_of_read(t, row->medium, st_file_of_fd(fd)) :
						 ST_IDLE_NEVER;
	return true;
}

/*
 * The commonest waits: a task in one watch sleeps, with no other sign, in epoll or on a pipe,
 * terminal or socket, which has its row. The row knows the medium, so nothing is inspected.
 */
static inline bool block_on_row(struct st_task *t, unsigned int state, u64 now)
{
	const struct pt_regs *regs = task_pt_regs(t->task);
	const struct st_nr *nr = st_nr_of(st_arch_call_nr(regs), false);
	struct st_thread *thread = st_dereference(t->threads);
	int fd = st_arch_arg(regs, false, 0);
	struct st_row *row;
	u8 reason;

	if (nr->fd[0] != 1 || st_arch_call_compat(t->task) ||
	    st_wait_state_signs(t, state) != ST_SIGN_INTERRUPTIBLE || !llist_empty(&t->unnamed) ||
	    !thread || rcu_access_pointer(thread->next) || !thread->collect)
		return false;
	row = st_row_find_fd(thread, fd);
	if (!st_row_ready(row) || !classify_by_row(t, nr, row, fd, &reason))
		return false;
	charge(thread, ST_REASON_ONCPU, false, now);
	st_wait_use_row(thread, row);
	announce(t, thread, (struct st_change){ ST_REASON_ONCPU, reason }, row, now);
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

	for (group = t->task->se.parent; group; group = group->parent) {
		if (group != throttle->group)
			continue;
		if (st_reason_queued(t->reason))
			st_neighbours_charge(t, smp_processor_id(), throttle->at);
		move_on(t, (struct st_change){ t->reason, ST_REASON_THROTTLED }, false, throttle->at);
	}
#endif
}

void st_on_switch(void *unused, ST_SWITCH_ARGS)
{
	unsigned int prev_state = st_switch_state(prev);
	struct st_task *out = st_current();
	struct st_task *in = st_running_look_up(next);
	bool neighbours = READ_ONCE(st_neighbour_watches);
	const struct throttle *throttle;
	u64 now;

	if (!out && !in && !neighbours)
		return;
	now = st_now();
	if (neighbours)
		st_tenants_switch(prev, next, now);

	if (out) {
		/* A pending signal keeps a task runnable that meant to sleep. */
		if (preempt || !prev_state || prev_state & TASK_DEAD ||
		    st_task_state(prev) == TASK_RUNNING)
			give_way(out, !preempt && prev_state & TASK_DEAD, now);
		else if (!block_on_row(out, prev_state, now))
			block(out, prev_state, now);
	}
	if (in) {
		in->runtime = next->se.sum_exec_runtime;
		throttle = this_cpu_ptr(&throttles);
		if (unlikely(throttle->at > in->since) && in->since)
			split_at_throttle(in, throttle);
		if (neighbours && st_reason_queued(in->reason))
			st_neighbours_charge(in, smp_processor_id(), now);
		move_on(in, (struct st_change){ in->reason ?: ST_REASON_PREEMPTED, ST_REASON_ONCPU }, false, now);
	}
}

/* A task that is moved while it waits for a CPU has waited for the old one so far. */
void st_on_migrate(void *unused, struct task_struct *task, int to)
{
	struct st_task *t = st_task_find(task);

	if (t && st_reason_queued(t->reason))
		st_neighbours_charge(t, task_cpu(task), st_now());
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

/* Gives a poll to the file that ended it. Returns false if that cannot be told. */
static bool choose_ready_file(struct st_task *t)
{
	struct st_place place = { .fd = -1 };
	struct st_thread *thread;
	struct st_row *row;

	if (!t->ready || !st_place_of_file(t->ready, &place))
		return false;
	st_task_for_each_thread(thread, t) {
		row = thread->waiting ? thread->uses[ST_USE_WAIT] : NULL;
		if (!thread->collect || (row && st_file_id_equal(&row->key.file, &place.id)))
			continue;
		row = st_row_of_place(thread, &place, ST_CTX_LOCKED);
		if (row)
			st_wait_use_row(thread, row);
	}
	return true;
}

void st_on_wakeup(void *unused, struct task_struct *task)
{
	struct st_task *t = st_task_find(task);
	struct st_change change;
	bool on_row = true;

	if (!t || !st_reason_blocked(t->reason))
		return;
	change.ended = t->reason;
	change.idle = st_wait_was_idle(t);
	if (change.ended == ST_REASON_POLL) {
		change.ended = poll_outcome(t);
		change.idle |= change.ended == ST_REASON_CHILD;
		on_row = change.ended != ST_REASON_CHILD &&
			 (choose_ready_file(t) || t->polled_alone || change.ended == t->polled);
	} else if (unlikely(change.ended == ST_REASON_SIGNAL) && t->woken_by == ST_REASON_CHILD) {
		change.ended = ST_REASON_CHILD;
		change.idle = true;
	} else if (unlikely(t->on_futexes)) {
		choose_futex(t);
	}
	change.idle &= !!st_reasons[change.ended].idle_slot;
	change.reason = st_throttled_by(task) ? ST_REASON_THROTTLED : ST_REASON_RUNQUEUE;
	move_on(t, change, on_row, st_now());
}
