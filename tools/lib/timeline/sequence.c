// SPDX-License-Identifier: GPL-2.0
/*
 * Finds gaps in the numbers that count a thread's STATE records.
 *
 * Two threads can write under one tid. A thread that execs takes its leader's tid, and
 * may use it before its EXEC is written, while the leader may still use it afterwards.
 * A BEGIN that waited for room in its ring also comes after the thread's first records.
 * So there is no gap if a record continues the count of any thread that may have its tid.
 */
#include "timeline/internal.h"

/* The one thread that can exec and take an exited leader's tid: it has killed the others. */
static struct st_tracked *heir_of(struct systrace_timeline *timeline,
				  const struct st_tracked *thread)
{
	const struct systrace_context *context = thread->context;

	if (!thread->exited || !context || context->image.pid != thread->tid || context->threads != 1)
		return NULL;
	return st_map_get(&timeline->threads, context->tids);
}

uint32_t *st_sequence_count(struct systrace_timeline *timeline, struct st_tracked *thread, uint32_t sequence)
{
	struct st_tracked *heir;

	if (sequence == thread->former_sequence)
		return &thread->former_sequence;
	heir = heir_of(timeline, thread);
	return heir && sequence == heir->next_sequence ? &heir->next_sequence : &thread->next_sequence;
}
