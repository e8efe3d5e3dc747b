/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_DEFER_H
#define ST_MODEL_DEFER_H

#include "model/task.h"

/* Task work cannot be cancelled, so unloading must either wait for it or be refused. */
enum st_defer_kind {
	ST_DEFER_BRIEF,		/* the task is on its way to user mode: unloading waits */
	ST_DEFER_NAMES,		/* it may block first: the module is busy meanwhile */
	ST_DEFER_RECORDS,	/* likewise, and nothing else can do the work */
};

/*
 * Has the task name its files, write its held-up records and refill the pool,
 * able to sleep, before it next runs user code. For the current task or its
 * newborn child. Returns false if that cannot be done.
 */
bool st_defer(struct st_task *t, enum st_defer_kind kind);

/* Whether the task has task work queued, or may still be running the module's code. */
bool st_defer_running(const struct st_task *t);

/* Has a worker name the task's files. */
void st_defer_to_worker(struct st_task *t);
/* Has the reaper run now. */
void st_reap_soon(void);
/* Waits until the last two have been taken up. */
void st_defer_flush(void);

/* What then runs. */
struct st_defer_handlers {
	void (*task_work)(struct st_task *t);
	void (*worker)(struct st_task *t);	/* gets a reference */
	void (*wake_reaper)(void);
};

void st_defer_init(const struct st_defer_handlers *given);

#endif /* ST_MODEL_DEFER_H */
