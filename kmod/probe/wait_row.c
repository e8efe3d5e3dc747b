// SPDX-License-Identifier: GPL-2.0
/*
 * Charges a wait that wait.c has inspected to a row of each watch.
 *
 * Context:  as for wait.c.
 */
#include <linux/stacktrace.h>

#include "base/arch.h"
#include "base/pool.h"
#include "base/secret.h"
#include "model/defer.h"
#include "peek/peek.h"
#include "probe/wait.h"

#define STACK_DEPTH 24

static noinline struct st_row *row_of_stack(struct st_thread *thread)
{
	unsigned long entries[STACK_DEPTH];
	unsigned int count = stack_trace_save(entries, STACK_DEPTH, 0);

	return st_row_of_stack(thread, st_secret_hash(entries, count * sizeof(*entries)), entries, count);
}

static struct st_row *row_of(struct st_thread *thread, struct st_task *t, const struct st_wait *wait)
{
	struct st_row *row;

	if (unlikely(wait->reason == ST_REASON_OTHER) && thread->collect & ST_COLLECT_STACKS &&
	    t->task == current)
		return row_of_stack(thread);
	switch (wait->object) {
	case ST_WAITS_ON_NOTHING:
		break;
	case ST_WAITS_ON_FILE:
		row = st_row_of_place(thread, &wait->place, ST_CTX_LOCKED);
		if (row && t->task == current)
			st_remember_file(thread, wait->place.file, wait->place.fd, row);
		return row;
	case ST_WAITS_ON_PATH:
		return st_row_of_path(thread, t, &wait->path);
	case ST_WAITS_ON_CLOSED:
		return st_row_being_closed(thread, wait->place.fd, wait->frame);
	case ST_WAITS_ON_LOCK:
		return st_row_of_id(thread, wait->lock_kind, wait->lock_id);
	}
	return NULL;
}

/* Gives the thread the row that the wait is to be charged to. */
struct st_row *st_wait_begin(struct st_thread *thread, const struct st_wait *wait)
{
	struct st_task *t = READ_ONCE(thread->task);
	struct st_row *row = t ? row_of(thread, t, wait) : NULL;
	bool opens = wait->object == ST_WAITS_ON_PATH && wait->path.opens;

	if (!row)
		return NULL;
	st_wait_use_row(thread, row);
	/* A symbol can wait for the next time, so it takes nothing that other threads' rows need. */
	if (row->key.kind == ST_ROW_FUTEX && unlikely(!row->image_sought) && wait->idleness == ST_IDLE_NEVER &&
	    !thread->watch->machine && st_pool_can_spare())
		st_row_find_image(thread, t, row);
	if (unlikely(wait->metadata) && row->type != ST_TYPE_STACK)
		WRITE_ONCE(thread->uses[ST_USE_METADATA], row);

	/* The worker may be too late for the name. The task itself cannot be. */
	if (unlikely(row->naming == ST_NAMING_ASKED || opens) && wait->ends_soon &&
	    t->task == current && !thread->watch->machine)
		thread->opening = st_defer(t, ST_DEFER_NAMES) && opens;
	return row;
}

/* Finds the state of a task that may have been in it since before it was watched. */
void st_wait_adopt(struct st_task *t, struct st_thread *thread)
{
	struct task_struct *task = t->task;
	u8 known = READ_ONCE(t->reason);
	unsigned int state = st_task_state(task);
	bool first = !rcu_access_pointer(t->threads);
	struct st_wait wait = {};
	struct pt_regs regs;

	if (task == current || (st_task_on_cpu(task) && st_task_queued(task)))
		wait.reason = ST_REASON_ONCPU;
	else if (!state || state & (TASK_NEW | TASK_WAKING) || st_task_queued(task))
		wait.reason = ST_REASON_RUNQUEUE;
	else
		st_wait_inspect(t, state, st_peek_regs(task, &regs) ? &regs : NULL, &wait);

	/* If a probe has seen the task meanwhile, it knows better. */
	if (first && cmpxchg(&t->reason, known, wait.reason) == known)
		t->idleness = wait.idleness;
	if (thread->collect && st_reason_blocked(wait.reason))
		st_wait_begin(thread, &wait);
	if (!llist_empty(&t->unnamed))
		st_defer_to_worker(t);
}
