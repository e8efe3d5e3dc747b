// SPDX-License-Identifier: GPL-2.0
/* One thread's spans. */
#include <sys/param.h>

#include "analysis/history.h"
#include "util/units.h"

int st_span_own_wait(struct st_history *history, struct st_span *span, struct st_wait wait)
{
	if (history->waits.count == ST_WAITS_MAX || st_array_append(&history->waits, wait))
		return -ENOMEM;
	span->wait = history->waits.count - 1;
	return 0;
}

int st_span_share_wait(struct st_history *history, struct st_span *span, struct st_wait wait)
{
	size_t slot = (wait.on * 7 + wait.waker * 61 + wait.ended_by + wait.idle * 29) %
		      ARRAY_SIZE(history->recent_waits);
	const struct st_wait *known = &history->waits.items[history->recent_waits[slot]];

	if (known->on == wait.on && known->waker == wait.waker && known->ended_by == wait.ended_by &&
	    known->idle == wait.idle) {
		span->wait = history->recent_waits[slot];
		return 0;
	}
	if (st_span_own_wait(history, span, wait))
		return -ENOMEM;
	history->recent_waits[slot] = span->wait;
	return 0;
}

int st_track_grow(struct st_track *track)
{
	if (!st_array_push(&track->spans))
		return -ENOMEM;
	track->spans.count--;
	return 0;
}

void st_track_end(struct st_track *track, uint64_t time)
{
	struct st_span *spans = reallocarray(track->spans.items, track->spans.count, sizeof(*spans));

	if (spans) {
		track->spans.items = spans;
		track->spans.room = track->spans.count;
	}
	track->end = MAX(time, st_track_last(track)->start);
	track->ended = true;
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

uint64_t st_track_killed_at(const struct st_history *history, const struct st_track *track)
{
	const struct st_track *exiter = track->process->exiter;

	if (!track->killed || !track->process->exited || !exiter)
		return 0;
	return st_track_last_active(exiter, excess(MIN(track->exit_at, exiter->exit_at), history->begin));
}
