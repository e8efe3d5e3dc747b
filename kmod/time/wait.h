/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_WAIT_H
#define ST_WAIT_H

#include "compat.h"
#include "io/nr.h"
#include "io/row.h"
#include "time/marks.h"

/* Why a task is blocked, and on what. */
struct st_wait {
	enum st_reason reason;
	enum st_medium medium;	/* of the file */
	bool ends_soon;		/* with the wait the call ends, unless a filesystem is stuck */
	struct st_place place;	/* if it is on a file */
	const char *lock;	/* if it is on a lock: the format of its name */
	u64 lock_id;
};

void st_wait_inspect(struct st_task *t, unsigned int state, const struct pt_regs *regs,
		     struct st_wait *wait);
struct st_row *st_wait_begin(struct st_thread *thread, const struct st_wait *wait);
void st_wait_adopt(struct st_task *t, struct st_thread *thread);

static __always_inline void st_wait_hold(struct st_thread *thread, struct st_row *row,
					 enum st_reason reason)
{
	row->reason = reason;
	row->io.waits++;
	WRITE_ONCE(thread->held[ST_HELD_WAIT], row);
	thread->waiting = true;
}

/*
 * If the current task sleeps in a read or write, and shows none of the signs that
 * st_classify() puts before the call, returns the file's row if it has a settled one.
 */
static __always_inline struct st_row *st_wait_plain_row(const struct st_task *t,
							const struct st_thread *thread,
							unsigned int state)
{
	const struct task_struct *task = t->task;
	const struct pt_regs *regs = task_pt_regs(task);
	unsigned int wait = st_nr_of(st_arch_call_nr(regs), false)->wait;
	struct st_row *row;

	if ((wait != ST_WAIT_READ && wait != ST_WAIT_WRITE) || !(state & TASK_INTERRUPTIBLE) ||
	    task->flags & (PF_KTHREAD | PF_IO_WORKER | PF_EXITING) || st_arch_call_compat(task) ||
	    t->lock_reason || t->in_tracer || task->frozen || task->in_iowait ||
	    task->reclaim_state || t->fault.faults == st_fault_count(task) ||
	    !llist_empty(&t->unnamed))
		return NULL;
	row = st_row_find_fd(thread, st_arch_arg(regs, false, 0));
	return row && !row->naming ? row : NULL;
}

/* The group that keeps a runnable task off the CPU for using up its quota, or NULL. */
static __always_inline const struct sched_entity *st_throttled_by(const struct task_struct *task)
{
#ifdef CONFIG_CFS_BANDWIDTH
	const struct sched_entity *group;

	if (st_task_throttled_alone(task))
		return &task->se;
	if (task->se.on_rq)
		for (group = task->se.parent; group; group = group->parent)
			if (!group->on_rq)
				return group;
#endif
	return NULL;
}

void st_wait_init(void);

#endif /* ST_WAIT_H */
