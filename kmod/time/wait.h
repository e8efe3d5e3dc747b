/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_WAIT_H
#define ST_WAIT_H

#include "compat.h"
#include "io/file.h"
#include "time/classify.h"
#include "watch/thread.h"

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
void st_wait_begin(struct st_thread *thread, const struct st_wait *wait);
void st_wait_adopt(struct st_task *t, struct st_thread *thread);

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
