// SPDX-License-Identifier: GPL-2.0
/*
 * The table of watched tasks, and each CPU's pointer to the one that it runs.
 *
 * Context:  lookups in any, under RCU.
 * Locking:  a task's "links" lock, then a hash lock.
 * Teardown: an unhashed task waits on a per-CPU list for control/release.c.
 */
#include <linux/sched/task.h>

#include "base/compat.h"
#include "base/pool.h"
#include "model/defer.h"
#include "model/task.h"

#define RELEASE_BATCH 256

struct backlog {
	struct llist_head tasks;
	unsigned int count;
};

struct st_hash st_tasks __read_mostly;
DEFINE_PER_CPU(struct st_running, st_running);
atomic_t st_tasks_generation __read_mostly;
static DEFINE_PER_CPU(struct backlog, backlogs);

/* With interrupts off this may be in the middle of a switch, and must keep nothing. */
struct st_task *st_current_look_up(void)
{
	return irqs_disabled() ? st_task_find(current) : st_running_look_up(current);
}

/* After a task that may be running was hashed or unhashed. */
static void next_generation(void)
{
	/* Fully ordered: pairs with st_running_look_up(). */
	atomic_inc_return(&st_tasks_generation);
}

struct st_task *st_task_create(struct task_struct *task, enum st_ctx ctx)
{
	struct st_task *t = st_alloc(sizeof(*t), ctx);

	if (!t)
		return NULL;
	t->task = task;
	raw_spin_lock_init(&t->links);
	refcount_set(&t->refs, 1);
	mutex_init(&t->naming);
	return t;
}

/*
 * Under RCU. If another CPU was first, frees this record and returns that one's; and
 * NULL if the table has no room.
 */
struct st_task *st_task_insert(struct st_task *t, enum st_ctx ctx)
{
	u32 bucket = st_task_bucket(t->task);
	raw_spinlock_t *lock = st_hash_lock(&st_tasks, bucket);
	struct st_task *found;
	unsigned long flags;

	raw_spin_lock_irqsave(lock, flags);
	found = st_task_find(t->task);
	if (!found && st_hash_add_locked(&st_tasks, bucket, &t->hash)) {
		found = t;
		get_task_struct(t->task);
		if (st_task_state(t->task) != TASK_NEW)
			next_generation();
	}
	raw_spin_unlock_irqrestore(lock, flags);
	if (found != t)
		st_free(t, sizeof(*t), ctx);
	return found;
}

void st_task_unhash(struct st_task *t)
{
	struct backlog *backlog = this_cpu_ptr(&backlogs);

	lockdep_assert_held(&t->links);
	if (t->gone)
		return;
	t->gone = true;
	st_hash_del(&st_tasks, st_task_bucket(t->task), &t->hash);
	if (st_task_state(t->task) != TASK_DEAD || t->task != current)
		next_generation();
	llist_add(&t->released, &backlog->tasks);
	if (++backlog->count % RELEASE_BATCH == 0)
		st_reap_soon();
}

/* Moves the tasks that have been unhashed to a list. Returns whether there were any. */
bool st_tasks_take_unhashed(struct llist_head *list)
{
	struct st_task *t, *next;
	unsigned int cpu;
	bool any = false;

	for_each_possible_cpu(cpu) {
		llist_for_each_entry_safe(t, next, llist_del_all(&per_cpu(backlogs, cpu).tasks), released) {
			__llist_add(&t->released, list);
			any = true;
		}
	}
	return any;
}

int st_tasks_init(void)
{
	static struct lock_class_key key;

	return st_hash_init(&st_tasks, ST_TASK_HASH_BITS, &key);
}

void st_tasks_exit(void)
{
	st_hash_destroy(&st_tasks);
}
