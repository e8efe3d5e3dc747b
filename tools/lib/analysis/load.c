// SPDX-License-Identifier: GPL-2.0
/* Parallelism over time. */
#include <sys/param.h>

#include "analysis/history.h"

static uint64_t slot_start(uint64_t wall_ns, size_t slot, size_t count)
{
	return wall_ns / count * slot + wall_ns % count * slot / count;
}

static void add_track(struct st_load *slots, size_t count, const struct st_track *track)
{
	const struct st_load *last = &slots[count - 1];
	struct st_load *slot = slots;

	st_array_for_each(span, &track->spans) {
		uint64_t from = span->start, to = st_span_end(track, span);

		while (from < to && st_reason_is_active(span->reason)) {
			uint64_t ns;

			while (slot < last && slot[1].start <= from)
				slot++;
			ns = MIN(to, slot->start + slot->ns) - from;
			*(span->reason == ST_REASON_ONCPU ? &slot->running_ns : &slot->runnable_ns) += ns;
			from += ns;
		}
	}
}

struct st_load *st_history_load(const struct st_history *history, size_t *count)
{
	struct st_load *slots;

	*count = MAX(MIN(*count, history->wall_ns), 1);
	slots = calloc(*count, sizeof(*slots));
	if (!slots)
		return NULL;
	for (size_t i = 0; i < *count; i++) {
		slots[i].start = slot_start(history->wall_ns, i, *count);
		slots[i].ns = slot_start(history->wall_ns, i + 1, *count) - slots[i].start;
	}
	st_array_for_each(track, &history->tracks)
		if (!(*track)->hidden)
			add_track(slots, *count, *track);
	return slots;
}
