/* SPDX-License-Identifier: GPL-2.0 */
/* The user stacks of the calls that left the CPU, by thread and time. */
#ifndef CLI_EXPORT_STACKS_H
#define CLI_EXPORT_STACKS_H

#include <systrace/timeline.h>

#include "analysis/history.h"

/* Outermost first, and the syscall last. Each is from stacks_intern(). */
struct stack {
	size_t count;
	const char *const *names;
};

struct stacked_call {
	uint64_t begin, end;
	const struct stack *stack;
};

struct stacked_calls {
	ST_ARRAY(struct stacked_call) list;
};

/* Zeroed, it is empty. */
struct stacks {
	struct st_map by_track;
	struct st_dict distinct, names;
};

/* The one copy of a name. */
const char *stacks_intern(struct stacks *stacks, const char *name);
/* After the history has seen the event. */
void stacks_visit(struct stacks *stacks, const struct st_history *history,
		  const struct systrace_timeline *timeline, const struct systrace_event *event);
/* That of the call in progress at @time, on the events' clock; or NULL. */
const struct stack *stacks_find(const struct stacks *stacks, const struct st_track *track, uint64_t time);
void stacks_free(struct stacks *stacks);

#endif /* CLI_EXPORT_STACKS_H */
