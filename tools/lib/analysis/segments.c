// SPDX-License-Identifier: GPL-2.0
#include "analysis/segments.h"

static struct st_leg *earliest_leg(const struct st_segments *segments)
{
	return segments->legs.count ? &segments->legs.items[segments->legs.count - 1] : NULL;
}

static const struct st_track *track_of(const struct st_segments *segments, const struct st_leg *leg)
{
	return st_track_at(segments->history, leg->first.track);
}

static size_t length_of(const struct st_segments *segments, const struct st_leg *leg)
{
	return leg->count - (leg == segments->legs.items ? 0 : leg[-1].count);
}

static uint64_t end_of(const struct st_segments *segments, const struct st_leg *leg)
{
	return leg == segments->legs.items ? segments->end : leg[-1].first.start;
}

static bool same_role(struct st_segment a, struct st_segment b)
{
	return a.track == b.track && a.awaited == b.awaited && a.behind == b.behind;
}

static bool same_state(struct st_segment a, struct st_segment b)
{
	return a.reason == b.reason && a.on == b.on && a.ended_by == b.ended_by && a.idle == b.idle &&
	       same_role(a, b);
}

/* Whether the leg's first segment can be told from its span, as the rest are. */
static bool begins_with_span(const struct st_segments *segments, const struct st_leg *leg)
{
	const struct st_track *track = track_of(segments, leg);
	const struct st_span *span = leg->rest ? &track->spans.items[leg->rest - 1] : NULL;

	return span && span->start == leg->first.start &&
	       same_state(leg->first, st_segment_of(segments->history, &leg->first, span));
}

int st_segments_prepend(struct st_segments *segments, struct st_segment segment, const struct st_span *span)
{
	struct st_leg *leg = earliest_leg(segments);
	size_t count = st_segments_count(segments), rest = 0;

	if (leg && same_state(leg->first, segment)) {
		leg->first.start = segment.start;
		return 0;
	}
	if (count == UINT32_MAX)
		return -ENOMEM;
	if (leg && same_role(leg->first, segment) && begins_with_span(segments, leg)) {
		*leg = (struct st_leg){ segment, leg->rest - 1, count + 1 };
		return 0;
	}
	if (span)
		rest = span - st_track_at(segments->history, segment.track)->spans.items + 1;
	return st_array_append(&segments->legs, { segment, rest <= UINT32_MAX ? rest : 0, count + 1 });
}

void st_segments_cut(struct st_segments *segments, uint64_t time)
{
	struct st_leg *leg = earliest_leg(segments);

	for (; leg != segments->legs.items && end_of(segments, leg) <= time; leg--)
		segments->legs.count--;
	while (length_of(segments, leg) > 1) {
		const struct st_track *track = track_of(segments, leg);
		const struct st_span *second = &track->spans.items[leg->rest];

		if (second->start > time)
			break;
		*leg = (struct st_leg){
			st_segment_of(segments->history, &leg->first, second), leg->rest + 1, leg->count - 1,
		};
	}
	leg->first.start = time;
}

static void measure(struct st_segment_cursor *cursor)
{
	uint64_t end = cursor->left ? cursor->next->start : end_of(cursor->segments, cursor->leg);

	cursor->ns = end - cursor->segment.start;
}

static void enter(struct st_segment_cursor *cursor, const struct st_leg *leg, size_t offset)
{
	const struct st_track *track = track_of(cursor->segments, leg);

	cursor->leg = leg;
	cursor->left = track ? length_of(cursor->segments, leg) - 1 - offset : 0;
	cursor->next = track ? &track->spans.items[leg->rest + offset] : NULL;
	cursor->segment = leg->first;
	if (track && offset)
		cursor->segment = st_segment_of(cursor->segments->history, &leg->first, cursor->next - 1);
	measure(cursor);
}

bool st_segments_seek(const struct st_segments *segments, size_t index, struct st_segment_cursor *cursor)
{
	const struct st_leg *legs = segments->legs.items;
	size_t count = st_segments_count(segments), low = 0, high = segments->legs.count - 1;

	if (index >= count)
		return false;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (legs[middle].count < count - index)
			low = middle + 1;
		else
			high = middle;
	}
	cursor->segments = segments;
	enter(cursor, &legs[low], legs[low].count - (count - index));
	return true;
}

bool st_segments_next(struct st_segment_cursor *cursor)
{
	if (cursor->left) {
		cursor->segment = st_segment_of(cursor->segments->history, &cursor->leg->first, cursor->next++);
		cursor->left--;
		measure(cursor);
		return true;
	}
	if (cursor->leg == cursor->segments->legs.items)
		return false;
	enter(cursor, cursor->leg - 1, 0);
	return true;
}
