// SPDX-License-Identifier: GPL-2.0
/*
 * Freeing the records of tasks that are in no watch any more. Each is kept for a grace
 * period, and then for as long as its task may still run the module's code. Meanwhile the
 * module is busy, so that unloading is refused instead of waiting for a task that gets no
 * CPU. synchronize_rcu_tasks() would wait for every such task on the machine.
 *
 * Context:  workers.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched/task.h>

#include "base/grace.h"
#include "base/pool.h"
#include "base/work.h"
#include "control/release.h"
#include "model/defer.h"
#include "name/request.h"

#define RETRY_MS 20

/* Guards the two below. */
static DEFINE_MUTEX(release_lock);
static LLIST_HEAD(waiting);
static bool module_pinned;

static void retry(struct work_struct *work)
{
	st_tasks_release(false);
}

static DECLARE_DELAYED_WORK(retrier, retry);

void st_task_put(struct st_task *t)
{
	if (!refcount_dec_and_test(&t->refs))
		return;
	st_names_resolve(t, true);
	st_task_work_destroy(&t->task_work);
	put_task_struct(t->task);
	mutex_destroy(&t->naming);
	st_free(t, sizeof(*t), ST_CTX_SLEEP);
}

void st_tasks_release(bool always_wait)
{
	struct st_task *t, *next;
	bool more;

	mutex_lock(&release_lock);
	if (st_tasks_take_unhashed(&waiting) || always_wait)
		st_synchronize_rcu();
	llist_for_each_entry_safe(t, next, __llist_del_all(&waiting), released) {
		if (st_defer_running(t))
			__llist_add(&t->released, &waiting);
		else
			st_task_put(t);
		cond_resched();
	}

	more = !llist_empty(&waiting);
	if (more)
		queue_delayed_work(st_workqueue, &retrier, msecs_to_jiffies(RETRY_MS));
	else if (module_pinned)
		module_put(THIS_MODULE);
	module_pinned = more && (module_pinned || try_module_get(THIS_MODULE));
	mutex_unlock(&release_lock);
}

static bool any_waiting(void)
{
	bool any;

	mutex_lock(&release_lock);
	any = !llist_empty(&waiting);
	mutex_unlock(&release_lock);
	return any;
}

/* In the task that unloads the module, once no probe runs. */
void st_tasks_release_all(void)
{
	mod_delayed_work(st_workqueue, &retrier, 0);
	flush_delayed_work(&retrier);
	while (any_waiting())
		msleep(RETRY_MS);
	cancel_delayed_work_sync(&retrier);
}
