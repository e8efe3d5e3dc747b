// SPDX-License-Identifier: GPL-2.0
/* A row's bar and state, for both the screen and the plain snapshots. */
#include <string.h>

#include "top.h"

void top_bar(const struct top_row *row, char *bar, unsigned int width)
{
	unsigned int filled = 0;
	uint64_t sum = 0;

	/* Each part's end is rounded, not its length, so that they fill the bar exactly. */
	for (int bucket = 0; bucket < ST_BUCKETS && row->lifetime_ns; bucket++) {
		__uint128_t end;

		sum += row->bucket_ns[bucket];
		if (bucket == ST_BUCKET_UWAIT)
			sum += row->idle_ns;
		if (bucket == ST_BUCKET_KWAIT)
			sum -= row->idle_ns;
		end = ((__uint128_t)sum * width + row->lifetime_ns / 2) / row->lifetime_ns;
		while (filled < end && filled < width)
			bar[filled++] = bucket_info[bucket].letter;
	}
	memset(bar + filled, ' ', width - filled);
	bar[width] = '\0';
}

const char *top_state(const struct systrace_thread *thread)
{
	if (thread->reason == ST_REASON_ENDED || !thread->tid)
		return "ended";
	return thread->reason == ST_REASON_ONCPU ? "running" : st_reason_key(thread->reason);
}

const char *top_object(const struct systrace_thread *thread)
{
	bool waits = thread->reason != ST_REASON_ONCPU && thread->reason != ST_REASON_ENDED;

	return waits && thread->waits_on && type_info(thread->waits_on->type)->listed ?
	       thread->waits_on->label : NULL;
}

uint64_t top_state_ns(const struct top *top, const struct systrace_thread *thread)
{
	return thread->since ? excess(top->now->end, thread->since) : 0;
}

bool top_state_is_older(const struct systrace_thread *thread)
{
	return (thread->process->flags & ST_PROCESS_EARLIER) && thread->since <= thread->begin;
}
