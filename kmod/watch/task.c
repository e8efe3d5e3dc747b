// SPDX-License-Identifier: GPL-2.0
/*
 * The table of watched tasks, and each CPU's pointer to the one that it runs.
 *
 * Context:  lookups in any, under RCU.
 * Locking:  a task's "links" lock, then a hash lock.
 * Teardown: an unhashed task waits on a per-CPU list. The per-CPU pointers
 *           outlive grace periods, so if it still lives, every CPU is first made
 *           to look its task up again. It is put a grace period after that.
 */
#include <linux/sched/task.h>
#include <linux/smp.h>

#include "base/pool.h"
#include "io/name.h"
#include "watch/reap.h"
#include "watch/task.h"

#define RELEASE_BATCH 256

struct backlog {
	struct llist_head tasks;
	unsigned int count;
};

struct st_hash st_tasks __read_mostly;
DEFINE_PER_CPU(struct st_task *, st_running);
static DEFINE_PER_CPU(struct backlog, backlogs);
static DEFINE_MUTEX(release_lock);
static bool refresh_wanted;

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

/* Under RCU. If another CPU was first, frees this record and returns that one's. */
struct st_task *st_task_insert(struct st_task *t, enum st_ctx ctx)
{
	u32 bucket = st_task_bucket(t->task);
	raw_spinlock_t *lock = st_hash_lock(&st_tasks, bucket);
	struct st_task *first;
	unsigned long flags;

	raw_spin_lock_irqsave(lock, flags);
	first = st_task_find(t->task);
	if (!first) {
		get_task_struct(t->task);
		hlist_add_head_rcu(&t->hash, &st_tasks.buckets[bucket]);
		if (t->task == current)
			__this_cpu_write(st_running, t);
	}
	raw_spin_unlock_irqrestore(lock, flags);
	if (!first)
		return t;
	st_free(t, sizeof(*t), ctx);
	return first;
}

void st_task_unhash(struct st_task *t)
{
	struct backlog *backlog = this_cpu_ptr(&backlogs);

	lockdep_assert_held(&t->links);
	if (t->gone)
		return;
	t->gone = true;
	st_hash_del(&st_tasks, st_task_bucket(t->task), &t->hash);
	if (READ_ONCE(t->task->__state) != TASK_DEAD || t->task != current)
		WRITE_ONCE(refresh_wanted, true);
	llist_add(&t->released, &backlog->tasks);
	if (++backlog->count % RELEASE_BATCH == 0)
		st_reap_soon();
}

/* May sleep. */
void st_task_put(struct st_task *t)
{
	if (!refcount_dec_and_test(&t->refs))
		return;
	st_names_resolve(t);
	put_task_struct(t->task);
	mutex_destroy(&t->naming);
	st_free(t, sizeof(*t), ST_CTX_SLEEP);
}

static void refresh_this_cpu(void *unused)
{
	__this_cpu_write(st_running, st_task_find(current));
}

/* After running tasks were hashed or unhashed. */
void st_tasks_refresh(void)
{
	on_each_cpu(refresh_this_cpu, NULL, true);
}

void st_tasks_want_refresh(void)
{
	WRITE_ONCE(refresh_wanted, true);
	st_reap_soon();
}

/* Puts the tasks that have been unhashed. */
void st_tasks_release(bool hurry)
{
	struct llist_node *taken;
	struct st_task *t, *next;
	unsigned int cpu;
	LLIST_HEAD(all);

	mutex_lock(&release_lock);
	for_each_possible_cpu(cpu) {
		taken = llist_del_all(&per_cpu_ptr(&backlogs, cpu)->tasks);
		llist_for_each_entry_safe(t, next, taken, released)
			__llist_add(&t->released, &all);
	}
	if (xchg(&refresh_wanted, false))
		st_tasks_refresh();
	if (!llist_empty(&all)) {
		if (hurry)
			synchronize_rcu_expedited();
		else
			synchronize_rcu();
	}
	mutex_unlock(&release_lock);

	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the macro's own test for the end */
	llist_for_each_entry_safe(t, next, all.first, released) {
		st_task_put(t);
		cond_resched();
	}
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
