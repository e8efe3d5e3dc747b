// SPDX-License-Identifier: GPL-2.0
/*
 * Who had the CPU while a watched thread waited for it. Each CPU remembers its last tenants,
 * watched or not. When the thread gets the CPU or is moved to another, its wait is shared out
 * among those that it overlaps. So a switch costs the same however many threads wait.
 *
 * Context:  interrupts off, mostly under the lock of the run queue that the thread is on.
 * Locking:  that lock covers the tenants. A CPU adds only to its own table of neighbours.
 */
#include <linux/hash.h>

#include "base/clock.h"
#include "base/pool.h"
#include "model/neighbour.h"
#include "model/stream.h"
#include "peek/peek.h"

#define CHAIN_MAX		32
#define REMOVED_CGROUPS_MAX	4096

struct st_tenants __percpu *st_tenants __read_mostly;
unsigned int st_neighbour_watches __read_mostly;

static noinline struct st_neighbour *add_neighbour(struct st_watch_cpu *cpu, struct st_neighbour **bucket,
						   const struct st_who *who, u64 forgotten)
{
	u32 id = ++cpu->neighbour_count * nr_cpu_ids + smp_processor_id() ?: 1;
	struct st_neighbour *neighbour;
	unsigned int length = 0;

	for (neighbour = *bucket; neighbour; neighbour = neighbour->next, length++) {
		if (neighbour->last >= forgotten)
			continue;
		/* A reader may see this half done, but has no record yet with either id. */
		neighbour->who = *who;
		neighbour->id = id;
		neighbour->ns = 0;
		return neighbour;
	}
	neighbour = length < CHAIN_MAX ? st_alloc(sizeof(*neighbour), ST_CTX_LOCKED) : NULL;
	if (!neighbour)
		return NULL;
	neighbour->who = *who;
	neighbour->id = id;
	neighbour->next = *bucket;
	/* Readers walk the list without a lock. */
	smp_store_release(bucket, neighbour);
	return neighbour;
}

static inline void add_time(struct st_thread *thread, const struct st_who *who, u64 ns)
{
	struct st_watch_cpu *cpu = this_cpu_ptr(thread->watch->cpu);
	struct st_neighbour **bucket, *neighbour;
	struct st_stream *stream = thread->stream;

	bucket = &cpu->neighbours[hash_64(who->cgroup + who->comm[0], ilog2(ST_NEIGHBOUR_BUCKETS))];
	for (neighbour = *bucket; neighbour; neighbour = neighbour->next)
		if (neighbour->who.comm[0] == who->comm[0] && neighbour->who.comm[1] == who->comm[1] &&
		    neighbour->who.cgroup == who->cgroup)
			break;
	neighbour = neighbour ?: add_neighbour(cpu, bucket, who, READ_ONCE(thread->watch->forgotten));
	if (unlikely(!neighbour)) {
		cpu->unknown_neighbours_ns += ns;
		return;
	}
	neighbour->ns += ns;
	neighbour->last = max(neighbour->last, thread->mark + ns);
	if (stream && ns > stream->neighbour_ns) {
		stream->neighbour_ns = ns;
		stream->neighbour = neighbour->id;
	}
}

/* For the task that another CPU runs now. "since" is that CPU's last switch. */
static noinline void add_present(struct st_thread *thread, const struct task_struct *task, u64 since, u64 ns)
{
	const struct task_struct *leader = st_peek(task->group_leader);
	struct st_who who = { st_peek_cgroup_id(task) };

	if (since < thread->watch->clocks_taken || !who.cgroup ||
	    copy_from_kernel_nofault(who.comm, leader->comm, sizeof(who.comm)))
		this_cpu_add(thread->watch->cpu->unknown_neighbours_ns, ns);
	else if (st_peek(task->pid))
		add_time(thread, &who, ns);
}

static inline void share_out(struct st_thread *thread, const struct st_tenants *tenants, u64 from, u64 to)
{
	unsigned int at = READ_ONCE(tenants->count), left = ST_TENANCIES;
	u64 since = READ_ONCE(tenants->last[at % ST_TENANCIES].until);
	const struct st_tenancy *tenancy;

	if (unlikely(since < to)) {
		add_present(thread, READ_ONCE(tenants->present), since, to - max(since, from));
		to = since;
	}
	while (from < to && --left) {
		tenancy = &tenants->last[at-- % ST_TENANCIES];
		since = clamp(READ_ONCE(tenants->last[at % ST_TENANCIES].until), from, to);
		if (tenancy->who.cgroup && since < to)
			add_time(thread, &tenancy->who, to - since);
		to = since;
	}
	if (unlikely(from < to))
		this_cpu_add(thread->watch->cpu->unknown_neighbours_ns, to - from);
}

void st_neighbours_charge(struct st_task *t, unsigned int cpu, u64 now)
{
	/* Against st_neighbours_settle(), which has no run queue's lock. */
	u64 told = xchg(&t->queue_told, now), from, to;
	struct st_thread *thread;

	st_task_for_each_thread(thread, t) {
		from = max(told, thread->mark);
		to = min(now, READ_ONCE(thread->watch->end));
		if (thread->collect & ST_COLLECT_NEIGHBOURS && from < to)
			share_out(thread, per_cpu_ptr(st_tenants, cpu), from, to);
	}
}

void st_neighbours_settle(struct st_thread *thread)
{
	unsigned long flags;
	struct st_task *t;

	if (!(thread->collect & ST_COLLECT_NEIGHBOURS))
		return;
	local_irq_save(flags);
	t = READ_ONCE(thread->task);
	if (t && st_reason_queued(READ_ONCE(t->reason)))
		st_neighbours_charge(t, task_cpu(t->task), st_now());
	local_irq_restore(flags);
}

static size_t bytes_of(const char *path)
{
	return offsetof(struct st_removed_cgroup, path) + strlen(path) + 1;
}

/* One that finds no room is shown as removed, without its path. */
void st_cgroup_removed(struct st_watch *watch, u64 id, const char *path)
{
	struct st_removed_cgroup *removed;

	if (atomic_read(&watch->removed_count) >= REMOVED_CGROUPS_MAX)
		return;
	removed = st_alloc(bytes_of(path), ST_CTX_LOCKED);
	if (!removed)
		return;
	atomic_inc(&watch->removed_count);
	removed->id = id;
	removed->at = st_now();
	memcpy(removed->path, path, strlen(path));
	llist_add(&removed->link, &watch->removed_cgroups);
}

static void free_removed(struct st_watch *watch, struct llist_node *first)
{
	struct st_removed_cgroup *removed, *older;

	llist_for_each_entry_safe(removed, older, first, link) {
		st_free(removed, bytes_of(removed->path), ST_CTX_SLEEP);
		atomic_dec(&watch->removed_count);
	}
}

/* The first old one stays, so that the head of the list is left to the probes. */
void st_cgroups_forget(struct st_watch *watch)
{
	struct st_removed_cgroup *removed;

	/* Pairs with llist_add(). */
	llist_for_each_entry(removed, smp_load_acquire(&watch->removed_cgroups.first), link) {
		if (removed->at < watch->forgotten) {
			free_removed(watch, removed->link.next);
			removed->link.next = NULL;
		}
	}
}

void st_neighbours_free(struct st_watch *watch)
{
	struct st_neighbour *neighbour, *next;
	unsigned int cpu, i;

	free_removed(watch, watch->removed_cgroups.first);
	if (!watch->cpu)
		return;
	for_each_possible_cpu(cpu) {
		for (i = 0; i < ST_NEIGHBOUR_BUCKETS; i++) {
			for (neighbour = per_cpu_ptr(watch->cpu, cpu)->neighbours[i]; neighbour; neighbour = next) {
				next = neighbour->next;
				st_free(neighbour, sizeof(*neighbour), ST_CTX_SLEEP);
			}
		}
	}
}

int st_neighbours_init(void)
{
	st_tenants = alloc_percpu(struct st_tenants);
	return st_tenants ? 0 : -ENOMEM;
}

void st_neighbours_exit(void)
{
	free_percpu(st_tenants);
}
