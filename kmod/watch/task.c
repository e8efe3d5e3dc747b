// SPDX-License-Identifier: GPL-2.0
/*
 * The table of watched tasks, and each CPU's pointer to the one that it runs.
 *
 * Context:  lookups in any, under RCU.
 * Locking:  a task's "links" lock, then a hash lock.
 * Teardown: an unhashed task waits on a per-CPU list for a grace period, and then for
 *           as long as it may still run the module's code. Meanwhile the module is
 *           busy, so that unloading is refused instead of waiting for a task that gets
 *           no CPU. synchronize_rcu_tasks() would wait for every such task there is.
 */
#include <linux/module.h>
#include <linux/sched/task.h>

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
DEFINE_PER_CPU(struct st_running, st_running);
atomic_t st_tasks_generation __read_mostly;
static DEFINE_PER_CPU(struct backlog, backlogs);

/* Guards the two below. */
static DEFINE_MUTEX(release_lock);
static LLIST_HEAD(lingering);
static bool module_pinned;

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
		if (READ_ONCE(t->task->__state) != TASK_NEW)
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
	if (READ_ONCE(t->task->__state) != TASK_DEAD || t->task != current)
		next_generation();
	llist_add(&t->released, &backlog->tasks);
	if (++backlog->count % RELEASE_BATCH == 0)
		st_reap_soon();
}

/* In a worker. */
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

/* The last thing that task work does. It must not touch "t" afterwards. */
void st_task_leave_module(struct st_task *t)
{
	t->left.set = true;
	t->left.nvcsw = current->nvcsw;
	t->left.utime = current->utime;
	t->left.runtime = current->se.sum_exec_runtime;
	/* Pairs with in_module(). */
	smp_store_release(&t->in_tracer, false);
}

/*
 * Task work can be preempted in its last instructions. It is past them once the task has
 * slept or has been in user mode; or, on a CPU without a tick, has run for a second.
 */
static bool in_module(const struct st_task *t)
{
	const struct task_struct *task = t->task;

	/* In the reverse of the order in which the task changes them. */
	if (smp_load_acquire(&t->deferred) & BIT(ST_TASK_QUEUED) || smp_load_acquire(&t->in_tracer))
		return true;
	return t->left.set && READ_ONCE(task->on_rq) && READ_ONCE(task->nvcsw) == t->left.nvcsw &&
	       READ_ONCE(task->utime) == t->left.utime &&
	       READ_ONCE(task->se.sum_exec_runtime) - t->left.runtime < NSEC_PER_SEC;
}

/*
 * In a worker: puts the tasks that have been unhashed. That takes a grace period, if
 * there are any or with "always_wait". Returns whether some must be tried again.
 */
bool st_tasks_release(bool always_wait)
{
	struct st_task *t, *next;
	unsigned int cpu;
	bool more;

	mutex_lock(&release_lock);
	for_each_possible_cpu(cpu) {
		llist_for_each_entry_safe(t, next, llist_del_all(&per_cpu(backlogs, cpu).tasks), released) {
			__llist_add(&t->released, &lingering);
			always_wait = true;
		}
	}
	if (always_wait)
		synchronize_rcu();
	llist_for_each_entry_safe(t, next, __llist_del_all(&lingering), released) {
		if (in_module(t))
			__llist_add(&t->released, &lingering);
		else
			st_task_put(t);
		cond_resched();
	}

	more = !llist_empty(&lingering);
	if (module_pinned && !more)
		module_put(THIS_MODULE);
	module_pinned = more && (module_pinned || try_module_get(THIS_MODULE));
	mutex_unlock(&release_lock);
	return more;
}

bool st_tasks_linger(void)
{
	bool any;

	mutex_lock(&release_lock);
	any = !llist_empty(&lingering);
	mutex_unlock(&release_lock);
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
