// SPDX-License-Identifier: GPL-2.0
/*
 * The walk goes back in time from the end, in one thread at a time. Where another
 * thread ended this one's wait, or made it, the walk goes on in that other thread.
 *
 * Each step covers the time from some earlier instant up to "now", or moves to
 * another thread. Moves at one instant are bounded, so the walk ends, whatever the
 * records say, and its segments sum to the wall time.
 */
#include "base/fail.h"
#include "path.h"

#define HOPS_MAX 64

struct walk {
	struct path *path;
	const struct track *track;
	uint64_t now;
	unsigned int hops;	/* to a waker, since "now" last moved */
};

static void cover(struct walk *walk, struct segment segment)
{
	typeof(walk->path->segments) *segments = &walk->path->segments;
	struct segment *later = segments->count ? &segments->items[segments->count - 1] : NULL;

	if (segment.start >= walk->now)
		return;
	walk->now = segment.start;
	walk->hops = 0;
	if (later && later->track == segment.track && later->reason == segment.reason &&
	    later->on == segment.on && later->ender == segment.ender)
		later->start = segment.start;
	else
		*must(st_array_push(segments)) = segment;
}

static void cover_unwatched(struct walk *walk, uint64_t start)
{
	cover(walk, (struct segment){ .start = start, .track = NO_TRACK, .reason = REASON_UNWATCHED });
}

static void add_gap(struct walk *walk, uint64_t start)
{
	*must(st_array_push(&walk->path->gaps)) = (struct gap){
		.start = start, .ns = walk->now - start, .track = walk->track->index,
	};
}

static void leave_at_birth(struct walk *walk)
{
	const struct history *history = walk->path->history;
	const struct track *track = walk->track;
	const struct track *next = track_at(history, track->creator);

	if (!next && !track->earlier && track->index)
		add_gap(walk, walk->now);
	/* A creator is older, unless its own BEGIN was held up: then only time can tell. */
	if (!next || (next->index > track->index && track_begin(next) >= walk->now))
		next = track_at(history, track->neighbour);
	walk->track = next;
}

/*
 * The wake-up is stamped when it arrives, and by then the waker may have blocked
 * or ended. That last stretch stays with the wait.
 */
static bool follow_waker(struct walk *walk, const struct span *wait, struct segment segment)
{
	const struct track *waker = track_at(walk->path->history, wait->waker);

	if (wait->ender != ENDER_TASK || !reason_leads_to_waker(wait->reason) ||
	    span_end(walk->track, wait) != walk->now || walk->hops++ == HOPS_MAX)
		return false;
	segment.start = track_last_active(waker, walk->now);
	if (segment.start <= wait->start)
		return false;
	cover(walk, segment);
	walk->track = waker;
	return true;
}

static void step(struct walk *walk)
{
	const struct track *track = walk->track;
	const struct span *span;
	struct segment segment;

	if (!track) {
		cover_unwatched(walk, 0);
		return;
	}
	if (walk->now <= track_begin(track)) {
		leave_at_birth(walk);
		return;
	}
	if (walk->now > track->end) {
		cover_unwatched(walk, track->end);
		return;
	}
	span = track_span_before(track, walk->now);
	segment = (struct segment){
		.start = span->start, .track = track->index, .on = span->on,
		.reason = span->reason, .ender = span->ender,
	};
	if (follow_waker(walk, span, segment))
		return;
	if (span->reason == REASON_LOST)
		add_gap(walk, span->start);
	cover(walk, segment);
}

/* A command ends with its own process. Until then, the run is where the work is. */
const struct track *path_last_track(const struct history *history)
{
	const struct track *busiest = NULL, *of_root = NULL;
	bool root_lives = false;
	uint64_t latest = 0;

	st_array_for_each(item, &history->tracks) {
		const struct track *track = *item;
		const struct st_process *totals = track->job->totals;
		bool kernel = totals && totals->flags & ST_PROCESS_KERNEL;
		uint64_t active = kernel ? 0 : track_last_active(track, history->wall_ns);

		if (!busiest || active > latest) {
			busiest = track;
			latest = active;
		}
		if (track->job->origin != history->root)
			continue;
		root_lives |= !track->ended;
		if (!of_root || track->end >= of_root->end)
			of_root = track;
	}
	return of_root && !root_lives ? of_root : busiest;
}

#define reverse(array)								\
	for (size_t i = 0, j = (array)->count; i + 1 < j--; i++) {		\
		typeof(*(array)->items) swapped = (array)->items[i];		\
										\
		(array)->items[i] = (array)->items[j];				\
		(array)->items[j] = swapped;					\
	}

void path_walk(struct path *path, const struct history *history, const struct track *last)
{
	struct walk walk = { .path = path, .track = last, .now = history->wall_ns };

	*path = (struct path){ .history = history };
	/* From a command's end to the watch's, systrace is waking up to stop it. */
	if (last && last == path_last_track(history) && last->job->origin == history->root)
		cover(&walk, (struct segment){
			.start = last->end, .track = last->index, .reason = ST_REASON_TRACER,
		});
	while (walk.now)
		step(&walk);
	reverse(&path->segments);
	reverse(&path->gaps);
}

void path_free(struct path *path)
{
	st_array_free(&path->segments);
	st_array_free(&path->gaps);
	st_array_free(&path->causes);
	free(path->job_ns);
}
