// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the tasks that a watch starts with. A child joins its parent's watches
 * by itself, so the task list is walked only until a walk finds nobody new.
 *
 * Context:  may sleep, under st_watches_lock.
 */
#include <linux/cgroup.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "base/pool.h"
#include "control/scope.h"
#include "model/defer.h"
#include "probe/adopt.h"

#define MOST_WALKS 32

struct found {
	struct task_struct **tasks;	/* references */
	size_t room;
	size_t count;			/* can exceed the room */
};

static bool counted(const struct st_watch *watch, const struct task_struct *task)
{
	const struct st_thread *thread = st_thread_find(watch, task);

	return thread && !st_thread_armed(thread);
}

/* The reader is no descendant of interest, though it often is one. */
static bool descends(const struct st_watch *watch, struct task_struct *process)
{
	struct task_struct *task;

	st_for_each_sibling(process, task)
		if (counted(watch, task))
			return true;
	for (task = process; task->pid && task_tgid(task) != watch->opener;) {
		task = rcu_dereference(task->real_parent);
		if (counted(watch, task) || counted(watch, task->group_leader))
			return true;
	}
	return false;
}

static bool lacks(const struct st_watch *watch, struct task_struct *task)
{
	if (task->flags & PF_EXITING || st_thread_find(watch, task))
		return false;
	if (watch->cgroup && !st_watch_cgroup_has(watch, task))
		return false;
	return task_pid_nr_ns(task, watch->ns);
}

static void search(const struct st_watch *watch, struct found *found)
{
	struct task_struct *process, *task;

	found->count = 0;
	rcu_read_lock();
	for_each_process(process) {
		if (st_watch_follows_pids(watch) && !descends(watch, process))
			continue;
		st_for_each_sibling(process, task) {
			if (!lacks(watch, task))
				continue;
			if (found->count < found->room)
				found->tasks[found->count] = get_task_struct(task);
			found->count++;
		}
	}
	rcu_read_unlock();
}

/* Returns 1 if the task was adopted, 0 if it is not to be, or as st_adopt() fails. */
static int adopt(struct st_watch *watch, struct task_struct *task, enum st_origin origin)
{
	struct st_thread *thread = NULL;

	st_pool_refill();
	rcu_read_lock();
	if (pid_alive(task))
		thread = st_adopt(watch, task, origin, ST_CTX_RCU);
	if (!IS_ERR_OR_NULL(thread) && origin != ST_ORIGIN_COMMAND)
		st_thread_note_rss(thread);
	rcu_read_unlock();
	return IS_ERR(thread) ? PTR_ERR(thread) : !!thread;
}

/* Returns how many tasks could not be adopted, or -ENOMEM. */
static long walk(struct st_watch *watch, enum st_origin origin)
{
	struct found found = {};
	unsigned int walks;
	long failed = 0;
	bool any = true;
	size_t i;
	int got;

	search(watch, &found);
	if (!found.count)
		return 0;
	found.room = found.count + 256;
	found.tasks = kvmalloc_array(found.room, sizeof(*found.tasks), GFP_KERNEL | __GFP_NOWARN);
	if (!found.tasks)
		return -ENOMEM;

	for (walks = 0; any && walks < MOST_WALKS; walks++) {
		search(watch, &found);
		any = false;
		failed = 0;
		for (i = 0; i < min(found.count, found.room); i++) {
			got = adopt(watch, found.tasks[i], origin);
			any |= got > 0;
			failed += got < 0;
			put_task_struct(found.tasks[i]);
			cond_resched();
		}
	}
	kvfree(found.tasks);
	st_defer_flush();
	if (failed || any)
		WRITE_ONCE(watch->missed, true);
	return failed;
}

/* Adopts one thread of a process; the walk then finds the rest. */
static int adopt_target(struct st_watch *watch, pid_t pid)
{
	struct task_struct *any, *task, *live = NULL;
	int err;

	rcu_read_lock();
	any = pid > 0 ? pid_task(find_vpid(pid), PIDTYPE_PID) : NULL;
	if (any)
		st_for_each_sibling(any, task)
			if (!live && !(task->flags & PF_EXITING))
				live = get_task_struct(task);
	rcu_read_unlock();
	if (!live)
		return -ESRCH;
	err = adopt(watch, live,
		    watch->scope == ST_SCOPE_COMMAND ? ST_ORIGIN_COMMAND : ST_ORIGIN_FOUND);
	put_task_struct(live);
	return min(err, 0);
}

int st_scope_fill(struct st_watch *watch, const pid_t *pids, unsigned int pid_count)
{
	unsigned int i;
	long failed;
	int err;

	for (i = 0; i < pid_count; i++) {
		err = adopt_target(watch, pids[i]);
		if (err)
			return err;
	}
	failed = watch->scope == ST_SCOPE_COMMAND ? 0 : walk(watch, ST_ORIGIN_FOUND);
	if (failed < 0)
		return failed;
	st_watch_lose(watch, ST_LOSS_UNTRACKED, failed);
	return 0;
}

static void end_departed(struct st_watch *watch)
{
	struct task_struct *process, *task;
	struct st_thread *thread;

	rcu_read_lock();
	for_each_process(process) {
		st_for_each_sibling(process, task) {
			thread = st_thread_find(watch, task);
			if (thread && !(task->flags & PF_EXITING) &&
			    !st_watch_cgroup_has(watch, task))
				st_thread_leave(thread);
		}
	}
	rcu_read_unlock();
}

/* Does what the probes could not. */
void st_scope_refill(struct st_watch *watch)
{
	if (!xchg(&watch->missed, false))
		return;
	if (watch->cgroup)
		end_departed(watch);
	if (walk(watch, watch->cgroup ? ST_ORIGIN_MOVED : ST_ORIGIN_FOUND) < 0)
		WRITE_ONCE(watch->missed, true);
}
