// SPDX-License-Identifier: GPL-2.0
/*
 * A watch's life: created, started, stopped, freed.
 *
 * Locking:  st_watches_lock, then a watch's mutex.
 * Teardown: stopping unlinks every thread from its task and waits for the probes
 *           that could still see one. From then on only holders of a reference
 *           touch the watch, and the last of them has it freed. A worker does both,
 *           so that whoever waits for them can be killed.
 */
#include <linux/cgroup.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "base/clock.h"
#include "base/grace.h"
#include "control/reap.h"
#include "control/release.h"
#include "control/scope.h"
#include "control/watch.h"
#include "model/defer.h"
#include "model/extent.h"
#include "model/neighbour.h"
#include "model/series.h"
#include "model/thread.h"
#include "probe/hooks.h"
#include "stream/hold.h"
#include "stream/stream.h"

static void wake_readers(struct work_struct *work)
{
	wake_up_all(&container_of(work, struct st_watch, wake_readers.work)->readers);
}

/* Spares the reader the worker's delay, where irq_work runs in an interrupt and may wake it. */
static void wake_readers_at_once(struct irq_work *irq)
{
	wake_readers(&container_of(irq, struct st_kick, irq)->work);
}

struct st_watch *st_watch_create(enum st_scope scope, u32 collect, u32 flags)
{
	struct st_watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL);

	if (!watch)
		return NULL;
	watch->end = U64_MAX;
	watch->stall_ns = U64_MAX;
	watch->scope = scope;
	watch->collect = collect | ST_COLLECT_TIME;
	watch->flags = flags;
	watch->ns = get_pid_ns(&init_pid_ns);
	refcount_set(&watch->refs, 1);
	init_waitqueue_head(&watch->readers);
	init_waitqueue_head(&watch->writers);
	st_kick_init(&watch->wake_readers, wake_readers);
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		init_irq_work(&watch->wake_readers.irq, wake_readers_at_once);
	init_completion(&watch->closed);
	st_holds_init(watch);
	mutex_init(&watch->lock);
	INIT_LIST_HEAD(&watch->groups);
	INIT_LIST_HEAD(&watch->ended);
	INIT_LIST_HEAD(&watch->passes);

	watch->cpu = alloc_percpu(struct st_watch_cpu);
	if (!watch->cpu || st_gauge_init(&watch->threads) || st_gauge_init(&watch->rows) ||
	    st_gauge_init(&watch->note_bytes)) {
		st_watch_put(watch);
		return NULL;
	}
	return watch;
}

static unsigned int hook_groups(const struct st_watch *watch)
{
	return ST_HOOKS_TIME |
	       (watch->scope == ST_SCOPE_CGROUP ? ST_HOOKS_CGROUP : 0) |
	       (watch->collect & ST_COLLECT_CALLS ? ST_HOOKS_CALLS : 0) |
	       (watch->collect & ST_COLLECT_PAGES ? ST_HOOKS_PAGES : 0) |
	       (watch->collect & ST_COLLECT_OWN_RSS ? ST_HOOKS_RSS : 0) |
	       (watch->collect & ST_COLLECT_NEIGHBOURS ? ST_HOOKS_NEIGHBOURS : 0) |
	       (watch->events & ST_EVENTS_SIGNALS ? ST_HOOKS_SIGNALS : 0);
}

static void count_neighbour_watch(const struct st_watch *watch, int change)
{
	lockdep_assert_held(&st_watches_lock);
	if (watch->collect & ST_COLLECT_NEIGHBOURS)
		WRITE_ONCE(st_neighbour_watches, st_neighbour_watches + change);
}

/* Returns whether any thread was still linked to its task. */
static bool detach_threads(struct st_watch *watch)
{
	struct st_thread *thread;
	struct st_group *group;
	bool any = false;

	st_watch_collect(watch);
	list_for_each_entry(group, &watch->groups, link.list) {
		st_group_for_each_thread(thread, group) {
			st_neighbours_settle(thread);
			if (!st_thread_detach(thread))
				continue;
			any = true;
			st_stream_abandon(thread);
		}
		cond_resched();
	}
	return any;
}

static void stop(struct work_struct *work)
{
	struct st_watch *watch = container_of(work, struct st_watch, teardown);

	mutex_lock(&st_watches_lock);
	WRITE_ONCE(watch->end, st_now());
	list_del_rcu(&watch->link);
	mutex_unlock(&st_watches_lock);

	mutex_lock(&watch->lock);
	detach_threads(watch);
	st_holds_stop(watch);
	st_watch_lose(watch, ST_LOSS_CALL_EVENTS, st_holds_drain(watch));
	WRITE_ONCE(watch->sealed, true);
	/* A fork that was under way can add a thread until the first grace period is over. */
	do
		st_tasks_release(true);
	while (detach_threads(watch));
	st_extents_settle(watch);
	st_notes_sweep(watch, U64_MAX);
	mutex_unlock(&watch->lock);
	st_rings_close(watch);
	st_defer_flush();

	mutex_lock(&st_watches_lock);
	st_hooks_put(hook_groups(watch));
	count_neighbour_watch(watch, -1);
	mutex_unlock(&st_watches_lock);
	/* A tool that loaded the module is about to unload it. */
	st_grace_guard_unloading();
	complete_all(&watch->closed);
	wake_up_all(&watch->readers);
	st_watch_put(watch);
}

/* After a failure the watch is of no more use than to be put. */
int st_watch_start(struct st_watch *watch, const pid_t *pids, unsigned int pid_count)
{
	int err;

	if (mutex_lock_killable(&st_watches_lock))
		return -EINTR;
	err = st_hooks_get(hook_groups(watch));
	if (err) {
		mutex_unlock(&st_watches_lock);
		return err;
	}
	count_neighbour_watch(watch, 1);
	watch->begin_realtime = ktime_get_real_ns();
	watch->begin_monotonic = ktime_get_ns();
	watch->clocks_taken = st_now();
	if (watch->scope != ST_SCOPE_COMMAND)
		watch->begin = watch->clocks_taken;
	list_add_tail_rcu(&watch->link, &st_watches);

	err = st_scope_fill(watch, pids, pid_count);
	st_reap_start();
	mutex_unlock(&st_watches_lock);
	if (err)
		st_watch_stop(watch);
	return err;
}

/* For a watch that started. It can be called again. If the wait is cut short, it still stops. */
int st_watch_stop(struct st_watch *watch)
{
	/* An exiting task cannot be killed again. */
	long most = current->flags & PF_EXITING ? 2 * HZ : MAX_SCHEDULE_TIMEOUT;

	if (!xchg(&watch->stopping, true)) {
		INIT_WORK(&watch->teardown, stop);
		queue_work(st_workqueue, &st_watch_get(watch)->teardown);
	}
	return wait_for_completion_killable_timeout(&watch->closed, most) > 0 ? 0 : -EINTR;
}

static void free_groups(struct st_watch *watch)
{
	struct st_group *group, *next;

	list_for_each_entry(group, &watch->groups, link.list) {
		st_group_unhash(group);
		cond_resched();
	}
	if (!list_empty(&watch->groups))
		st_synchronize_rcu();
	list_for_each_entry_safe(group, next, &watch->groups, link.list) {
		st_group_free(group);
		cond_resched();
	}
}

static void free_watch(struct work_struct *work)
{
	struct st_watch *watch = container_of(work, struct st_watch, release);

	st_holds_destroy(watch);
	st_kick_flush(&watch->wake_readers);
	free_groups(watch);
	st_series_free(watch->series);
	st_neighbours_free(watch);
	st_rings_free(watch);
	if (watch->filter) {
		kvfree(watch->filter->rules);
		kvfree(watch->filter->leads);
		kfree(watch->filter->paths);
		kvfree(watch->filter);
	}
	if (watch->cgroup)
		cgroup_put(watch->cgroup);
	put_pid(watch->opener);
	put_pid_ns(watch->ns);
	st_gauge_destroy(&watch->note_bytes);
	st_gauge_destroy(&watch->rows);
	st_gauge_destroy(&watch->threads);
	free_percpu(watch->cpu);
	mutex_destroy(&watch->lock);
	kfree(watch);
}

void st_watch_put(struct st_watch *watch)
{
	if (!watch || !refcount_dec_and_test(&watch->refs))
		return;
	INIT_WORK(&watch->release, free_watch);
	queue_work(st_workqueue, &watch->release);
}
