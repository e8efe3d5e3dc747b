// SPDX-License-Identifier: GPL-2.0
/* One thread's spans. */
#include <sys/param.h>

#include "base/fail.h"
#include "history.h"

void track_add_span(struct track *track, uint64_t start, unsigned int reason, uint32_t file)
{
	if (track->spans.count)
		start = MAX(start, track_last(track)->start);
	*must(st_array_push(&track->spans)) = (struct span){
		.start = start, .on = file, .waker = NO_TRACK, .reason = reason,
	};
}

const struct span *track_span_before(const struct track *track, uint64_t time)
{
	size_t low = 0, high = track->spans.count - 1;

	while (low < high) {
		size_t middle = (low + high + 1) / 2;

		if (track->spans.items[middle].start < time)
			low = middle;
		else
			high = middle - 1;
	}
	return &track->spans.items[low];
}

uint64_t track_last_active(const struct track *track, uint64_t time)
{
	const struct span *span;

	time = MIN(time, track->end);
	if (time <= track_begin(track))
		return 0;
	span = track_span_before(track, time);
	if (reason_is_active(span->reason) || span->reason == REASON_LOST)
		return time;
	/* On a coarse clock it can wake and do its work within one tick. */
	if (span != track_last(track) && span[1].start == time)
		return time;
	return span->start > track_begin(track) ? span->start : 0;
}
