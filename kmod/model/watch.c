// SPDX-License-Identifier: GPL-2.0
/* The list of watches, whom one of a cgroup covers, and what their CPUs have counted and posted. */
#include <linux/cgroup.h>

#include "model/thread.h"

LIST_HEAD(st_watches);
DEFINE_MUTEX(st_watches_lock);

/*
 * Under RCU: whether the task is at or below the path of the watch's cgroup. That may have been
 * removed and made again since, with any number of its ancestors. A cgroup v2 cannot be renamed,
 * and keeps its name and its ancestors until it is freed.
 */
bool st_watch_cgroup_has(const struct st_watch *watch, struct task_struct *task)
{
	struct cgroup *own = st_cgroup_of(task), *watched = watch->cgroup;

	if (st_cgroup_level(own) < st_cgroup_level(watched))
		return false;
	while (st_cgroup_level(own) > st_cgroup_level(watched))
		own = cgroup_parent(own);
	for (; own != watched; own = cgroup_parent(own), watched = cgroup_parent(watched))
		if (strcmp(st_cgroup_name(own), st_cgroup_name(watched)))
			return false;
	return true;
}

u64 st_watch_lost(const struct st_watch *watch, enum st_loss cause)
{
	unsigned int cpu;
	long sum = 0;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(watch->cpu, cpu)->lost[cause]);
	return max(sum, 0L);
}

/* Moves the processes that probes have posted onto the watch's list. */
void st_watch_collect(struct st_watch *watch)
{
	struct st_group *group = list_last_entry(&watch->groups, struct st_group, link.list);
	unsigned int cpu;

	lockdep_assert_held(&watch->lock);
	for_each_possible_cpu(cpu)
		st_inbox_collect(&per_cpu_ptr(watch->cpu, cpu)->groups, &watch->groups);
	list_for_each_entry_continue(group, &watch->groups, link.list)
		group->position = ++watch->groups_collected;
}
