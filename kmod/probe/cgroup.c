// SPDX-License-Identifier: GPL-2.0
/*
 * The probes that follow tasks into and out of a watched cgroup, and keep the paths of those that go.
 *
 * Context:  whoever moves them, under a lock with interrupts off.
 */
#include <linux/cgroup.h>
#include <linux/sched/signal.h>

#include "model/defer.h"
#include "model/neighbour.h"
#include "probe/adopt.h"
#include "probe/probes.h"

/* Returns whether the task joined or left the watch. */
static bool move(struct st_watch *watch, struct task_struct *task)
{
	struct st_thread *thread = st_thread_find(watch, task);

	if (st_watch_cgroup_has(watch, task) == !!thread)
		return false;
	if (thread)
		st_thread_leave(thread);
	else
		st_adopt_in_probe(watch, task, ST_ORIGIN_MOVED);
	return true;
}

/* Interrupts are off, so all but the first threads of a large process are left to the reaper. */
static void move_process(struct st_watch *watch, struct task_struct *task)
{
	struct task_struct *sibling;
	unsigned int count = 0;
	bool moved = false;

	st_for_each_sibling(task, sibling) {
		if (count++ < ST_PROBE_THREADS_MAX) {
			moved |= move(watch, sibling);
			continue;
		}
		if (moved) {
			st_watch_lose(watch, ST_LOSS_LATE,
				      max(get_nr_threads(task) - ST_PROBE_THREADS_MAX, 1));
			WRITE_ONCE(watch->missed, true);
			st_reap_soon();
		}
		return;
	}
}

void st_on_cgroup_attach(void *unused, struct cgroup *to, const char *path,
			 struct task_struct *task, bool whole_process)
{
	struct st_watch *watch;

	st_probe_guard();
	rcu_read_lock();
	list_for_each_entry_rcu(watch, &st_watches, link) {
		if (watch->cgroup && whole_process)
			move_process(watch, task);
		else if (watch->cgroup)
			move(watch, task);
	}
	rcu_read_unlock();
}

void st_on_cgroup_removal(void *unused, struct cgroup *cgroup, const char *path)
{
	struct st_watch *watch;

	st_probe_guard();
	if (!st_cgroup_is_v2(cgroup))
		return;
	rcu_read_lock();
	list_for_each_entry_rcu(watch, &st_watches, link)
		if (watch->collect & ST_COLLECT_NEIGHBOURS)
			st_cgroup_removed(watch, cgroup_id(cgroup), path);
	rcu_read_unlock();
}
