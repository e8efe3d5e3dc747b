/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_IDLE_H
#define ST_PROBE_IDLE_H

#include "model/task.h"
#include "peek/nr.h"
#include "peek/socket.h"

/* What a blocked task's call shows. */
struct st_idle_signs {
	const struct st_nr *nr;		/* NULL outside a call */
	const unsigned long *args;	/* only a futex's are read */
	struct file *file;		/* what it waits on, or NULL; only to be peeked at */
	enum st_medium polled;		/* that file's medium, if it is one of a poll's set */
	enum st_reason reason;
};

enum st_idleness st_idleness_of(struct st_task *t, const struct st_idle_signs *signs);

/* For a read of a pipe, terminal or socket. */
enum st_idleness st_idleness_of_read(struct st_task *t, enum st_medium medium, struct file *file);

/* Whether the wait that ends now was a wait for work. */
static inline bool st_wait_was_idle(const struct st_task *t)
{
	switch ((enum st_idleness)t->idleness) {
	case ST_IDLE_NEVER:
		return false;
	case ST_IDLE_ALWAYS:
	case ST_IDLE_CONDITION:
	case ST_IDLE_TIMER:
		break;
	case ST_IDLE_LOOP:
		if (t->ending != ST_END_NO_SIGN)
			return t->ending != ST_END_OTHER;
		break;
	case ST_IDLE_RING:
		/* A disk's interrupt looks like a timer's, and its workers are the task's own threads. */
		return t->ending == ST_END_REQUEST;
	case ST_IDLE_PIPE:
		return t->ending == ST_END_FAMILY;
	}
	return st_task_idle(t);
}

#endif /* ST_PROBE_IDLE_H */
