/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_ADOPT_H
#define ST_PROBE_ADOPT_H

#include "model/thread.h"

/* The most threads of one process that a probe goes through. */
#define ST_PROBE_THREADS_MAX 64

enum st_origin {
	ST_ORIGIN_BORN,		/* it has not run yet */
	ST_ORIGIN_FOUND,	/* it is older than the watch */
	ST_ORIGIN_MOVED,	/* it entered the cgroup */
	ST_ORIGIN_COMMAND,	/* it counts from its next exec */
};

/*
 * Under RCU: puts a task in a watch. Returns its new thread; NULL if it is in the
 * watch already, is dying or has no pid there; ERR_PTR(-EBUSY) if it is in too many
 * watches; or another error, for lack of room.
 */
struct st_thread *st_adopt(struct st_watch *watch, struct task_struct *task,
			   enum st_origin origin, enum st_ctx ctx);
/* A failure is counted, and the reaper looks for the task later. */
void st_adopt_in_probe(struct st_watch *watch, struct task_struct *task, enum st_origin origin);

#endif /* ST_PROBE_ADOPT_H */
