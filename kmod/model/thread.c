// SPDX-License-Identifier: GPL-2.0
/*
 * A thread's results: reading them, ending them, and freeing them. adopt.c makes them.
 *
 * Locking:  the task's "links" lock covers a thread's end and its unlinking.
 *           Readers take no lock that a traced task needs: they retry instead.
 * Teardown: a thread is freed a grace period after it was unlinked.
 */
#include <linux/cgroup.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/task_io_accounting_ops.h>

#include "base/clock.h"
#include "base/pool.h"
#include "model/call.h"
#include "model/neighbour.h"
#include "model/row.h"
#include "model/series.h"
#include "model/stream.h"
#include "model/thread.h"
#include "peek/classify.h"

struct st_thread *st_thread_find(const struct st_watch *watch, const struct task_struct *task)
{
	struct st_task *t = st_task_find(task);
	struct st_thread *thread;

	if (!t)
		return NULL;
	st_task_for_each_thread(thread, t)
		if (thread->watch == watch && !st_thread_ended(thread))
			return thread;
	return NULL;
}

void st_usage_add_task(struct st_usage *usage, const struct task_struct *task, int sign)
{
	usage->cpu_ns += sign * (s64)READ_ONCE(task->se.sum_exec_runtime);
	usage->user_ticks_ns += sign * (s64)READ_ONCE(task->utime);
	usage->sys_ticks_ns += sign * (s64)READ_ONCE(task->stime);
	usage->min_flt += sign * (s64)READ_ONCE(task->min_flt);
	usage->maj_flt += sign * (s64)READ_ONCE(task->maj_flt);
	usage->read_bytes += sign * (s64)task_io_get_inblock(task) * 512;
	usage->write_bytes += sign * (s64)task_io_get_oublock(task) * 512;
	usage->nvcsw += sign * (s64)READ_ONCE(task->nvcsw);
	usage->nivcsw += sign * (s64)READ_ONCE(task->nivcsw);
}

/* As getrusage() has it. */
u64 st_peak_rss_kb(const struct task_struct *task, struct mm_struct *mm)
{
	return max(READ_ONCE(task->signal->maxrss), mm ? get_mm_hiwater_rss(mm) : 0) *
	       (PAGE_SIZE / SZ_1K);
}

/* Only some watches have the probe that keeps this up to date. */
void st_thread_note_own_rss(struct st_thread *thread, struct mm_struct *mm)
{
	struct st_process *process = READ_ONCE(thread->process);
	u64 kb = get_mm_hiwater_rss(mm) * (PAGE_SIZE / SZ_1K);

	if (thread->watch->collect & ST_COLLECT_OWN_RSS && kb > READ_ONCE(process->own_max_rss_kb))
		WRITE_ONCE(process->own_max_rss_kb, kb);
}

/* Under RCU. As getppid() has it, or had it before the task was released. */
u32 st_thread_ppid(const struct st_thread *thread, struct task_struct *task)
{
	return pid_alive(task) ? task_tgid_nr_ns(rcu_dereference(task->real_parent), thread->watch->ns) :
				 thread->ppid;
}

/* Returns how far the thread has been charged. */
static u64 copy_view(const struct st_thread *thread, struct st_thread_view *view)
{
	const struct st_task *t = READ_ONCE(thread->task);
	bool live = t && !st_thread_ended(thread);
	unsigned int i;

	memcpy(view->reason_ns, thread->reason_ns, sizeof(view->reason_ns));
	for (i = 0; i < ST_REASONS; i++)
		view->idle_ns[i] = st_reasons[i].idle_slot ? thread->idle_ns[st_reasons[i].idle_slot - 1] : 0;
	view->idle = live ? st_task_idle(t) : thread->last_idle;
	view->usage = thread->usage;
	if (live)
		st_usage_add_task(&view->usage, t->task, 1);
	view->reason = live ? READ_ONCE(t->reason) : thread->last_reason;
	view->state = live ? task_state_to_char(t->task) : thread->last_state;
	view->cgroup_id = live ? st_cgroup_id_of(t->task) : thread->cgroup_id;
	view->ppid = live ? st_thread_ppid(thread, t->task) : thread->ppid;
	view->row = thread->waiting ? thread->uses[ST_USE_WAIT] : NULL;
	/* Not the mark, which moves on before the change is recorded and before the reason is the new one. */
	view->since = live ? READ_ONCE(t->since) : thread->mark;
	return thread->mark;
}

/* Not for an armed thread. */
void st_thread_view(const struct st_thread *thread, u64 now, struct st_thread_view *view)
{
	unsigned int link_seq, time_seq;
	u64 mark, end;

	rcu_read_lock();
	do {
		link_seq = raw_read_seqcount_begin(&thread->link_seq);
		time_seq = raw_read_seqcount_begin(&thread->time_seq);
		mark = copy_view(thread, view);
		end = min3(now, thread->until, READ_ONCE(thread->watch->end));
	} while (read_seqcount_retry(&thread->time_seq, time_seq) ||
		 read_seqcount_retry(&thread->link_seq, link_seq));
	rcu_read_unlock();

	end = max(end, mark);
	view->since = clamp(view->since, thread->begin, mark);
	view->lifetime = end - thread->begin;
	/* The kernel adds CPU time a tick at once, so its count can begin earlier, or end later. */
	view->usage.cpu_ns = clamp_t(s64, view->usage.cpu_ns, 0, view->lifetime);
	view->reason_ns[view->reason] += end - mark;
	view->idle &= !!st_reasons[view->reason].idle_slot;
	if (view->idle)
		view->idle_ns[view->reason] += end - mark;
	if (!st_reason_blocked(view->reason))
		view->row = NULL;
	view->row_ns = view->row ? end - mark : 0;
	view->row_reason = view->reason;
	if (view->state == 'X')
		view->reason = ST_REASON_ENDED;
}

/* Keeps what readers would otherwise ask the task for. */
static void keep_last_state(struct st_thread *thread)
{
	struct task_struct *task = thread->task->task;
	struct cgroup *cgroup;

	st_usage_add_task(&thread->usage, task, 1);
	thread->last_reason = READ_ONCE(thread->task->reason);
	thread->last_state = task_state_to_char(task);
	thread->last_idle = st_task_idle(thread->task);
	rcu_read_lock();
	thread->ppid = st_thread_ppid(thread, task);
	cgroup = st_cgroup_of(task);
	thread->cgroup_id = cgroup_id(cgroup);
	/* A service's cgroup is removed as soon as it is empty, and its id then finds nothing. */
	if (thread->watch->series && cgroup_tryget(cgroup))
		thread->cgroup = cgroup;
	rcu_read_unlock();
}

/* After a change to the task's threads, or to what one collects. */
void st_task_update_sole_thread(struct st_task *t)
{
	struct st_thread *only = rcu_dereference_protected(t->threads, lockdep_is_held(&t->links));

	if (only && (rcu_access_pointer(only->next) || !(only->collect & ST_COLLECT_CALLS)))
		only = NULL;
	rcu_assign_pointer(t->sole_thread, only);
}

/* The task has died, or has left the cgroup. */
void st_thread_end(struct st_thread *thread, u64 now)
{
	struct st_watch *watch = thread->watch;

	lockdep_assert_held(&thread->task->links);
	if (st_thread_ended(thread))
		return;
	raw_write_seqcount_begin(&thread->link_seq);
	keep_last_state(thread);
	thread->last_state = 'X';
	WRITE_ONCE(thread->until, now);
	raw_write_seqcount_end(&thread->link_seq);
	WRITE_ONCE(thread->collect, 0);
	WRITE_ONCE(thread->events, 0);
	st_task_update_sole_thread(thread->task);

	if (!thread->exited) {
		thread->exited = true;
		atomic_dec(&thread->group->running);
	}
	if (!(thread->process->flags & ST_PROCESS_REPLACED))
		WRITE_ONCE(thread->process->end, now);
	if (st_thread_to_retire(thread) || watch->cgroup)
		st_inbox_post(&this_cpu_ptr(watch->cpu)->ended, &thread->ended);
	if (st_watch_follows_pids(watch) && atomic_dec_and_test(&watch->alive))
		st_watch_wake_readers(watch);
}

/* Under RCU: the task has left the watch's cgroup. */
void st_thread_leave(struct st_thread *thread)
{
	struct st_task *t = READ_ONCE(thread->task);
	unsigned long flags;

	if (!t)
		return;
	raw_spin_lock_irqsave(&t->links, flags);
	if (thread->task)
		st_thread_end(thread, st_now());
	raw_spin_unlock_irqrestore(&t->links, flags);
}

void st_thread_unlink(struct st_thread *thread)
{
	struct st_task *t = thread->task;
	struct st_thread __rcu **link = &t->threads;
	struct st_thread *other;

	while ((other = rcu_dereference_protected(*link, lockdep_is_held(&t->links))) != thread)
		link = &other->next;
	rcu_assign_pointer(*link, rcu_dereference_protected(thread->next, true));
	st_task_update_sole_thread(t);

	raw_write_seqcount_begin(&thread->link_seq);
	if (!st_thread_ended(thread))
		keep_last_state(thread);
	WRITE_ONCE(thread->task, NULL);
	raw_write_seqcount_end(&thread->link_seq);
	if (!rcu_access_pointer(t->threads))
		st_task_unhash(t);
}

/* Brings a live process's peak memory up to date. At its exit the kernel does that. */
void st_thread_note_rss(struct st_thread *thread)
{
	struct task_struct *task = st_thread_get_task(thread);

	if (!task)
		return;
	task_lock(task);
	if (task->mm && !(task->flags & PF_KTHREAD) && !st_thread_ended(thread)) {
		thread->process->max_rss_kb = st_peak_rss_kb(task, task->mm);
		st_thread_note_own_rss(thread, task->mm);
	}
	task_unlock(task);
	put_task_struct(task);
}

/* Unlinks a thread from a task that may be running. Returns whether it was linked. */
bool st_thread_detach(struct st_thread *thread)
{
	unsigned long flags;
	struct st_task *t;

	st_thread_note_rss(thread);
	rcu_read_lock();
	t = READ_ONCE(thread->task);
	if (t) {
		raw_spin_lock_irqsave(&t->links, flags);
		if (thread->task)
			st_thread_unlink(thread);
		raw_spin_unlock_irqrestore(&t->links, flags);
	}
	rcu_read_unlock();
	return t;
}

/* In a context that cannot sleep, only for a thread that was never linked. */
void st_thread_free(struct st_thread *thread, enum st_ctx ctx)
{
	if (!thread)
		return;
	if (ctx == ST_CTX_SLEEP) {
		st_rows_free(st_thread_rows(thread));
		st_calls_free(thread);
	}
	st_free(thread->recent, sizeof(*thread->recent), ctx);
	st_free(thread->reported, sizeof(*thread->reported), ctx);
	if (thread->cgroup)
		cgroup_put(thread->cgroup);
	st_free(thread->stream, sizeof(*thread->stream), ctx);
	st_free(thread, sizeof(*thread), ctx);
}

/* A reference to the task, or NULL if the thread has none any more. */
struct task_struct *st_thread_get_task(const struct st_thread *thread)
{
	struct task_struct *task = NULL;
	struct st_task *t;

	rcu_read_lock();
	t = READ_ONCE(thread->task);
	if (t)
		task = get_task_struct(t->task);
	rcu_read_unlock();
	return task;
}

/* The same for some thread of the process that is not exiting. Needs the watch's mutex. */
struct task_struct *st_group_get_task(struct st_group *group)
{
	struct task_struct *task;
	struct st_thread *thread;

	st_group_for_each_thread(thread, group) {
		task = READ_ONCE(thread->exited) ? NULL : st_thread_get_task(thread);
		if (task)
			return task;
	}
	return NULL;
}

void st_group_unhash(struct st_group *group)
{
	struct st_thread *thread;

	st_group_for_each_thread(thread, group)
		st_rows_unhash(st_thread_rows(thread));
	st_rows_unhash(&group->rows);
}

void st_processes_free(struct st_process *latest)
{
	struct st_process *older;

	for (; latest; latest = older) {
		older = latest->older;
		st_free(latest, sizeof(*latest), ST_CTX_SLEEP);
	}
}

/* A grace period after st_group_unhash(). */
void st_group_free(struct st_group *group)
{
	struct st_thread *thread, *next;

	list_for_each_entry_safe(thread, next, &group->threads, link.list)
		st_thread_free(thread, ST_CTX_SLEEP);
	st_rows_free(&group->rows);
	st_processes_free(group->process);
	st_free(group, sizeof(*group), ST_CTX_SLEEP);
}
