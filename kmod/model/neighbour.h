/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_NEIGHBOUR_H
#define ST_MODEL_NEIGHBOUR_H

#include <linux/cgroup.h>

#include "model/thread.h"

/* A command in a cgroup. */
struct st_who {
	u64 cgroup;
	u64 comm[ST_COMM_LEN / sizeof(u64)];
};

/* What one CPU has put down to one of them, in one watch. */
struct st_neighbour {
	struct st_neighbour *next;
	struct st_who who;
	u64 ns;
	u64 last;		/* about when "ns" last grew */
	u32 id;
};

struct st_removed_cgroup {
	struct llist_node link;
	u64 id;
	u64 at;
	char path[];
};

#define ST_TENANCIES 64

/* Who has had a CPU lately. Turns of one command that follow each other are one tenancy. */
struct st_tenants {
	const struct task_struct *present;	/* only to be peeked at */
	unsigned int count;
	struct st_tenancy {
		struct st_who who;		/* its cgroup is 0 for the idle task */
		u64 until;
	} last[ST_TENANCIES];
};

extern struct st_tenants __percpu *st_tenants;
/* How many running watches have ST_COLLECT_NEIGHBOURS. Changes need st_watches_lock. */
extern unsigned int st_neighbour_watches;

/* Under RCU, or with preemption off. */
static inline u64 st_cgroup_id_of(const struct task_struct *task)
{
	return cgroup_id(st_cgroup_of(task));
}

/* At a switch. */
static inline void st_tenants_switch(const struct task_struct *prev, const struct task_struct *next, u64 now)
{
	struct st_tenants *tenants = this_cpu_ptr(st_tenants);
	struct st_tenancy *last = &tenants->last[tenants->count % ST_TENANCIES];
	u64 cgroup = is_idle_task(prev) ? 0 : st_cgroup_id_of(prev), comm[2];

	__builtin_memcpy(comm, prev->group_leader->comm, sizeof(comm));
	if (last->who.cgroup != cgroup || last->who.comm[0] != comm[0] || last->who.comm[1] != comm[1]) {
		last = &tenants->last[++tenants->count % ST_TENANCIES];
		last->who = (struct st_who){ cgroup, { comm[0], comm[1] } };
	}
	last->until = now;
	tenants->present = next;
}

/* With interrupts off: puts a task's wait for this CPU, up to now, down to those who had it. */
void st_neighbours_charge(struct st_task *t, unsigned int cpu, u64 now);
/* For a watch that is stopping: a thread that never gets its CPU has neighbours too. */
void st_neighbours_settle(struct st_thread *thread);

/* Entries are only ever added, at the head, so any context can walk them. */
#define st_for_each_neighbour(neighbour, i, of_cpu)		\
	for (i = 0; i < ST_NEIGHBOUR_BUCKETS; i++)		\
		for (neighbour = READ_ONCE((of_cpu)->neighbours[i]); neighbour; neighbour = neighbour->next)

void st_cgroup_removed(struct st_watch *watch, u64 id, const char *path);
/* With the watch's mutex: frees those that were removed before ST_IOC_FORGET's time. */
void st_cgroups_forget(struct st_watch *watch);
void st_neighbours_free(struct st_watch *watch);

int st_neighbours_init(void);
void st_neighbours_exit(void);

#endif /* ST_MODEL_NEIGHBOUR_H */
