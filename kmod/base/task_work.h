/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_BASE_TASK_WORK_H
#define ST_BASE_TASK_WORK_H

#include <linux/sched.h>

/* A function for a task to run, able to sleep, before it next runs user code. */
struct st_task_work {
	void (*run)(struct st_task_work *work);
#ifdef ST_HAVE_TASK_WORK
	struct callback_head head;
#else
	struct file *spare;
#endif
};

/*
 * In any context but NMI, for work that is not queued. Returns false if it cannot be
 * done; for a task other than current that may always be so. Work that is not
 * "essential" is refused sooner.
 */
bool st_task_work_add(struct task_struct *task, struct st_task_work *work, bool essential);
/* For run() to call before the work can be added again. */
void st_task_work_rearm(struct st_task_work *work);
/* In a worker, once it is neither queued nor running. */
void st_task_work_destroy(struct st_task_work *work);

int st_task_work_init(void);
void st_task_work_exit(void);

#endif /* ST_BASE_TASK_WORK_H */
