// SPDX-License-Identifier: GPL-2.0
/*
 * Getting from a probe to a context that can sleep. There are two ways:
 *
 * Task work runs in the traced task itself, so it can hold the task up and is
 * never too late.
 *
 * A worker can name the file that a task is still blocked on. It races with the
 * task, and counts a loss when it comes second.
 *
 * Context:  requests come from any probe, under a run queue's lock too.
 * Teardown: task work cannot be cancelled. A task's record is kept until its work has
 *           run and has left the module's code: see task.c.
 */
#include <linux/module.h>

#include "base/pool.h"
#include "base/work.h"
#include "io/name.h"
#include "stream/stream.h"
#include "watch/defer.h"

static LLIST_HEAD(worker_tasks);

static void run_in_task(struct st_task_work *work)
{
	struct st_task *t = container_of(work, struct st_task, task_work);
	bool pinned;

	WRITE_ONCE(t->in_tracer, true);
	st_task_work_rearm(work);
	/* After in_tracer, so that one of the two always shows the task to be here. */
	clear_bit_unlock(ST_TASK_QUEUED, &t->deferred);
	pinned = test_and_clear_bit(ST_TASK_PINNED, &t->deferred);
	st_names_resolve(t, true);
	st_stream_run(t);
	st_pool_refill();
	if (pinned)
		module_put(THIS_MODULE);
	st_task_leave_module(t);
}

bool st_defer(struct st_task *t, enum st_defer_kind kind)
{
	if (!test_and_set_bit(ST_TASK_QUEUED, &t->deferred)) {
		t->task_work.run = run_in_task;
		if (!st_task_work_add(t->task, &t->task_work, kind == ST_DEFER_RECORDS)) {
			clear_bit(ST_TASK_QUEUED, &t->deferred);
			return false;
		}
	}
	if (kind != ST_DEFER_BRIEF && !test_bit(ST_TASK_PINNED, &t->deferred) &&
	    try_module_get(THIS_MODULE) && test_and_set_bit(ST_TASK_PINNED, &t->deferred))
		module_put(THIS_MODULE);
	return true;
}

static void run_in_worker(struct work_struct *work)
{
	struct st_task *t, *next;

	llist_for_each_entry_safe(t, next, llist_del_all(&worker_tasks), worker) {
		/* Ordered: "next" is read before the node can be posted again. */
		test_and_clear_bit(ST_TASK_WITH_WORKER, &t->deferred);
		st_names_resolve(t, false);
		st_task_put(t);
		cond_resched();
	}
}

static ST_DEFINE_KICK(worker, run_in_worker);

void st_defer_to_worker(struct st_task *t)
{
	if (test_and_set_bit(ST_TASK_WITH_WORKER, &t->deferred))
		return;
	refcount_inc(&t->refs);
	if (llist_add(&t->worker, &worker_tasks))
		st_kick(&worker);
}

void st_defer_flush(void)
{
	st_kick_flush(&worker);
}
