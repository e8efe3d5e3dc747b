/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_WAIT_H
#define ST_PROBE_WAIT_H

#include "base/compat.h"
#include "name/lookup.h"
#include "peek/nr.h"
#include "probe/marks.h"
#include "probe/metadata.h"

enum st_wait_object {
	ST_WAITS_ON_NOTHING,
	ST_WAITS_ON_FILE,
	ST_WAITS_ON_PATH,
	ST_WAITS_ON_CLOSED,	/* the file that was "place.fd" */
	ST_WAITS_ON_LOCK,
};

/* Why a task is blocked, and on what. */
struct st_wait {
	const void *frame;	/* the caller sets it: where the task's own stack begins, or NULL */
	enum st_reason reason;
	enum st_idleness idleness;
	enum st_wait_object object;
	enum st_medium medium;	/* of the file */
	bool ends_soon;		/* with the wait the call ends, unless a filesystem is stuck */
	bool metadata;		/* in an open, or a call such as stat */
	struct st_place place;
	struct st_waited_path path;
	enum st_row_kind lock_kind;
	u64 lock_id;
};

void st_wait_inspect(struct st_task *t, unsigned int state, const struct pt_regs *regs,
		     struct st_wait *wait);
struct st_row *st_wait_begin(struct st_thread *thread, const struct st_wait *wait);
void st_wait_adopt(struct st_task *t, struct st_thread *thread);

static inline void st_wait_use_row(struct st_thread *thread, struct st_row *row)
{
	WRITE_ONCE(thread->uses[ST_USE_WAIT], row);
	thread->waiting = true;
}

/*
 * The signs that a task's state gives, as enum st_sign. ST_SIGN_FAULT only says that it may
 * be in one; st_wait_inspect() makes sure.
 */
static inline unsigned int st_wait_state_signs(const struct st_task *t, unsigned int state)
{
	const struct task_struct *task = t->task;
	bool interruptible = state & TASK_INTERRUPTIBLE;
	unsigned int signs = interruptible ? ST_SIGN_INTERRUPTIBLE : 0;

	/* A vfork parent counts as frozen too, but sleeps in another way. */
	if (unlikely(interruptible ? st_cgroup_frozen(task) :
				     state & (__TASK_STOPPED | __TASK_TRACED) || st_task_frozen(task, state)))
		signs |= ST_SIGN_STOPPED;
	if (unlikely(t->in_tracer))
		signs |= ST_SIGN_TRACER;
	if (unlikely(t->lock_reason))
		signs |= ST_SIGN_LOCK;
	if (unlikely(t->fault.faults == st_fault_count(task)))
		signs |= ST_SIGN_FAULT;
	if (unlikely(task->reclaim_state))
		signs |= ST_SIGN_RECLAIM;
	if (unlikely(task->in_iowait))
		signs |= ST_SIGN_IOWAIT;
	if (unlikely(task->flags & (PF_KTHREAD | ST_PF_WORKER | PF_EXITING)))
		signs |= ST_SIGN_NO_CALL;
	return signs;
}

/* The group that keeps a runnable task off the CPU for using up its quota, or NULL. */
static inline const struct sched_entity *st_throttled_by(const struct task_struct *task)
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


#endif /* ST_PROBE_WAIT_H */
