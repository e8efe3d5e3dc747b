/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_DEFER_H
#define ST_DEFER_H

#include "watch/task.h"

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

/* Has a worker name the task's files. */
void st_defer_to_worker(struct st_task *t);
void st_defer_flush(void);

#endif /* ST_DEFER_H */
