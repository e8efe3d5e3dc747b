/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_CURSOR_H
#define ST_CURSOR_H

#include "read/buffer.h"
#include "watch/thread.h"

struct st_cursor;

/* A way to write a watch out. Each part is optional; they run under the watch's mutex. */
struct st_view {
	const char *header;
	void (*head)(struct st_cursor *cursor);
	void (*group)(struct st_cursor *cursor, struct st_group *group);
	void (*tail)(struct st_cursor *cursor);
};

/* One reader's pass over a watch. */
struct st_cursor {
	struct st_watch *watch;		/* a reference; with none, there is only the header */
	const struct st_view *view;
	struct st_buffer out;
	size_t taken;			/* of "out" */
	bool done;
	u64 now;			/* the instant that the present process is shown at */
	struct work_struct closing;

	/* Under the watch's mutex. */
	struct list_head link;
	struct st_group *next;		/* NULL after the last */
	u64 last;			/* the position of the last process of this pass */
	struct st_totals overflow;	/* all that has had no row in it */
};

/* Whether it has yet to reach a process, and so would miss what is taken from it. */
static inline bool st_cursor_before(const struct st_cursor *cursor, const struct st_group *group)
{
	return cursor->next && cursor->next->position <= group->position &&
	       group->position <= cursor->last;
}

/* The process is about to leave the watch's list. */
void st_cursors_skip(struct st_watch *watch, struct st_group *group);

/* Whether a thread has a row of its own. If not, it is added to the overflow row. */
bool st_cursor_lists(struct st_cursor *cursor, const struct st_thread *thread);

/* Takes over the reference to the watch. */
struct st_cursor *st_cursor_open(struct st_watch *watch, const struct st_view *view);
ssize_t st_cursor_read(struct st_cursor *cursor, char __user *to, size_t size);
void st_cursor_close(struct st_cursor *cursor);

#endif /* ST_CURSOR_H */
