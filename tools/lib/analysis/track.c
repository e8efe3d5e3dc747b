// SPDX-License-Identifier: GPL-2.0
/* One thread's spans. */
#include <sys/param.h>

#include "analysis/history.h"

int st_track_add_span(struct st_track *track, uint64_t start, unsigned int reason, uint32_t file)
{
	uint64_t earliest = track->spans.count ? st_track_last(track)->start : 0;
	struct st_span *span = st_array_push(&track->spans);

	if (!span)
		return -ENOMEM;
	*span = (struct st_span){
		.start = MAX(start, earliest), .on = file, .waker = ST_NO_TRACK, .reason = reason,
	};
	return 0;
}

const struct st_span *st_track_span_before(const struct st_track *track, uint64_t time)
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

uint64_t st_track_last_active(const struct st_track *track, uint64_t time)
{
	const struct st_span *span;

	time = MIN(time, track->end);
	if (time <= st_track_begin(track))
		return 0;
	span = st_track_span_before(track, time);
	if (st_reason_is_active(span->reason) || span->reason == ST_PATH_LOST)
		return time;
	/* On a coarse clock it can wake and do its work within one tick. */
	if (span != st_track_last(track) && span[1].start == time)
		return time;
	return span->start > st_track_begin(track) ? span->start : 0;
}
