// SPDX-License-Identifier: GPL-2.0
/* The list of watches, whom one of a cgroup covers, and what their CPUs have counted and posted. */
#include <linux/cgroup.h>

#include "model/thread.h"

LIST_HEAD(st_watches);
DEFINE_MUTEX(st_watches_lock);

/* A cgroup v2 cannot be renamed, and keeps its name and its ancestors until it is freed. */
static const char *name_of(const struct cgroup *cgroup)
{
	return (__force const char *)cgroup->kn->name;
}

/*
 * Under RCU: whether the task is at or below the path of the watch's cgroup. That may have been
 * removed and made again since, with any number of its ancestors.
 */
bool st_watch_cgroup_has(const struct st_watch *watch, struct task_struct *task)
{
	const struct cgroup *own = task_dfl_cgroup(task), *watched = watch->cgroup;
	int level = watched->level;

	if (own->level < level)
		return false;
	for (; own->ancestors[level] != watched->ancestors[level]; level--)
		if (strcmp(name_of(own->ancestors[level]), name_of(watched->ancestors[level])))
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
