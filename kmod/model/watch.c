// SPDX-License-Identifier: GPL-2.0
/* The list of watches, and what their CPUs have counted and posted. */
#include "model/thread.h"

LIST_HEAD(st_watches);
DEFINE_MUTEX(st_watches_lock);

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
