// SPDX-License-Identifier: GPL-2.0
/*
 * Holding a thread until its ring has room, and the bounds on that. They are kept here
 * because the reader may be stopped, stuck, or waiting for the very thread that is held.
 *
 * While anybody is held, a timer watches the reader. The threads sleep with no timeout of
 * their own, since each wake-up would add records to the full ring.
 *
 * Context:  task work; the timer's softirq.
 * Teardown: a held thread has a reference to the watch, and the last put stops the timer.
 */
#include <linux/freezer.h>
#include <linux/sched/signal.h>

#include "base/clock.h"
#include "base/compat.h"
#include "stream/hold.h"

#define CHECK_NS	(20 * NSEC_PER_MSEC)
#define PATIENCE	(HZ / 4)
/* For a reader that was asked to end, and is too stuck to take even that signal. */
#define UNHEEDED_NS	(500 * NSEC_PER_MSEC)

/* How long the reader may go without progress. */
static u64 allowance(const struct st_watch *watch)
{
	u64 ns = watch->holds.max_ns ?: U64_MAX;
	const struct task_struct *reader;
	const struct signal_struct *signal;

	rcu_read_lock();
	reader = pid_task(watch->opener, PIDTYPE_TGID);
	signal = reader ? reader->signal : NULL;
	/* Not after a plain exit: it may have left the device to a child. */
	if (signal && READ_ONCE(signal->flags) & SIGNAL_GROUP_EXIT &&
	    READ_ONCE(signal->group_exit_code) & 0x7f)
		ns = 0;
	else if (signal && READ_ONCE(signal->shared_pending.signal.sig[0]) & ~reader->blocked.sig[0] &
		 (sigmask(SIGHUP) | sigmask(SIGINT) | sigmask(SIGQUIT) | sigmask(SIGTERM)))
		ns = min_t(u64, ns, UNHEEDED_NS);
	rcu_read_unlock();
	return ns;
}

static void check_soon(struct st_holds *holds)
{
	u64 ns = min_not_zero(holds->max_ns, (u64)CHECK_NS);

	mod_timer(&holds->timer, jiffies + nsecs_to_jiffies(ns));
}

static void check(struct timer_list *timer)
{
	struct st_watch *watch = container_of(timer, struct st_watch, holds.timer);
	u64 now = st_now(), progress = st_rings_progress(watch);
	struct st_holds *holds = &watch->holds;

	if (!atomic_read(&holds->threads))
		return;
	if (progress != READ_ONCE(holds->progress)) {
		WRITE_ONCE(holds->progress, progress);
		WRITE_ONCE(holds->since, now);
	}
	if (holds->until_ns && now - READ_ONCE(watch->begin) >= holds->until_ns)
		WRITE_ONCE(holds->over, true);
	else if (now - min(now, READ_ONCE(holds->since)) >= allowance(watch))
		WRITE_ONCE(holds->stalled, true);
	if (!st_holds_allowed(watch))
		wake_up_all(&watch->writers);
	st_rings_retry_growth(watch);
	check_soon(holds);
}

static void begin(struct st_watch *watch, struct st_hold *hold)
{
	struct st_holds *holds = &watch->holds;

	hold->begun = true;
	hold->patience = PATIENCE;
	atomic64_inc(&holds->count);
	if (!atomic_read(&holds->threads)) {
		WRITE_ONCE(holds->since, st_now());
		WRITE_ONCE(holds->progress, st_rings_progress(watch));
	}
	if (atomic_inc_return(&holds->threads) == 1)
		check_soon(holds);
}

static bool may_go_on(const struct st_watch *watch, const struct st_ring *ring)
{
	return !st_holds_allowed(watch) || st_ring_has_room(ring);
}

/* A thread that a signal has killed has none pending any more. */
static bool has_signal(void)
{
	return task_sigpending(current) || (current->flags & PF_EXITING && current->exit_code & 0x7f);
}

static void sleep(struct st_watch *watch, struct st_hold *hold, const struct st_ring *ring)
{
	if (hold->signalled) {
		hold->patience = wait_event_idle_timeout(watch->writers, may_go_on(watch, ring),
							 hold->patience);
		hold->cut = hold->patience <= 1;
		return;
	}
	/* This only asks for task work to be run, and whoever called us will run all of it. */
	clear_notify_signal();
	if (!has_signal())
		wait_event_freezable(watch->writers, may_go_on(watch, ring));
	hold->signalled = has_signal();
}

bool st_hold_wait(struct st_watch *watch, struct st_hold *hold, const struct st_ring *ring)
{
	u64 from = st_now();

	if (hold->cut || (!hold->begun && !st_holds_allowed(watch)))
		return false;
	if (!hold->begun)
		begin(watch, hold);
	sleep(watch, hold, ring);
	hold->cut |= !st_holds_allowed(watch);
	atomic64_add(max_t(s64, st_now() - from, 0), &watch->holds.ns);
	return true;
}

void st_hold_end(struct st_watch *watch, const struct st_hold *hold)
{
	if (!hold->begun)
		return;
	if (st_hold_hurried(hold))
		atomic64_inc(&watch->holds.cut);
	if (atomic_dec_and_test(&watch->holds.threads) && READ_ONCE(watch->holds.over))
		wake_up_all(&watch->writers);
}

void st_holds_init(struct st_watch *watch)
{
	/* Or an idle CPU would pass it to a busy one, whose softirq thread may be starved. */
	timer_setup(&watch->holds.timer, check, TIMER_PINNED);
}

void st_holds_wake(struct st_watch *watch)
{
	struct st_holds *holds = &watch->holds;

	if (READ_ONCE(holds->stalled) && st_rings_progress(watch) != READ_ONCE(holds->progress))
		WRITE_ONCE(holds->stalled, false);
	if (wq_has_sleeper(&watch->writers))
		wake_up_all(&watch->writers);
}

void st_holds_stop(struct st_watch *watch)
{
	WRITE_ONCE(watch->holds.over, true);
	wake_up_all(&watch->writers);
}

unsigned int st_holds_drain(struct st_watch *watch)
{
	wait_event_idle_timeout(watch->writers, !atomic_read(&watch->holds.threads), HZ);
	return atomic_read(&watch->holds.threads);
}

void st_holds_destroy(struct st_watch *watch)
{
	timer_delete_sync(&watch->holds.timer);
}
