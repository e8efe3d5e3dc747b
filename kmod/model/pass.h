/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_PASS_H
#define ST_MODEL_PASS_H

#include "model/thread.h"

/* One reader's way through a watch's processes. All of it needs the watch's mutex. */
struct st_pass {
	struct list_head link;		/* in the watch */
	struct st_group *next;		/* NULL after the last */
	u64 last;			/* the position of the last process that it will show */
	struct st_totals overflow;	/* all that it has not shown on a line of its own */
};

/* Whether it has yet to reach a process, and so would miss what is taken from it. */
static inline bool st_pass_before(const struct st_pass *pass, const struct st_group *group)
{
	return pass->next && pass->next->position <= group->position && group->position <= pass->last;
}

void st_pass_begin(struct st_watch *watch, struct st_pass *pass);
/* The next process has been shown, as it was at "now". */
void st_pass_advance(struct st_watch *watch, struct st_pass *pass, u64 now);
/* The process is about to leave the watch's list. */
void st_passes_skip(struct st_watch *watch, struct st_group *group);

#endif /* ST_MODEL_PASS_H */
