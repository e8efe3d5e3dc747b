// SPDX-License-Identifier: GPL-2.0
/*
 * The reaper: a worker that frees what probes cannot, and keeps endless watches
 * small by folding old threads and closed files into the overflow rows. It runs
 * once a second while there is a watch, and sooner when many tasks have died.
 *
 * Locking:  st_watches_lock, then each watch's mutex. It skips a watch whose
 *           mutex is taken, so that one reader never holds up the rest.
 * Teardown: each round ends with a grace period, after which it frees what it
 *           unlinked. A thread that it had to unlink from a live task, and a row
 *           that it unhashed, are looked at again in a later round.
 */
#include <linux/sched/task.h>

#include "base/clock.h"
#include "base/grace.h"
#include "base/limits.h"
#include "base/work.h"
#include "control/reap.h"
#include "control/release.h"
#include "control/scope.h"
#include "model/extent.h"
#include "model/neighbour.h"
#include "model/pass.h"
#include "model/row.h"
#include "model/series.h"
#include "model/thread.h"
#include "stream/ring.h"

#define SWEEP_SLACK	32768			/* rows */
#define NOTE_AGE	(600 * NSEC_PER_SEC)
#define NOTE_ROUNDS	64

struct round {
	u64 now;
	u64 old;		/* what ended before this has been kept long enough */
	struct list_head threads;
	struct list_head groups;
	struct list_head rows;
	struct st_process *processes;	/* linked by "older" */
	bool unlinked;		/* something was, that is on none of those lists */
};

static void drop_row(struct st_watch *watch, struct st_row *row, struct round *round)
{
	st_row_unhash(row);
	list_move(&row->link.list, &round->rows);
	if (row->key.kind != ST_ROW_SPILL)
		st_gauge_add(&watch->rows, -1, READ_ONCE(st_limits.files));
}

static void fold_row(struct st_watch *watch, struct st_group *group, struct st_row *row,
		     struct round *round)
{
	struct st_pass *pass;

	st_totals_add_row(&watch->folded, row);
	list_for_each_entry(pass, &watch->passes, link)
		if (st_pass_before(pass, group))
			st_totals_add_row(&pass->overflow, row);
	drop_row(watch, row, round);
}

/* Of the programs that a process has run, those before "kept". */
static void retire_older(struct st_watch *watch, struct st_process *kept, struct round *round)
{
	struct st_process *process;

	while ((process = kept->older)) {
		kept->older = process->older;
		process->older = round->processes;
		round->processes = process;
		round->unlinked = true;
		st_gauge_add(&watch->threads, -1, READ_ONCE(st_limits.threads));
	}
}

static void retire_group(struct st_watch *watch, struct st_group *group, struct round *round)
{
	struct st_row *row, *next;

	list_for_each_entry_safe(row, next, &group->rows, link.list)
		fold_row(watch, group, row, round);
	retire_older(watch, group->process, round);
	st_passes_skip(watch, group);
	list_move(&group->link.list, &round->groups);
}

/* A process that lives on keeps its ended threads' files, unless the reader is done with them. */
static void retire(struct st_watch *watch, struct st_thread *thread, struct round *round)
{
	struct st_group *group = thread->group;
	bool last = atomic_dec_and_test(&group->members);
	struct st_pass *pass;
	struct st_row *row, *next;
	struct list_head *rows;

	st_totals_add_thread(&watch->folded, thread, round->now);
	list_for_each_entry(pass, &watch->passes, link)
		if (st_pass_before(pass, group))
			st_totals_add_thread(&pass->overflow, thread, round->now);
	rows = st_thread_rows(thread);
	list_for_each_entry_safe(row, next, rows, link.list) {
		if (last || row->key.kind == ST_ROW_SPILL || watch->flags & ST_WATCH_AGES)
			fold_row(watch, group, row, round);
		else if (st_row_pass_to_process(watch, row, group))
			drop_row(watch, row, round);
	}

	st_inbox_collect(&group->thread_inbox, &group->threads);
	list_move(&thread->link.list, &round->threads);
	if (!thread->overflow) {
		st_gauge_add(&watch->threads, -1, READ_ONCE(st_limits.threads));
		watch->ended_count--;
	}
	list_del(&thread->ended.list);
	if (last)
		retire_group(watch, group, round);
}

/* Sorts the threads that have ended since the last round. */
static void take_ended(struct st_watch *watch, struct round *round)
{
	struct st_thread *thread, *next;
	unsigned int cpu;
	LIST_HEAD(ended);

	for_each_possible_cpu(cpu)
		st_inbox_collect(&per_cpu_ptr(watch->cpu, cpu)->ended, &ended);
	st_watch_collect(watch);

	list_for_each_entry_safe(thread, next, &ended, ended.list) {
		if (watch->series)
			st_series_charge(watch, thread, round->now);
		round->unlinked |= st_thread_detach(thread);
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

static bool is_old(struct st_watch *watch, const struct st_thread *thread, const struct round *round)
{
	if (watch->flags & ST_WATCH_AGES)
		return thread->until < watch->forgotten;
	return thread->until <= round->old || watch->ended_count > READ_ONCE(st_limits.keep_ended) ||
	       crowded(&watch->threads, READ_ONCE(st_limits.threads)) ||
	       crowded(&watch->rows, READ_ONCE(st_limits.files));
}

static void retire_old(struct st_watch *watch, struct round *round)
{
	struct st_thread *thread, *next;

	list_for_each_entry_safe(thread, next, &watch->ended, ended.list) {
		if (!thread->overflow && !is_old(watch, thread, round))
			break;
		if (!READ_ONCE(thread->busy))
			retire(watch, thread, round);
		cond_resched();
	}
}

static bool in_use(const struct st_thread *thread, const struct st_row *row)
{
	unsigned int i;

	for (i = 0; thread && i < ST_USES; i++)
		if (READ_ONCE(thread->uses[i]) == row)
			return true;
	return false;
}

static bool is_closed(const struct st_watch *watch, const struct st_thread *thread, const struct st_row *row,
		      struct task_struct *task)
{
	/* No use follows an exec. An image is never used, but futexes refer to it. */
	if (watch->flags & ST_WATCH_AGES && thread && row->owner != READ_ONCE(thread->owner))
		return true;
	if (watch->flags & ST_WATCH_AGES && row->key.kind == ST_ROW_IMAGE)
		return false;
	return row->key.kind != ST_ROW_SPILL && !st_row_open(row, task);
}

/* Unhashes the rows of closed files, and folds those that an earlier round unhashed. */
static void sweep_rows(struct st_watch *watch, struct st_group *group, struct st_thread *thread,
		       struct task_struct *task, u64 idle_since, struct round *round)
{
	struct list_head *rows = thread ? st_thread_rows(thread) : &group->rows;
	bool ages = watch->flags & ST_WATCH_AGES;
	struct st_row *row, *next;

	list_for_each_entry_safe(row, next, rows, link.list) {
		if (row->unhashed && !in_use(thread, row) && (!ages || READ_ONCE(row->last) < idle_since)) {
			st_series_forget_row(thread, row);
			fold_row(watch, group, row, round);
		} else if (!row->unhashed && READ_ONCE(row->last) < idle_since && is_closed(watch, thread, row, task)) {
			/* It is not known when it was closed, and a call like fstat may have named it just before. */
			if (ages && watch->events & ST_EVENTS_CALLS && row->key.fd >= 0 && !row->io.closes)
				WRITE_ONCE(row->last, round->now);
			st_row_unhash(row);
			row->unhashed = true;
			watch->sweep_again = true;
			round->unlinked = true;
		}
		cond_resched();
	}
}

/* For a process that keeps calling exec. */
static void sweep_programs(struct st_watch *watch, struct st_group *group, struct round *round)
{
	/* Pairs with exec_thread(). */
	struct st_process *kept = smp_load_acquire(&group->process);
	struct st_thread *thread;

	while (kept->older && kept->begin >= watch->forgotten)
		kept = kept->older;
	st_group_for_each_thread(thread, group)
		if (READ_ONCE(thread->process) != kept && READ_ONCE(thread->process)->begin <= kept->begin)
			return;
	retire_older(watch, kept, round);
}

static void sweep(struct st_watch *watch, u64 idle_since, struct round *round)
{
	struct task_struct *task;
	struct st_thread *thread;
	struct st_group *group;

	watch->sweep_again = false;
	list_for_each_entry(group, &watch->groups, link.list) {
		task = st_group_get_task(group);
		st_group_for_each_thread(thread, group)
			sweep_rows(watch, group, thread, task, idle_since, round);
		sweep_rows(watch, group, NULL, task, idle_since, round);
		if (task)
			put_task_struct(task);
		if (watch->flags & ST_WATCH_AGES)
			sweep_programs(watch, group, round);
	}
}

static void sweep_if_grown(struct st_watch *watch, struct round *round)
{
	bool full = crowded(&watch->rows, READ_ONCE(st_limits.files));
	s64 rows = st_gauge_read(&watch->rows);

	watch->rows_after_sweep = min(watch->rows_after_sweep, rows);
	if (!full && !watch->sweep_again && rows < 2 * watch->rows_after_sweep + SWEEP_SLACK)
		return;
	sweep(watch, full ? round->now : round->old, round);
	watch->rows_after_sweep = st_gauge_read(&watch->rows);
}

static void reap_watch(struct st_watch *watch, struct round *round, bool age_notes)
{
	st_scope_refill(watch);
	st_rings_retry_growth(watch);
	if (!mutex_trylock(&watch->lock))
		return;
	take_ended(watch, round);
	/* Probes may still be writing to a thread that was unlinked just now. */
	if (watch->cgroup && round->unlinked)
		st_synchronize_rcu();
	retire_old(watch, round);
	st_extents_settle_if_many(watch);
	if (watch->flags & ST_WATCH_RECENT) {
		sweep_if_grown(watch, round);
		if (age_notes && round->now > NOTE_AGE)
			st_notes_sweep(watch, round->now - NOTE_AGE);
	} else if (watch->flags & ST_WATCH_AGES && watch->sweep_again) {
		sweep(watch, watch->forgotten, round);
		st_cgroups_forget(watch);
	}
	mutex_unlock(&watch->lock);
}

static void free_unlinked(struct round *round)
{
	struct st_thread *thread, *next_thread;
	struct st_group *group, *next_group;

	if (!round->unlinked && list_empty(&round->threads) && list_empty(&round->rows))
		return;
	st_synchronize_rcu();
	st_rows_free(&round->rows);
	list_for_each_entry_safe(thread, next_thread, &round->threads, link.list) {
		st_thread_free(thread, ST_CTX_SLEEP);
		cond_resched();
	}
	list_for_each_entry_safe(group, next_group, &round->groups, link.list)
		st_group_free(group);
	st_processes_free(round->processes);
}

static void reap(struct work_struct *work);
static DECLARE_DELAYED_WORK(reaper, reap);

static void reap(struct work_struct *work)
{
	u64 keep = (u64)READ_ONCE(st_limits.keep_seconds) * NSEC_PER_SEC;
	static unsigned int rounds;
	struct st_watch *watch;
	struct round round = {
		.threads = LIST_HEAD_INIT(round.threads),
		.groups = LIST_HEAD_INIT(round.groups),
		.rows = LIST_HEAD_INIT(round.rows),
	};

	st_clock_check();

	mutex_lock(&st_watches_lock);
	round.now = st_now();
	round.old = round.now - min(keep, round.now);
	rounds++;
	list_for_each_entry(watch, &st_watches, link)
		reap_watch(watch, &round, rounds % NOTE_ROUNDS == 0);
	if (!list_empty(&st_watches))
		st_reap_start();
	mutex_unlock(&st_watches_lock);
	free_unlinked(&round);
	st_tasks_release(false);
}

void st_reap_start(void)
{
	queue_delayed_work(st_workqueue, &reaper, HZ);
}

void st_reap_now(void)
{
	mod_delayed_work(st_workqueue, &reaper, 0);
}

int st_reap_before(struct st_watch *watch, u64 time)
{
	if (mutex_lock_killable(&watch->lock))
		return -EINTR;
	WRITE_ONCE(watch->forgotten, clamp(time, watch->forgotten, max(watch->forgotten, st_now())));
	watch->sweep_again = true;
	mutex_unlock(&watch->lock);
	st_reap_now();
	return 0;
}

void st_reap_cancel(void)
{
	cancel_delayed_work_sync(&reaper);
}
