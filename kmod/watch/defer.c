// SPDX-License-Identifier: GPL-2.0
/*
 * Getting from a probe to a context that can sleep. There are two ways:
 *
 * Task work runs in the traced task itself, so it can hold the task up and is
 * never too late. Debian exports task_work_add() and mainline does not; this is
 * the only file that uses it.
 *
 * A worker can name the file that a task is still blocked on. It races with the
 * task, and counts a loss when it comes second.
 *
 * Context:  requests come from any probe, under a run queue's lock too.
 * Teardown: with the probes gone, wait for all task work, and then for its last
 *           instructions to leave the module.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/task_work.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

#include "base/pool.h"
#include "compat.h"
#include "io/name.h"
#include "stream/stream.h"
#include "watch/defer.h"

enum { QUEUED, PINNED, WITH_WORKER };	/* bits of st_task.deferred */

static DEFINE_PER_CPU(long, outstanding);
static LLIST_HEAD(worker_tasks);

#ifdef ST_HAVE_TASK_WORK
static void run_in_task(struct callback_head *work)
{
	struct st_task *t = container_of(work, struct st_task, task_work);
	bool pinned = test_and_clear_bit(PINNED, &t->deferred);

	t->in_tracer = true;
	clear_bit(QUEUED, &t->deferred);
	st_names_resolve(t);
	st_stream_run(t);
	st_pool_refill();
	t->in_tracer = false;

	st_task_put(t);
	if (pinned)
		module_put(THIS_MODULE);
	this_cpu_dec(outstanding);
}

bool st_defer(struct st_task *t, enum st_defer_kind kind)
{
	if (t->task->flags & PF_KTHREAD)
		return false;
	if (!test_and_set_bit(QUEUED, &t->deferred)) {
		init_task_work(&t->task_work, run_in_task);
		if (task_work_add(t->task, &t->task_work, ST_TWA_RESUME)) {
			clear_bit(QUEUED, &t->deferred);
			return false;
		}
		refcount_inc(&t->refs);
		this_cpu_inc(outstanding);
	}
	if (kind == ST_DEFER_PINNED && !test_bit(PINNED, &t->deferred) &&
	    try_module_get(THIS_MODULE))
		set_bit(PINNED, &t->deferred);
	return true;
}
#else
bool st_defer(struct st_task *t, enum st_defer_kind kind)
{
	return false;
}
#endif

static void run_in_worker(struct work_struct *work)
{
	struct st_task *t, *next;

	llist_for_each_entry_safe(t, next, llist_del_all(&worker_tasks), worker) {
		/* Ordered: "next" is read before the node can be posted again. */
		test_and_clear_bit(WITH_WORKER, &t->deferred);
		st_names_resolve(t);
		st_task_put(t);
		cond_resched();
	}
}

static DECLARE_WORK(worker, run_in_worker);

static void wake_worker(struct irq_work *work)
{
	queue_work(system_highpri_wq, &worker);
}

static struct irq_work worker_kick = IRQ_WORK_INIT_HARD(wake_worker);

void st_defer_to_worker(struct st_task *t)
{
	if (test_and_set_bit(WITH_WORKER, &t->deferred))
		return;
	refcount_inc(&t->refs);
	if (llist_add(&t->worker, &worker_tasks))
		irq_work_queue(&worker_kick);
}

void st_defer_flush(void)
{
	irq_work_sync(&worker_kick);
	flush_work(&worker);
}

static bool task_work_left(void)
{
	unsigned int cpu;
	long sum = 0;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(outstanding, cpu));
	return sum;
}

void st_defer_exit(void)
{
	tracepoint_synchronize_unregister();
	while (task_work_left())
		msleep(20);
	if (ST_CAN_DEFER)
		synchronize_rcu_tasks();
	st_defer_flush();
}
