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
 *           run and has left the module's code: see st_defer_running().
 */
#include <linux/module.h>

#include "base/work.h"
#include "model/defer.h"

static const struct st_defer_handlers *handlers;
static LLIST_HEAD(worker_tasks);

/* The last thing that task work does. It must not touch "t" afterwards. */
static void leave_module(struct st_task *t)
{
	t->left.set = true;
	t->left.nvcsw = current->nvcsw;
	t->left.utime = current->utime;
	t->left.runtime = current->se.sum_exec_runtime;
	/* Pairs with st_defer_running(). */
	smp_store_release(&t->in_tracer, false);
}

/*
 * Task work can be preempted in its last instructions. It is past them once the task has
 * slept or has been in user mode; or, on a CPU without a tick, has run for a second.
 */
bool st_defer_running(const struct st_task *t)
{
	const struct task_struct *task = t->task;

	/* In the reverse of the order in which the task changes them. */
	if (smp_load_acquire(&t->deferred) & BIT(ST_TASK_QUEUED) || smp_load_acquire(&t->in_tracer))
		return true;
	return t->left.set && READ_ONCE(task->on_rq) && READ_ONCE(task->nvcsw) == t->left.nvcsw &&
	       READ_ONCE(task->utime) == t->left.utime &&
	       READ_ONCE(task->se.sum_exec_runtime) - t->left.runtime < NSEC_PER_SEC;
}

static void run_in_task(struct st_task_work *work)
{
	struct st_task *t = container_of(work, struct st_task, task_work);
	bool pinned;

	WRITE_ONCE(t->in_tracer, true);
	st_task_work_rearm(work);
	/* After in_tracer, so that one of the two always shows the task to be here. */
	clear_bit_unlock(ST_TASK_QUEUED, &t->deferred);
	pinned = test_and_clear_bit(ST_TASK_PINNED, &t->deferred);
	handlers->task_work(t);
	if (pinned)
		module_put(THIS_MODULE);
	leave_module(t);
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
		handlers->worker(t);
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

static void wake_reaper(struct work_struct *work)
{
	handlers->wake_reaper();
}

static ST_DEFINE_KICK(reaper, wake_reaper);

void st_reap_soon(void)
{
	st_kick(&reaper);
}

void st_defer_flush(void)
{
	st_kick_flush(&worker);
	st_kick_flush(&reaper);
}

void st_defer_init(const struct st_defer_handlers *given)
{
	handlers = given;
}
