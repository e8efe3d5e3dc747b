// SPDX-License-Identifier: GPL-2.0
/*
 * The reaper: a worker that frees what probes cannot, and keeps endless watches
 * small by folding old threads and closed files into the overflow rows. It runs
 * once a second while there is a watch, and sooner when many tasks have died.
 *
 * Locking:  st_watches_lock, then each watch's mutex. It passes over a watch whose
 *           mutex is taken, so that one reader never holds up the rest.
 * Teardown: each pass ends with a grace period, after which it frees what it
 *           unlinked. A thread that it had to unlink from a live task, and a row
 *           that it unhashed, are looked at again in a later pass.
 */
#include <linux/delay.h>
#include <linux/sched/task.h>
#include <linux/tracepoint.h>

#include "base/clock.h"
#include "base/limits.h"
#include "base/work.h"
#include "compat.h"
#include "io/note.h"
#include "io/row.h"
#include "read/cursor.h"
#include "read/series.h"
#include "stream/ring.h"
#include "watch/defer.h"
#include "watch/reap.h"
#include "watch/scope.h"
#include "watch/thread.h"

#define SWEEP_SLACK	32768			/* rows */
#define NOTE_AGE	(600 * NSEC_PER_SEC)
#define NOTE_PASSES	64
#define RETRY_MS	20

struct pass {
	u64 now;
	u64 old;		/* what ended before this has been kept long enough */
	struct list_head threads;
	struct list_head groups;
	struct list_head rows;
	bool unlinked;		/* something was, that is on none of those lists */
};

static void drop_row(struct st_watch *watch, struct st_row *row, struct pass *pass)
{
	st_row_unhash(row);
	list_move(&row->link.list, &pass->rows);
	if (row->type != ST_TYPE_NONE)
		st_gauge_add(&watch->rows, -1, READ_ONCE(st_limits.files));
}

static void fold_row(struct st_watch *watch, struct st_group *group, struct st_row *row,
		     struct pass *pass)
{
	struct st_cursor *cursor;

	st_totals_add_row(&watch->folded, row);
	list_for_each_entry(cursor, &watch->cursors, link)
		if (st_cursor_before(cursor, group))
			st_totals_add_row(&cursor->overflow, row);
	drop_row(watch, row, pass);
}

static void retire_group(struct st_watch *watch, struct st_group *group, struct pass *pass)
{
	struct st_row *row, *next;

	list_for_each_entry_safe(row, next, &group->rows, link.list)
		fold_row(watch, group, row, pass);
	st_cursors_skip(watch, group);
	list_move(&group->link.list, &pass->groups);
}

/* A process that lives on keeps its ended threads' files. */
static void retire(struct st_watch *watch, struct st_thread *thread, struct pass *pass)
{
	struct st_group *group = thread->group;
	bool last = atomic_dec_and_test(&group->members);
	struct st_cursor *cursor;
	struct st_row *row, *next;
	struct list_head *rows;

	st_totals_add_thread(&watch->folded, thread, pass->now);
	list_for_each_entry(cursor, &watch->cursors, link)
		if (st_cursor_before(cursor, group))
			st_totals_add_thread(&cursor->overflow, thread, pass->now);
	rows = st_thread_rows(thread);
	list_for_each_entry_safe(row, next, rows, link.list) {
		if (last || row->type == ST_TYPE_NONE)
			fold_row(watch, group, row, pass);
		else if (st_row_bequeath(watch, row, group))
			drop_row(watch, row, pass);
	}

	st_inbox_collect(&group->thread_inbox, &group->threads);
	list_move(&thread->link.list, &pass->threads);
	if (!thread->overflow) {
		st_gauge_add(&watch->threads, -1, READ_ONCE(st_limits.threads));
		watch->ended_count--;
	}
	list_del(&thread->ended.list);
	if (last)
		retire_group(watch, group, pass);
}

/* Sorts the threads that have ended since the last pass. */
static void take_ended(struct st_watch *watch, struct pass *pass)
{
	struct st_thread *thread, *next;
	unsigned int cpu;
	LIST_HEAD(ended);

	for_each_possible_cpu(cpu)
		st_inbox_collect(&per_cpu_ptr(watch->cpu, cpu)->ended, &ended);
	st_watch_collect(watch);

	list_for_each_entry_safe(thread, next, &ended, ended.list) {
		if (watch->series)
			st_series_charge(watch, thread, pass->now);
		pass->unlinked |= st_thread_detach(thread);
		if (!st_thread_to_retire(thread))
			continue;
		if (thread->overflow) {
			list_move(&thread->ended.list, &watch->ended);
		} else {
			list_move_tail(&thread->ended.list, &watch->ended);
			watch->ended_count++;
		}
	}
}

static bool crowded(struct st_gauge *gauge, unsigned int limit)
{
	return st_gauge_read(gauge) >= limit - limit / 4;
}

static void retire_old(struct st_watch *watch, struct pass *pass)
{
	struct st_thread *thread, *next;

	list_for_each_entry_safe(thread, next, &watch->ended, ended.list) {
		if (!thread->overflow && thread->until > pass->old &&
		    watch->ended_count <= READ_ONCE(st_limits.keep_ended) &&
		    !crowded(&watch->threads, READ_ONCE(st_limits.threads)) &&
		    !crowded(&watch->rows, READ_ONCE(st_limits.files)))
			break;
		if (!READ_ONCE(thread->busy))
			retire(watch, thread, pass);
		cond_resched();
	}
}

static bool held(const struct st_thread *thread, const struct st_row *row)
{
	unsigned int i;

	for (i = 0; thread && i < ST_HELD_COUNT; i++)
		if (READ_ONCE(thread->held[i]) == row)
			return true;
	return false;
}

/* Unhashes the rows of closed files, and folds those that an earlier pass unhashed. */
static void sweep_rows(struct st_watch *watch, struct st_group *group, struct st_thread *thread,
		       struct task_struct *task, u64 idle_since, struct pass *pass)
{
	struct list_head *rows = thread ? st_thread_rows(thread) : &group->rows;
	struct st_row *row, *next;

	list_for_each_entry_safe(row, next, rows, link.list) {
		if (row->condemned && !held(thread, row)) {
			st_series_forget_row(thread, row);
			fold_row(watch, group, row, pass);
		} else if (!row->condemned && row->type != ST_TYPE_NONE &&
			   READ_ONCE(row->last) < idle_since && !st_row_open(row, task)) {
			st_row_unhash(row);
			row->condemned = true;
			watch->sweep_again = true;
			pass->unlinked = true;
		}
		cond_resched();
	}
}

static void sweep(struct st_watch *watch, struct pass *pass)
{
	bool full = crowded(&watch->rows, READ_ONCE(st_limits.files));
	s64 rows = st_gauge_read(&watch->rows);
	u64 idle_since = full ? pass->now : pass->old;
	struct task_struct *task;
	struct st_thread *thread;
	struct st_group *group;

	watch->rows_after_sweep = min(watch->rows_after_sweep, rows);
	if (!full && !watch->sweep_again && rows < 2 * watch->rows_after_sweep + SWEEP_SLACK)
		return;
	watch->sweep_again = false;
	list_for_each_entry(group, &watch->groups, link.list) {
		task = st_group_get_task(group);
		st_group_for_each_thread(thread, group)
			sweep_rows(watch, group, thread, task, idle_since, pass);
		sweep_rows(watch, group, NULL, task, idle_since, pass);
		if (task)
			put_task_struct(task);
	}
	watch->rows_after_sweep = st_gauge_read(&watch->rows);
}

static void reap_watch(struct st_watch *watch, struct pass *pass, bool age_notes)
{
	st_scope_refill(watch);
	st_rings_retry_growth(watch);
	if (!mutex_trylock(&watch->lock))
		return;
	take_ended(watch, pass);
	/* Probes may still be writing to a thread that was unlinked just now. */
	if (watch->cgroup && pass->unlinked)
		synchronize_rcu();
	retire_old(watch, pass);
	if (watch->flags & ST_WATCH_RECENT) {
		sweep(watch, pass);
		if (age_notes && pass->now > NOTE_AGE)
			st_notes_sweep(watch, pass->now - NOTE_AGE);
	}
	mutex_unlock(&watch->lock);
}

static void free_unlinked(struct pass *pass)
{
	struct st_thread *thread, *next_thread;
	struct st_group *group, *next_group;

	if (!pass->unlinked && list_empty(&pass->threads) && list_empty(&pass->rows))
		return;
	synchronize_rcu();
	st_rows_free(&pass->rows);
	list_for_each_entry_safe(thread, next_thread, &pass->threads, link.list) {
		st_thread_free(thread, ST_CTX_SLEEP);
		cond_resched();
	}
	list_for_each_entry_safe(group, next_group, &pass->groups, link.list)
		st_group_free(group);
}

static void reap(struct work_struct *work);
static DECLARE_DELAYED_WORK(reaper, reap);
static void release_tasks(struct work_struct *work);
static DECLARE_DELAYED_WORK(releaser, release_tasks);

/* In a worker. With "always_wait", a grace period has passed when it returns. */
void st_reap_tasks(bool always_wait)
{
	if (st_tasks_release(always_wait))
		queue_delayed_work(st_workqueue, &releaser, msecs_to_jiffies(RETRY_MS));
}

static void release_tasks(struct work_struct *work)
{
	st_reap_tasks(false);
}

static void reap(struct work_struct *work)
{
	u64 keep = (u64)READ_ONCE(st_limits.keep_seconds) * NSEC_PER_SEC;
	static unsigned int passes;
	struct st_watch *watch;
	struct pass pass = {
		.threads = LIST_HEAD_INIT(pass.threads),
		.groups = LIST_HEAD_INIT(pass.groups),
		.rows = LIST_HEAD_INIT(pass.rows),
	};

	st_clock_check();

	mutex_lock(&st_watches_lock);
	pass.now = st_now();
	pass.old = pass.now - min(keep, pass.now);
	passes++;
	list_for_each_entry(watch, &st_watches, link)
		reap_watch(watch, &pass, passes % NOTE_PASSES == 0);
	if (!list_empty(&st_watches))
		st_reap_start();
	mutex_unlock(&st_watches_lock);
	free_unlinked(&pass);
	st_reap_tasks(false);
}

void st_reap_start(void)
{
	queue_delayed_work(st_workqueue, &reaper, HZ);
}

static void wake_reaper(struct work_struct *work)
{
	mod_delayed_work(st_workqueue, &reaper, 0);
}

static ST_DEFINE_KICK(reaper_kick, wake_reaper);

/* In any context. */
void st_reap_soon(void)
{
	st_kick(&reaper_kick);
}

/* No watch is left running, but some may still be on their way to being stopped and freed. */
void st_reap_exit(void)
{
	flush_workqueue(st_workqueue);
	st_wait_for_probes();
	st_kick_flush(&reaper_kick);
	cancel_delayed_work_sync(&reaper);
	mod_delayed_work(st_workqueue, &releaser, 0);
	flush_delayed_work(&releaser);
	while (st_tasks_linger())
		msleep(RETRY_MS);
	cancel_delayed_work_sync(&releaser);
	st_defer_flush();
	drain_workqueue(st_workqueue);
}
