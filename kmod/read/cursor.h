/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_READ_CURSOR_H
#define ST_READ_CURSOR_H

#include <linux/seq_file.h>
#include <linux/sizes.h>

#include "model/pass.h"

struct st_cursor;

/*
 * A way to write a watch out. It has a "header" or a "head". Each part runs under the watch's
 * mutex, and runs again if the buffer was too small.
 */
struct st_view {
	const char *header;
	void (*head)(struct st_cursor *cursor);
	int (*group)(struct st_cursor *cursor, struct st_group *group);
	void (*tail)(struct st_cursor *cursor);
};

enum st_cursor_part { ST_PART_HEAD, ST_PART_GROUPS, ST_PART_DONE };

/* One reader of a watch. */
struct st_cursor {
	struct st_watch *watch;		/* a reference; with none, there is only the header */
	const struct st_view *view;
	struct seq_file *out;
	enum st_cursor_part part;
	bool locked;
	bool alone;			/* the buffer holds only the present part */
	u64 now;			/* the instant that the present process is shown at */
	struct st_pass pass;
	struct work_struct closing;
};

void st_cursor_grow(struct st_cursor *cursor);

/*
 * Between the items of a part that may be long; it can sleep. seq_file would write the part anew
 * for each doubling of its buffer. Returns false if the buffer has overflowed all the same.
 */
static inline bool st_cursor_make_room(struct st_cursor *cursor)
{
	struct seq_file *out = cursor->out;

	if (likely(out->size - out->count >= SZ_16K))
		return true;
	if (seq_has_overflowed(out))
		return false;
	if (cursor->alone)
		st_cursor_grow(cursor);
	return true;
}

/* Whether a thread is shown by itself. */
static inline bool st_thread_listed(const struct st_thread *thread)
{
	return !thread->overflow && !st_thread_armed(thread);
}

/* An open file. */
struct st_reader {
	struct st_cursor *cursor;
	struct mutex lock;		/* over this and the seq_file */
};

/* Makes the file a seq_file. Returns its "private": "size" zeroed bytes, an st_reader first. */
void *st_reader_open(struct file *file, size_t size);
/* Has the next read, from position 0, begin a pass. Takes over the reference to the watch. */
int st_reader_select(struct file *file, struct st_watch *watch, const struct st_view *view);
int st_reader_release(struct inode *inode, struct file *file);

static inline void *st_reader_of(const struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

#endif /* ST_READ_CURSOR_H */
