// SPDX-License-Identifier: GPL-2.0
/*
 * Records for the calls and waits that are still in progress, so that a task which hangs shows
 * where. The reader writes them, from the task's registers and memory; the task
 * itself pays nothing.
 *
 * Locking:  the watch's mutex keeps the threads and their rows.
 */
#include <linux/sched/task.h>

#include "base/arch.h"
#include "base/clock.h"
#include "peek/peek.h"
#include "stream/call.h"
#include "stream/capture.h"
#include "stream/stall.h"
#include "stream/wait_stack.h"

#define PENDING_AFTER (NSEC_PER_SEC / 4)

/* Describes the call that a task is in, which it may leave at any moment. */
static bool find_pending(const struct st_thread *thread, struct task_struct *task,
			 const struct pt_regs *regs, struct st_call_event *event)
{
	const struct st_call *call = READ_ONCE(thread->call);
	bool compat = st_arch_call_compat(task);
	const struct st_nr *nr;

	event->begin = READ_ONCE(thread->call_begin);
	event->nr = st_arch_call_nr(regs);
	if (call && call->fd[0]) {
		event->files[0] = READ_ONCE(thread->uses[ST_USE_FD0]);
		event->files[1] = call->fd[1] ? READ_ONCE(thread->uses[ST_USE_FD1]) : NULL;
	}
	nr = st_nr_of(event->nr, compat);
	if (!call) {
		/* It may be in a call that began before the watch did. */
		if (event->begin || thread->newborn || (int)event->nr < 0 ||
		    task->flags & (PF_KTHREAD | ST_PF_WORKER) || task_is_running(task) ||
		    task_is_stopped_or_traced(task))
			return false;
		event->begin = thread->begin;
		if (nr->fd[0] && !nr->fd[1] && thread->waiting)
			event->files[0] = READ_ONCE(thread->uses[ST_USE_WAIT]);
		if (event->files[0] && event->files[0]->key.fd < 0)
			event->files[0] = NULL;
	}
	st_arch_args(regs, compat, event->args);
	event->rule = st_rule_of(thread->watch, event->nr, compat);
	event->data_room = event->rule ? st_captures_need(event->rule).room : 0;
	event->arg_count = event->rule ? event->rule->args : 6;
	event->flags = ST_CALL_PENDING | (compat ? ST_CALL_COMPAT : 0) |
		       st_io_classes[nr->io].call_flags;
	if (nr->wait == ST_WAIT_METADATA && thread->waiting) {
		event->files[2] = READ_ONCE(thread->uses[ST_USE_METADATA]);
		if (event->files[2] && event->files[2] == READ_ONCE(thread->uses[ST_USE_WAIT]))
			event->flags |= ST_OP_METADATA;
		else
			event->files[2] = NULL;
	}
	return st_rule_streams(thread->watch, event->rule);
}

static void write_pending_call(struct st_thread *thread, u64 now)
{
	u64 begin = READ_ONCE(thread->call_begin), since = begin ?: thread->begin;
	struct st_writer writer = { thread, { NULL, ST_CTX_SLEEP }, ST_FULL_FAIL };
	struct st_call_event call;
	struct pt_regs regs;

	if (!(thread->events & ST_EVENTS_CALLS) || (begin && !READ_ONCE(thread->call)) ||
	    since + PENDING_AFTER > now || thread->stream->told_pending == since)
		return;
	writer.user.task = st_thread_get_task(thread);
	if (!writer.user.task)
		return;
	memset(&call, 0, offsetof(struct st_call_event, entry));
	if (writer.user.task != current && st_peek_regs(writer.user.task, &regs) &&
	    find_pending(thread, writer.user.task, &regs, &call) && call.begin == since) {
		call.ns = now - since;
		if (st_call_passes(thread->watch, &call) &&
		    st_write_call(&writer, &call, &regs, ST_REC_CALL))
			thread->stream->told_pending = since;
	}
	put_task_struct(writer.user.task);
}

/* In the reader. What does not fit is tried again next time. */
void st_write_pending(struct st_watch *watch, u32 flags)
{
	struct st_thread *thread;
	struct st_group *group;
	u64 now = st_now();

	if (mutex_lock_killable(&watch->lock))
		return;
	st_watch_collect(watch);
	list_for_each_entry(group, &watch->groups, link.list) {
		cond_resched();
		if (!atomic_read(&group->running))
			continue;
		st_group_for_each_thread(thread, group) {
			if (flags & ST_SYNC_PENDING)
				write_pending_call(thread, now);
			if (flags & ST_SYNC_PENDING && thread->events & ST_EVENTS_STACKS)
				st_stack_while_blocked(thread, now);
			if (flags & ST_SYNC_STALLS && thread->events & ST_EVENTS_STATE)
				st_stall_while_held(thread, now);
			cond_resched();
		}
	}
	mutex_unlock(&watch->lock);
}
