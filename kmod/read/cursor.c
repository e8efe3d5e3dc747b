// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a watch, one process at a time. A cursor keeps its place between reads,
 * so a pass takes time linear in the rows, and a reader that stalls holds only a
 * buffer. What the reaper folds away meanwhile is counted exactly once: in its own
 * row if the cursor has passed it, and otherwise in the cursor's overflow row.
 *
 * Locking:  the watch's mutex while rows are written to the buffer, and none while
 *           the buffer is copied out. Callers keep one cursor's reads apart.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "base/clock.h"
#include "read/cursor.h"

#define BATCH SZ_32K

static void advance(struct st_cursor *cursor)
{
	struct st_group *group = cursor->next;

	if (list_is_last(&group->link.list, &cursor->watch->groups))
		group = NULL;
	else
		group = list_next_entry(group, link.list);
	cursor->next = group && group->position <= cursor->last ? group : NULL;
}

void st_cursors_skip(struct st_watch *watch, struct st_group *group)
{
	struct st_cursor *cursor;

	lockdep_assert_held(&watch->lock);
	list_for_each_entry(cursor, &watch->cursors, link)
		if (cursor->next == group)
			advance(cursor);
}

bool st_cursor_lists(struct st_cursor *cursor, const struct st_thread *thread)
{
	if (thread->overflow)
		st_totals_add_thread(&cursor->overflow, thread, cursor->now);
	return !thread->overflow && !st_thread_armed(thread);
}

static void free_cursor(struct st_cursor *cursor)
{
	st_watch_put(cursor->watch);
	st_buffer_free(&cursor->out);
	kfree(cursor);
}

struct st_cursor *st_cursor_open(struct st_watch *watch, const struct st_view *view)
{
	struct st_cursor *cursor = kzalloc(sizeof(*cursor), GFP_KERNEL);

	if (!cursor) {
		st_watch_put(watch);
		return NULL;
	}
	cursor->watch = watch;
	cursor->view = view;
	cursor->done = !watch;
	if (view->header)
		st_buffer_print(&cursor->out, "%s\n", view->header);
	if (!watch)
		return cursor;

	if (mutex_lock_killable(&watch->lock)) {
		free_cursor(cursor);
		return NULL;
	}
	st_watch_collect(watch);
	list_add(&cursor->link, &watch->cursors);
	cursor->next = list_first_entry_or_null(&watch->groups, struct st_group, link.list);
	cursor->last = watch->groups_collected;
	cursor->overflow = watch->folded;
	cursor->now = st_now();
	if (view->head)
		view->head(cursor);
	mutex_unlock(&watch->lock);
	return cursor;
}

static int refill(struct st_cursor *cursor)
{
	const struct st_view *view = cursor->view;

	if (mutex_lock_killable(&cursor->watch->lock))
		return -EINTR;
	cursor->out.length = 0;
	cursor->taken = 0;
	while (cursor->next && cursor->out.length < BATCH && !cursor->out.failed) {
		cursor->now = st_now();
		view->group(cursor, cursor->next);
		advance(cursor);
		cond_resched();
	}
	cursor->done = !cursor->next;
	if (cursor->done && view->tail)
		view->tail(cursor);
	mutex_unlock(&cursor->watch->lock);
	return 0;
}

/* With a NULL "to", skips the bytes instead. */
ssize_t st_cursor_read(struct st_cursor *cursor, char __user *to, size_t size)
{
	size_t done = 0, step;
	int err = 0;

	while (done < size && !err) {
		step = min(size - done, cursor->out.length - cursor->taken);
		if (cursor->out.failed)
			err = -ENOMEM;
		else if (!step && cursor->done)
			break;
		else if (!step)
			err = refill(cursor);
		else if (to && copy_to_user(to + done, cursor->out.data + cursor->taken, step))
			err = -EFAULT;
		if (!err) {
			done += step;
			cursor->taken += step;
		}
	}
	return done ?: err;
}

static void unlink_cursor(struct work_struct *work)
{
	struct st_cursor *cursor = container_of(work, struct st_cursor, closing);

	mutex_lock(&cursor->watch->lock);
	list_del(&cursor->link);
	mutex_unlock(&cursor->watch->lock);
	free_cursor(cursor);
}

/* Closing a file cannot be interrupted, so it leaves the wait for the mutex to a worker. */
void st_cursor_close(struct st_cursor *cursor)
{
	if (cursor && cursor->watch) {
		INIT_WORK(&cursor->closing, unlink_cursor);
		queue_work(st_workqueue, &cursor->closing);
	} else if (cursor) {
		free_cursor(cursor);
	}
}
