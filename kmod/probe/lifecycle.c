// SPDX-License-Identifier: GPL-2.0
/*
 * The probes that follow a task through birth, exec, renaming and exit.
 *
 * A task begins at task_newtask, since sched_process_fork misses io_uring's
 * workers. It ends at its last switch, since it can still block after
 * sched_process_exit.
 *
 * Context:  preemption off. Renaming holds the task's lock, and the last switch
 *           the run queue's.
 * Locking:  the task's "links" lock, against adoption and unlinking.
 */
#include <linux/binfmts.h>
#include <linux/cgroup.h>
#include <linux/sched/signal.h>

#include "base/clock.h"
#include "base/limits.h"
#include "base/pool.h"
#include "model/defer.h"
#include "probe/adopt.h"
#include "probe/lifecycle.h"
#include "probe/probes.h"
#include "probe/syscall.h"
#include "stream/process.h"

void st_on_newtask(void *unused, struct task_struct *task, ST_CLONE_FLAGS flags)
{
	struct st_thread *thread;
	struct st_watch *watch;
	struct st_task *parent;

	st_probe_guard();
	rcu_read_lock();
	parent = st_task_find(current);
	if (parent)
		st_task_for_each_thread(thread, parent)
			if (st_watch_follows_pids(thread->watch) && !st_thread_armed(thread))
				st_adopt_in_probe(thread->watch, task, ST_ORIGIN_BORN);
	list_for_each_entry_rcu(watch, &st_watches, link)
		if (watch->scope == ST_SCOPE_ALL ||
		    (watch->cgroup && st_watch_cgroup_has(watch, task)))
			st_adopt_in_probe(watch, task, ST_ORIGIN_BORN);

	/* These parents are about to return to user mode. */
	if (parent && st_pool_low() && !(flags & CLONE_VFORK) &&
	    !((task->flags | current->flags) & ST_PF_WORKER) && current->mm)
		st_defer(parent, ST_DEFER_BRIEF);
	rcu_read_unlock();
}

/* The kernel adds to a running task's CPU time only at a tick. Returns what it has yet to add. */
static s64 cpu_since_tick(const struct st_task *t, u64 now)
{
	s64 added = current->se.sum_exec_runtime - t->runtime;

	return clamp_t(s64, now - t->since - added, 0, TICK_NSEC);
}

/* Moves what the thread has used so far from the process that it now names to "old". */
static void carry(struct st_process *old, struct st_process *new,
		  const struct st_thread_view *view)
{
	st_buckets_add(old->carried_ns, view->reason_ns, 1);
	st_buckets_add(new->carried_ns, view->reason_ns, -1);
	st_usage_add(&old->carried, &view->usage, 1);
	st_usage_add(&new->carried, &view->usage, -1);
}

/* A second exec begins another process, if there is room for one. */
static struct st_process *next_process(struct st_thread *thread, u64 now, s64 recent_cpu)
{
	struct st_process *old = thread->process, *new;
	struct st_watch *watch = thread->watch;
	struct st_thread_view view;

	if (!(old->flags & (ST_PROCESS_EXECED | ST_PROCESS_EARLIER)) ||
	    watch->flags & ST_WATCH_RECENT || thread->overflow || st_watch_stopped(watch))
		return NULL;
	if (!st_gauge_take(&watch->threads, 1, READ_ONCE(st_limits.threads))) {
		st_watch_lose(watch, ST_LOSS_THREADS, 1);
		return NULL;
	}
	new = st_alloc(sizeof(*new), ST_CTX_PROBE);
	if (!new) {
		st_watch_lose_memory(watch);
		return NULL;
	}
	new->older = old;
	new->id = st_serial();
	new->parent = old->id;
	new->ppid = task_ppid_nr_ns(current, watch->ns);
	new->begin = now;
	st_thread_view(thread, now, &view);
	view.usage.cpu_ns = min_t(s64, view.usage.cpu_ns + recent_cpu, view.lifetime);
	carry(old, new, &view);
	old->end = now;
	old->max_rss_kb = st_peak_rss_kb(current, NULL);
	old->flags |= ST_PROCESS_REPLACED;
	return new;
}

/* A command counts from here. */
static void disarm(struct st_thread *thread, u64 now, s64 recent_cpu)
{
	struct st_watch *watch = thread->watch;

	memset(&thread->usage, 0, sizeof(thread->usage));
	st_usage_add_task(&thread->usage, current, -1);
	thread->usage.cpu_ns -= recent_cpu;
	thread->begin = now;
	thread->process->begin = now;
	thread->collect = watch->collect;
	thread->events = thread->stream ? watch->events : 0;
	WRITE_ONCE(watch->begin, now);
	st_calls_disarm(thread, now);
	/* Readers pass over the thread until they see this. */
	smp_store_release(&thread->mark, now);
}

static void exec_thread(struct st_task *t, struct st_thread *thread, const char *path)
{
	u64 now = st_now();
	s64 recent_cpu = cpu_since_tick(t, now);
	struct st_process *new = next_process(thread, now, recent_cpu);
	u32 old_tid = thread->tid;
	unsigned long flags;
	bool linked;

	raw_spin_lock_irqsave(&t->links, flags);
	linked = thread->task;
	raw_write_seqcount_begin(&thread->link_seq);
	if (new) {
		/* Readers follow the chain from here. */
		smp_store_release(&thread->group->process, new);
		WRITE_ONCE(thread->process, new);
		thread->owner = st_serial() * GOLDEN_RATIO_64;
	}
	if (linked && st_thread_armed(thread))
		disarm(thread, now, recent_cpu);
	thread->process->flags |= ST_PROCESS_EXECED;
	WRITE_ONCE(thread->process->own_max_rss_kb, 0);
	st_thread_note_own_rss(thread, current->mm);
	/* An exec from a second thread gives it the first one's id. */
	thread->tid = thread->group->pid;
	strscpy_pad(thread->comm, current->comm, sizeof(thread->comm));
	memcpy(thread->process->comm, thread->comm, sizeof(thread->comm));
	raw_write_seqcount_end(&thread->link_seq);
	st_task_update_sole_thread(t);
	raw_spin_unlock_irqrestore(&t->links, flags);

	if (linked && thread->events)
		st_post_exec(thread, now, old_tid, path);
}

void st_on_exec(void *unused, struct task_struct *task, pid_t old_tid, struct linux_binprm *bprm)
{
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	t = st_task_find(task);
	if (!t)
		return;
	st_task_for_each_thread(thread, t)
		if (!st_thread_ended(thread))
			exec_thread(t, thread, bprm->filename);
	if (st_pool_low())
		st_defer(t, ST_DEFER_BRIEF);
}

/* Returns whether no other thread of the process is left. */
static bool count_exit(struct st_thread *thread, u32 status)
{
	struct st_process *process = thread->process;

	if (thread->exited)
		return false;
	thread->exited = true;
	/* "live" alone is 0 for each of several threads that exit together. */
	if (!atomic_dec_and_test(&thread->group->running) || atomic_read(&current->signal->live))
		return false;
	/* Until its last switch tells better. */
	process->end = st_now();
	process->status = status;
	process->max_rss_kb = st_peak_rss_kb(current, NULL);
	process->flags |= ST_PROCESS_EXITED;
	return true;
}

void st_on_exit(void *unused, ST_EXIT_ARGS)
{
	const struct signal_struct *signal = task->signal;
	u32 status = signal->flags & SIGNAL_GROUP_EXIT ? signal->group_exit_code : task->exit_code;
	struct st_thread *thread;
	unsigned long flags;
	struct st_task *t;
	bool last;

	st_probe_guard();
	t = st_task_find(task);
	if (!t)
		return;
	st_task_for_each_thread(thread, t) {
		st_call_abandon(thread);
		raw_spin_lock_irqsave(&t->links, flags);
		rcu_read_lock();
		thread->ppid = st_thread_ppid(thread, task);
		rcu_read_unlock();
		last = count_exit(thread, status);
		raw_spin_unlock_irqrestore(&t->links, flags);
		if (thread->events & ST_EVENTS_PROCESS)
			st_post_exit(thread, status, last);
	}
}

/* At the task's last switch. */
void st_task_died(struct st_task *t, u64 now)
{
	struct st_thread *thread;

	raw_spin_lock(&t->links);
	while ((thread = rcu_dereference_protected(t->threads, true))) {
		st_thread_end(thread, now);
		st_thread_unlink(thread);
	}
	raw_spin_unlock(&t->links);
}

void st_on_rename(void *unused, struct task_struct *task, const char *comm)
{
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	t = st_task_find(task);
	if (!t || task->in_execve)
		return;
	st_task_for_each_thread(thread, t) {
		if (st_thread_ended(thread))
			continue;
		strscpy_pad(thread->comm, comm, sizeof(thread->comm));
		if (thread_group_leader(task))
			memcpy(READ_ONCE(thread->process)->comm, thread->comm, ST_COMM_LEN);
		if (thread->events & ST_EVENTS_PROCESS)
			st_post_rename(thread, task == current);
	}
}
