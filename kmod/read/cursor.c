// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a watch through seq_file, one process at a time. A cursor keeps its place between
 * reads, so a pass takes time linear in what it shows, and a reader that stalls keeps only
 * its buffer.
 *
 * Locking:  the watch's mutex while the buffer is filled, and none while it is copied out.
 */
#include <linux/slab.h>

#include "base/clock.h"
#include "control/watch.h"
#include "read/cursor.h"

/* More than seq_file's one page, since a process that does not fit is shown again. */
#define FIRST_BUFFER SZ_64K

static struct st_cursor *cursor_of(const struct seq_file *out)
{
	return ((struct st_reader *)out->private)->cursor;
}

static void *start(struct seq_file *out, loff_t *position)
{
	struct st_cursor *cursor = cursor_of(out);

	if (!cursor)
		return ERR_PTR(-EINVAL);
	if (!*position)
		cursor->part = ST_PART_HEAD;
	if (cursor->part == ST_PART_DONE)
		return NULL;
	if (cursor->watch && mutex_lock_killable(&cursor->watch->lock))
		return ERR_PTR(-EINTR);
	cursor->locked = cursor->watch;
	if (cursor->watch && cursor->part == ST_PART_HEAD)
		st_pass_begin(cursor->watch, &cursor->pass);
	return cursor;
}

/* If this fails, seq_file finds the buffer too small in the usual way. */
void st_cursor_grow(struct st_cursor *cursor)
{
	struct seq_file *out = cursor->out;
	char *larger = out->size <= MAX_RW_COUNT / 2 ? kvmalloc(2 * out->size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN) : NULL;

	if (!larger) {
		cursor->alone = false;
		return;
	}
	memcpy(larger, out->buf, out->count);
	kvfree(out->buf);
	out->buf = larger;
	out->size *= 2;
}

static int show(struct seq_file *out, void *data)
{
	struct st_cursor *cursor = data;
	const struct st_view *view = cursor->view;

	cursor->now = st_now();
	cursor->alone = !out->count;
	if (cursor->part == ST_PART_HEAD && view->header)
		seq_printf(out, "%s\n", view->header);
	else if (cursor->part == ST_PART_HEAD)
		view->head(cursor);
	else if (!cursor->pass.next)
		view->tail(cursor);
	else
		return view->group(cursor, cursor->pass.next);
	return 0;
}

static void *next(struct seq_file *out, void *data, loff_t *position)
{
	struct st_cursor *cursor = data;

	++*position;
	if (cursor->part == ST_PART_HEAD && cursor->watch)
		cursor->part = ST_PART_GROUPS;
	else if (cursor->pass.next)
		st_pass_advance(cursor->watch, &cursor->pass, cursor->now);
	else
		cursor->part = ST_PART_DONE;
	cond_resched();
	return cursor->part == ST_PART_DONE ? NULL : cursor;
}

static void stop(struct seq_file *out, void *data)
{
	struct st_cursor *cursor = cursor_of(out);

	if (cursor && cursor->locked) {
		cursor->locked = false;
		mutex_unlock(&cursor->watch->lock);
	}
}

static const struct seq_operations operations = {
	.start = start,
	.show = show,
	.next = next,
	.stop = stop,
};

static void free_cursor(struct work_struct *work)
{
	struct st_cursor *cursor = container_of(work, struct st_cursor, closing);

	if (cursor->watch) {
		mutex_lock(&cursor->watch->lock);
		list_del(&cursor->pass.link);
		mutex_unlock(&cursor->watch->lock);
	}
	st_watch_put(cursor->watch);
	kfree(cursor);
}

/* Closing a file cannot be interrupted, so the wait for the mutex is left to a worker. */
static void close_cursor(struct st_reader *reader)
{
	if (reader->cursor)
		queue_work(st_workqueue, &reader->cursor->closing);
	reader->cursor = NULL;
}

void *st_reader_open(struct file *file, size_t size)
{
	struct st_reader *reader = __seq_open_private(file, &operations, size);

	if (reader)
		mutex_init(&reader->lock);
	return reader;
}

int st_reader_select(struct file *file, struct st_watch *watch, const struct st_view *view)
{
	struct st_cursor *cursor = kzalloc(sizeof(*cursor), GFP_KERNEL);
	struct seq_file *out = file->private_data;
	struct st_reader *reader = out->private;

	close_cursor(reader);
	if (!out->buf) {
		out->buf = kvmalloc(FIRST_BUFFER, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
		out->size = FIRST_BUFFER;
	}
	out->count = 0;
	out->from = 0;
	out->read_pos = 0;
	if (!cursor) {
		st_watch_put(watch);
		return -ENOMEM;
	}
	*cursor = (struct st_cursor){ .watch = watch, .view = view, .out = out };
	INIT_LIST_HEAD(&cursor->pass.link);
	INIT_WORK(&cursor->closing, free_cursor);
	reader->cursor = cursor;
	return 0;
}

int st_reader_release(struct inode *inode, struct file *file)
{
	struct st_reader *reader = st_reader_of(file);

	close_cursor(reader);
	mutex_destroy(&reader->lock);
	return seq_release_private(inode, file);
}
