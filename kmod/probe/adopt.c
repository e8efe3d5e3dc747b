// SPDX-License-Identifier: GPL-2.0
/*
 * Putting one task in one watch.
 *
 * Context:  probes, and the walk in control/scope.c. It can race with itself and with
 *           the task's death.
 * Locking:  the task's "links" lock settles both races. A thread is complete
 *           before it is linked, since from then on only its task may write it.
 */
#include <linux/sched/signal.h>

#include "base/clock.h"
#include "base/limits.h"
#include "base/pool.h"
#include "model/defer.h"
#include "probe/adopt.h"
#include "probe/wait.h"
#include "stream/process.h"

#define MOST_TRIES 4

static struct st_thread *find_sibling(const struct st_watch *watch, struct task_struct *task,
				      enum st_ctx ctx)
{
	unsigned int looked = 0;
	struct task_struct *sibling;
	struct st_thread *thread;

	if (same_thread_group(task, current)) {
		thread = st_thread_find(watch, current);
		if (thread)
			return thread;
	}
	st_for_each_sibling(task, sibling) {
		thread = st_thread_find(watch, sibling);
		if (thread || (ctx < ST_CTX_RCU && ++looked == ST_PROBE_THREADS_MAX))
			return thread;
	}
	return NULL;
}

/* 0 if no thread of the task's process is in the watch. */
static u64 process_id_of(const struct st_watch *watch, struct task_struct *task, enum st_ctx ctx)
{
	const struct st_thread *thread = st_thread_find(watch, task) ?: find_sibling(watch, task, ctx);

	return thread ? READ_ONCE(thread->process)->id : 0;
}

static struct st_group *create_group(struct st_watch *watch, struct task_struct *task,
				     enum st_origin origin, enum st_ctx ctx)
{
	struct task_struct *parent = rcu_dereference(task->real_parent);
	struct st_process *process = st_alloc(sizeof(*process), ctx);
	struct st_group *group = st_alloc(sizeof(*group), ctx);

	if (!group || !process) {
		st_free(process, sizeof(*process), ctx);
		st_free(group, sizeof(*group), ctx);
		return NULL;
	}
	process->id = st_serial();
	process->parent = process_id_of(watch, parent, ctx);
	process->ppid = task_tgid_nr_ns(parent, watch->ns);
	if (origin == ST_ORIGIN_BORN && parent != current)
		process->creator = process_id_of(watch, current, ctx);
	/* While a watch starts, a thread can be born into a process that is yet to be found. */
	if (origin == ST_ORIGIN_FOUND || origin == ST_ORIGIN_MOVED ||
	    (origin == ST_ORIGIN_BORN && !thread_group_leader(task)))
		process->flags |= ST_PROCESS_EARLIER;
	if (task->flags & PF_KTHREAD)
		process->flags |= ST_PROCESS_KERNEL;
	strscpy_pad(process->comm, task->group_leader->comm, sizeof(process->comm));

	group->process = process;
	group->pid = task_tgid_nr_ns(task, watch->ns);
	INIT_LIST_HEAD(&group->threads);
	INIT_LIST_HEAD(&group->rows);
	return group;
}

static struct st_thread *create_thread(struct st_watch *watch, struct task_struct *task,
				       enum st_origin origin, enum st_ctx ctx)
{
	struct st_thread *thread = st_alloc(sizeof(*thread), ctx);

	if (!thread)
		return NULL;
	thread->watch = watch;
	thread->until = U64_MAX;
	thread->owner = st_serial() * GOLDEN_RATIO_64;
	thread->newborn = st_task_state(task) == TASK_NEW;
	thread->tid = task_pid_nr_ns(task, watch->ns);
	strscpy_pad(thread->comm, task->comm, sizeof(thread->comm));
	seqcount_init(&thread->time_seq);
	seqcount_init(&thread->link_seq);
	INIT_LIST_HEAD(&thread->rows);
	if (origin != ST_ORIGIN_BORN)
		st_usage_add_task(&thread->usage, task, -1);
	if (st_stream_create(thread, task, ctx)) {
		st_thread_free(thread, ctx);
		return NULL;
	}
	if (origin != ST_ORIGIN_COMMAND) {
		thread->collect = watch->collect;
		thread->events = thread->stream ? watch->events : 0;
	}
	return thread;
}

static struct st_task *find_or_create_task(struct task_struct *task, enum st_ctx ctx)
{
	struct st_task *t = st_task_find(task);

	if (t)
		return t;
	t = st_task_create(task, ctx);
	if (!t)
		return NULL;
	t->reason = ST_REASON_RUNQUEUE;
	return st_task_insert(t, ctx);
}

static void enrol(struct st_thread *thread, bool new_group)
{
	struct st_watch *watch = thread->watch;
	struct st_group *group = thread->group;

	thread->overflow = !st_gauge_take(&watch->threads, 1, READ_ONCE(st_limits.threads));
	if (thread->overflow)
		st_watch_lose(watch, ST_LOSS_THREADS, 1);
	if (st_watch_follows_pids(watch))
		atomic_inc(&watch->alive);
	atomic_inc(&group->running);
	st_inbox_post(&group->thread_inbox, &thread->link);
	if (new_group) {
		group->process->begin = thread->begin;
		st_inbox_post(&this_cpu_ptr(watch->cpu)->groups, &group->link);
	}
}

static unsigned int count_watches(const struct st_task *t)
{
	const struct st_thread *thread;
	unsigned int count = 0;

	st_task_for_each_thread(thread, t)
		count++;
	return count;
}

/* Returns 0, -EEXIST if the task is in the watch or is dying, -EBUSY or -EAGAIN. */
static int link_thread(struct st_task *t, struct st_thread *thread, bool new_group,
		       enum st_origin origin)
{
	struct st_group *group = thread->group;

	lockdep_assert_held(&t->links);
	/* The task is hashed before this test; its exit sets the flag before it looks. */
	smp_mb();
	if (READ_ONCE(t->task->flags) & PF_EXITING || st_thread_find(thread->watch, t->task))
		return -EEXIST;
	if (t->gone)
		return -EAGAIN;
	if (count_watches(t) == ST_TASK_WATCHES_MAX)
		return -EBUSY;
	if (new_group)
		atomic_set(&group->members, 1);
	else if (!atomic_inc_not_zero(&group->members))
		return -EAGAIN;

	thread->task = t;
	thread->process = READ_ONCE(group->process);
	thread->begin = st_now();
	thread->mark = origin == ST_ORIGIN_COMMAND ? U64_MAX : thread->begin;
	enrol(thread, new_group);
	if (origin != ST_ORIGIN_BORN)
		st_wait_adopt(t, thread);
	RCU_INIT_POINTER(thread->next, rcu_dereference_protected(t->threads, true));
	rcu_assign_pointer(t->threads, thread);
	st_task_update_sole_thread(t);
	return 0;
}

static int join(struct st_thread *thread, struct task_struct *task, enum st_origin origin,
		enum st_ctx ctx)
{
	const struct st_thread *sibling = find_sibling(thread->watch, task, ctx);
	struct st_group *group = sibling ? sibling->group :
				 create_group(thread->watch, task, origin, ctx);
	unsigned long flags;
	struct st_task *t;
	int err = -ENOMEM;

	if (!group)
		return err;
	thread->group = group;
	t = find_or_create_task(task, ctx);
	if (t) {
		raw_spin_lock_irqsave(&t->links, flags);
		err = link_thread(t, thread, !sibling, origin);
		if (!rcu_access_pointer(t->threads))
			st_task_unhash(t);
		raw_spin_unlock_irqrestore(&t->links, flags);
	}
	if (err && !sibling) {
		st_free(group->process, sizeof(*group->process), ctx);
		st_free(group, sizeof(*group), ctx);
	}
	return err;
}

struct st_thread *st_adopt(struct st_watch *watch, struct task_struct *task,
			   enum st_origin origin, enum st_ctx ctx)
{
	struct st_thread *thread;
	unsigned int tries = 0;
	int err;

	if (st_watch_stopped(watch) || !task_pid_nr_ns(task, watch->ns))
		return NULL;
	thread = create_thread(watch, task, origin, ctx);
	if (!thread)
		return ERR_PTR(-ENOMEM);
	rcu_read_lock();
	do
		err = join(thread, task, origin, ctx);
	while (err == -EAGAIN && ++tries < MOST_TRIES);
	rcu_read_unlock();
	if (err) {
		st_thread_free(thread, ctx);
		return err == -EEXIST ? NULL : ERR_PTR(err);
	}
	/* Any other task could be changing its address space. */
	if ((origin == ST_ORIGIN_BORN || task == current) && task->mm)
		st_thread_note_own_rss(thread, task->mm);
	if (origin != ST_ORIGIN_FOUND && thread->events & ST_EVENTS_PROCESS)
		st_post_begin(thread, origin == ST_ORIGIN_MOVED, ctx);
	return thread;
}

static enum st_loss loss_of(int err, enum st_origin origin)
{
	if (err == -ENOMEM && st_pool_nearly_spent())
		return ST_LOSS_UNTRACKED;
	if (origin == ST_ORIGIN_MOVED)
		return ST_LOSS_LATE;
	/* On PREEMPT_RT a probe has only the stock, which free memory does not enlarge. */
	return err == -ENOMEM && st_ctx_may_lock(ST_CTX_PROBE) ? ST_LOSS_UNTRACKED : ST_LOSS_NO_ROOM;
}

void st_adopt_in_probe(struct st_watch *watch, struct task_struct *task, enum st_origin origin)
{
	struct st_thread *thread = st_adopt(watch, task, origin, ST_CTX_PROBE);

	if (!IS_ERR(thread))
		return;
	st_watch_lose(watch, loss_of(PTR_ERR(thread), origin), 1);
	WRITE_ONCE(watch->missed, true);
	if (origin == ST_ORIGIN_MOVED)
		st_reap_soon();
}
