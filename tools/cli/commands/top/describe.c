// SPDX-License-Identifier: GPL-2.0
/* A row's bar and state, for both the screen and the plain snapshots. */
#include <string.h>

#include "top.h"

uint64_t top_idle_ns(const struct top_row *row)
{
	uint64_t ns = 0;

	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		ns += row->idle_ns[bucket];
	return ns;
}

void top_bar(const struct top_row *row, char *bar, unsigned int width)
{
	unsigned int filled = 0;
	uint64_t sum = 0;

	/* Each part's end is rounded, not its length, so that they fill the bar exactly. */
	for (int bucket = 0; bucket < ST_BUCKETS && row->lifetime_ns; bucket++) {
		__uint128_t end;

		sum += row->bucket_ns[bucket] - row->idle_ns[bucket];
		end = ((__uint128_t)sum * width + row->lifetime_ns / 2) / row->lifetime_ns;
		while (filled < end && filled < width)
			bar[filled++] = bucket_info[bucket].letter;
	}
	memset(bar + filled, row->lifetime_ns ? TOP_IDLE_MARK : ' ', width - filled);
	bar[width] = '\0';
}

bool top_is_idle(const struct systrace_thread *thread)
{
	return thread->idle && thread->tid && thread->reason != ST_REASON_ENDED;
}

const char *top_state(const struct systrace_thread *thread)
{
	if (thread->reason == ST_REASON_ENDED || !thread->tid)
		return "ended";
	return thread->reason == ST_REASON_ONCPU ? "running" : st_reason_key(thread->reason);
}

struct words top_state_words(const struct systrace_thread *thread)
{
	struct words words;

	snprintf(words.text, sizeof(words.text), "%s%s",
		 top_is_idle(thread) && thread->reason != ST_REASON_IDLE ? "idle " : "", top_state(thread));
	return words;
}

const struct systrace_file_total *top_object(const struct systrace_thread *thread)
{
	bool waits = thread->reason != ST_REASON_ONCPU && thread->reason != ST_REASON_ENDED;

	return waits && thread->waits_on && type_info(thread->waits_on->type)->listed ? thread->waits_on : NULL;
}

const char *top_object_name(const struct top *top, const struct systrace_thread *thread)
{
	const struct systrace_file_total *file = top_object(thread);

	return file ? top_symbol(top, file) ?: file->label : NULL;
}

char *top_whole_name(const struct top *top, const struct systrace_file_total *file)
{
	const char *symbol = top_symbol(top, file);

	return symbol ? format_text("%s (%s)", symbol, file->name) : must(strdup(file->label));
}
