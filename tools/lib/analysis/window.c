// SPDX-License-Identifier: GPL-2.0
/* A history for part of a run, or for some of its threads. */
#include <string.h>
#include <sys/param.h>

#include "analysis/history.h"

static uint64_t shifted(uint64_t time, uint64_t begin, uint64_t end)
{
	return MIN(MAX(time, begin), end) - begin;
}

static void cut_track(struct st_track *track, uint64_t begin, uint64_t end)
{
	const struct st_span *last = st_track_span_before(track, end);
	const struct st_span *first = MIN(st_track_span_before(track, begin + 1), last);

	track->hidden |= track->end <= begin || st_track_begin(track) >= end;
	if (st_track_begin(track) < begin) {
		track->earlier = true;
		track->creator = ST_NO_TRACK;
	}
	if (track->end > end) {
		track->outlasts = true;
		track->ended = false;
		track->execed = false;
	}
	track->spans.count = last - first + 1;
	memmove(track->spans.items, first, track->spans.count * sizeof(*first));
	st_array_for_each(span, &track->spans)
		span->start = shifted(span->start, begin, end);
	track->end = shifted(track->end, begin, end);
}

static void hide_processes(struct st_history *history)
{
	st_array_for_each(process, &history->processes)
		(*process)->hidden = true;
	st_array_for_each(track, &history->tracks)
		(*track)->process->hidden &= (*track)->hidden;
}

void st_history_cut(struct st_history *history, uint64_t begin, uint64_t end)
{
	st_array_for_each(track, &history->tracks)
		cut_track(*track, begin, end);
	st_array_for_each(process, &history->processes) {
		(*process)->begin = shifted((*process)->begin, begin, end);
		(*process)->end = shifted((*process)->end, begin, end);
	}
	hide_processes(history);
	history->begin += begin;
	history->origin_ns = begin;
	history->wall_ns = end - begin;
}

void st_history_filter(struct st_history *history, bool (*wanted)(const struct st_track *track, void *data),
		       void *data)
{
	st_array_for_each(track, &history->tracks) {
		if ((*track)->hidden || wanted(*track, data))
			continue;
		(*track)->hidden = true;
		/* What is left does not end when the command does. */
		if ((*track)->process->origin == history->root)
			history->root = NULL;
	}
	hide_processes(history);
}
