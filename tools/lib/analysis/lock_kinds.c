// SPDX-License-Identifier: GPL-2.0
#include "analysis/lock_kinds.h"

#include <string.h>

#define FRAMES_MAX 12

static const struct st_lock_kind condition = { "condition", ST_AWAITS_WORK, true }, gil = { "gil", ST_HOLDS_UP, true };

static const struct {
	const char *function;		/* part of its name */
	struct st_lock_kind kind;
} builders[] = {
	{ "ObjectMonitor::wait", { "condition", ST_AWAITS_WORK, true } },
	{ "ObjectMonitor::enter", { "monitor", ST_HOLDS_UP, true, true } },
	{ "$ConditionObject", { "condition", ST_AWAITS_WORK, true } },
	{ "ReentrantLock", { "mutex", ST_HOLDS_UP, true, true } },
	{ "take_gil", { "gil", ST_HOLDS_UP, true } },
	{ "pthread_rwlock", { "rwlock", ST_HOLDS_UP, true } },
	{ "RwLock", { "rwlock", ST_HOLDS_UP } },
	{ "pthread_clockjoin", { "join" } },
	{ "pthread_join", { "join" } },
	{ "sem_wait", { "semaphore" } },
};

const struct st_lock_kind *st_lock_kind_of(const struct st_stacks *stacks, uint32_t stack, bool idle)
{
	const struct st_frame *caller = NULL;
	bool in_condition = false;
	unsigned int depth = 0;

	st_stack_for_each(at, stacks, stack) {
		const struct st_frame *frame = st_stack_frame(stacks, at);

		/* A condition's own mutex is an ordinary one. */
		if (++depth > FRAMES_MAX || (frame->symbol && strstr(frame->symbol, "lll_lock_wait")))
			break;
		for (size_t i = 0; frame->symbol && i < ARRAY_SIZE(builders); i++)
			if (strstr(frame->symbol, builders[i].function))
				return &builders[i].kind;
		in_condition |= frame->symbol && strstr(frame->symbol, "pthread_cond_");
		if (!caller && frame->plumbing < ST_OF_SYSTEM)
			caller = frame;
	}
	if (!in_condition)
		return NULL;
	/* A stripped Python has one condition with a short deadline. */
	return !idle && caller && !caller->symbol && caller->file && strstr(basename(caller->file), "python") ? &gil : &condition;
}
