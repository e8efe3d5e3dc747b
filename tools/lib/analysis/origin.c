// SPDX-License-Identifier: GPL-2.0
/* Which thread the walk begins in. */
#include "analysis/path.h"

static bool is_candidate(const struct st_track *track)
{
	const struct systrace_process *totals = track->process->totals;

	return !track->hidden && !(totals && totals->flags & ST_PROCESS_KERNEL);
}

/* The time that it ran or was held up. For a thread that never ran, only half counts. */
static uint64_t busy_ns(const struct st_history *history, const struct st_track *track, uint64_t *idle_ns)
{
	uint64_t ns = 0;
	bool ran = false;

	*idle_ns = 0;
	st_array_for_each(span, &track->spans) {
		if (span->reason < ST_REASONS)
			*(st_span_wait(history, span)->idle ? idle_ns : &ns) += st_span_end(track, span) - span->start;
		ran |= span->reason == ST_REASON_ONCPU;
	}
	return ran ? ns : ns / 2;
}

/* In a service the last thread to run is often a timer's, which would show nothing but its sleep. */
static const struct st_track *unless_idle(const struct st_history *history, const struct st_track *last)
{
	uint64_t idle_ns, most = busy_ns(history, last, &idle_ns);
	const struct st_track *busiest = last;

	if (idle_ns <= most)
		return last;
	st_array_for_each(track, &history->tracks) {
		uint64_t ns = is_candidate(*track) ? busy_ns(history, *track, &idle_ns) : 0;

		if (ns > most) {
			most = ns;
			busiest = *track;
		}
	}
	return busiest;
}

const struct st_track *st_path_last_track(const struct st_history *history, const struct st_track **latest_active)
{
	const struct st_track *last = NULL, *of_root = NULL;
	bool root_lives = false;
	uint64_t latest = 0;

	st_array_for_each(item, &history->tracks) {
		const struct st_track *track = *item;
		uint64_t active = is_candidate(track) ? st_track_last_active(track, history->wall_ns) : 0;

		if (track->hidden)
			continue;
		if (!last || active > latest) {
			last = track;
			latest = active;
		}
		if (track->process->origin != history->root)
			continue;
		root_lives |= !track->ended;
		if (!of_root || track->end >= of_root->end)
			of_root = track;
	}
	*latest_active = of_root && !root_lives ? of_root : last;
	if (of_root && !root_lives)
		return of_root;
	return last ? unless_idle(history, last) : NULL;
}
