// SPDX-License-Identifier: GPL-2.0
/*
 * What runs when a probe has deferred its work: see model/defer.c.
 *
 * Teardown: a task that sleeps in a job holds a reference to the watch, and marks its
 *           thread busy. Stopping the watch wakes it, to write its last records.
 */
#include <linux/tracepoint.h>

#include "base/compat.h"
#include "control/deferred.h"
#include "control/reap.h"
#include "control/release.h"
#include "control/watch.h"
#include "model/defer.h"
#include "name/request.h"
#include "probe/metadata.h"
#include "stream/stream.h"

static struct st_thread *claim_jobs(struct st_task *t)
{
	struct st_thread *thread;

	rcu_read_lock();
	st_task_for_each_thread(thread, t) {
		if (thread->stream && thread->stream->jobs) {
			WRITE_ONCE(thread->busy, true);
			st_watch_get(thread->watch);
			break;
		}
	}
	rcu_read_unlock();
	return thread;
}

static void run_in_task(struct st_task *t)
{
	struct st_thread *thread;
	struct st_watch *watch;

	st_names_resolve(t, true);
	st_opens_settle(t);
	while ((thread = claim_jobs(t))) {
		watch = thread->watch;
		st_run_jobs(thread, ST_CTX_SLEEP);
		/* The last touch: the reaper may now retire the thread. */
		smp_store_release(&thread->busy, false);
		st_watch_put(watch);
	}
	st_pool_refill();
}

static void run_in_worker(struct st_task *t)
{
	st_names_resolve(t, false);
	st_task_put(t);
}

int st_deferred_init(void)
{
	static const struct st_defer_handlers handlers = {
		.task_work = run_in_task,
		.worker = run_in_worker,
		.wake_reaper = st_reap_now,
	};

	st_defer_init(&handlers);
	return 0;
}

/* No watch is left running, but some may still be on their way to being stopped and freed. */
void st_deferred_exit(void)
{
	flush_workqueue(st_workqueue);
	st_wait_for_probes();
	st_defer_flush();
	st_reap_cancel();
	st_tasks_release_all();
	st_defer_flush();
	drain_workqueue(st_workqueue);
}
