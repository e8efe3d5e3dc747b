// SPDX-License-Identifier: GPL-2.0
/*
 * The walk goes back in time from the end, in one thread at a time. Where another
 * thread ended this one's wait, or made it, the walk goes on in that other thread.
 *
 * What a command waited for is its own work, so the walk stays with the waker. Other
 * wakers have lives of their own, and so has whoever holds a kernel lock. There the
 * walk makes a detour: it follows the waker only as far back as the wait's start, and
 * then returns to the waiter. Detours nest.
 *
 * A command has housekeepers too, which a timer wakes, and which then get in a busy
 * thread's way. That shows only when the walk reaches the timer. It then takes back its
 * steps as far as the start of the wait, and goes on in the waiter.
 *
 * Each step covers the time from some earlier instant up to "now", or moves to
 * another thread. Moves at one instant are bounded, and so are the steps taken back. So
 * the walk ends, whatever the records say, and its segments sum to the wall time.
 */
#include <string.h>
#include <sys/param.h>

#include "analysis/path.h"

#define HOPS_MAX	64
#define WAITERS_KEPT	16
#define NEAR_SPANS	8
#define STEPS_PER_SPAN	8	/* past that, none is taken back */

/* A wait that is being explained by its waker. */
struct detour {
	struct st_segment wait;
	uint64_t start;		/* the wait's, or an outer detour's if that is later */
};

/* A wait whose waker the walk has stayed with. */
struct waiter {
	const struct st_track *track;
	const struct st_span *wait;
};

struct walk {
	struct systrace_path *path;
	const struct st_track *track;
	uint64_t now;
	unsigned int hops;	/* to a waker, since "now" last moved */

	ST_ARRAY(struct detour) detours;	/* the innermost last */
	struct waiter waiters[WAITERS_KEPT];	/* the last ones left, in that order */
	unsigned int waiter_count;
	size_t *visited;	/* for each track, the span that the walk was last in */
	int64_t steps_left;
	bool always_returns;
	int error;
};

static const struct detour *detour_of(const struct walk *walk)
{
	return walk->detours.count ? &walk->detours.items[walk->detours.count - 1] : NULL;
}

/* How far back the walk may go in its present thread. */
static uint64_t limit_of(const struct walk *walk)
{
	return walk->detours.count ? detour_of(walk)->start : 0;
}

/* @span is the one that @segment was made from, or NULL. */
static void cover(struct walk *walk, struct st_segment segment, const struct st_span *span)
{
	segment.start = MAX(segment.start, limit_of(walk));
	if (segment.start >= walk->now)
		return;
	walk->now = segment.start;
	walk->hops = 0;
	walk->error = walk->error ?: st_segments_prepend(&walk->path->segments, segment, span);
}

/* On a detour, time that the waker does not account for stays with the wait. */
static void cover_unwatched(struct walk *walk, uint64_t start)
{
	struct st_segment segment = { .track = ST_NO_TRACK, .reason = ST_PATH_UNWATCHED };

	if (walk->detours.count) {
		segment = detour_of(walk)->wait;
		segment.ended_by = ST_ENDED_BY_UNWATCHED;
	}
	segment.start = start;
	cover(walk, segment, NULL);
}

static void add_gap(struct walk *walk, uint64_t start)
{
	start = MAX(start, limit_of(walk));
	walk->error = walk->error ?: st_array_append(&walk->path->gaps, {
		.tid = walk->track->tid, .comm = walk->track->comm,
		.start_ns = start, .ns = walk->now - start,
	});
}

static void leave_at_birth(struct walk *walk)
{
	const struct st_history *history = &walk->path->history;
	const struct st_track *track = walk->track;
	const struct st_track *next = st_track_at(history, track->creator);

	/* It was not born here: it came into the watch. */
	if (track->earlier && !next && walk->detours.count) {
		walk->track = NULL;
		return;
	}
	if (!next && !track->earlier && track->index)
		add_gap(walk, walk->now);
	/* A creator has a lower index, unless its BEGIN came late. This rules out a loop. */
	if (!next || (next->index > track->index && st_track_begin(next) >= walk->now))
		next = st_track_at(history, track->neighbour);
	walk->track = next;
}

static void keep_waiter(struct walk *walk, const struct st_span *wait)
{
	/* Whatever makes a child or a pipeline's stage late makes the command late. */
	if (wait->reason == ST_REASON_CHILD || wait->reason == ST_REASON_PIPE)
		return;
	if (walk->waiter_count == WAITERS_KEPT)
		memmove(walk->waiters, walk->waiters + 1, --walk->waiter_count * sizeof(*walk->waiters));
	walk->waiters[walk->waiter_count++] = (struct waiter){ walk->track, wait };
}

static const struct st_wait *wait_of(const struct walk *walk, const struct st_span *span)
{
	return st_span_wait(&walk->path->history, span);
}

static bool timed_out(const struct walk *walk, const struct st_span *span)
{
	return wait_of(walk, span)->ended_by == ST_ENDED_BY_INTERRUPT &&
	       (span->reason == ST_REASON_FUTEX || span->reason == ST_REASON_POLL || span->reason == ST_REASON_SLEEP);
}

/* Whether the waiter went about its own work during @sleep, which ends now, and met the sleeper soon after. */
static bool met_by_chance(const struct walk *walk, const struct waiter *waiter, const struct st_span *sleep)
{
	const struct st_span *then = st_track_span_before(waiter->track, walk->now);
	uint32_t waker = wait_of(walk, then)->waker;
	bool needed_it = wait_of(walk, then)->ended_by == ST_ENDED_BY_TASK &&
			 (waker == wait_of(walk, waiter->wait)->waker || waker == walk->track->index);

	if (waiter->wait->start < walk->now || waiter->wait->start - walk->now >= walk->now - sleep->start)
		return false;
	if (then->start >= walk->now || needed_it || timed_out(walk, then))
		return false;
	return then->start > sleep->start || st_reason_is_active(then->reason);
}

/* Forgets what was found for the time before @time. */
static void take_back(struct walk *walk, uint64_t time)
{
	typeof(walk->path->gaps) *gaps = &walk->path->gaps;

	st_segments_cut(&walk->path->segments, time);
	for (; gaps->count && gaps->items[gaps->count - 1].start_ns < time; gaps->count--) {
		struct systrace_gap *gap = &gaps->items[gaps->count - 1];

		if (gap->start_ns + gap->ns > time) {
			gap->ns -= time - gap->start_ns;
			gap->start_ns = time;
			break;
		}
	}
	walk->now = time;
}

static bool leave_housekeeper(struct walk *walk, const struct st_span *span)
{
	if (!timed_out(walk, span) || walk->detours.count || walk->steps_left <= 0 ||
	    st_span_end(walk->track, span) != walk->now)
		return false;
	for (unsigned int i = walk->waiter_count; i--;) {
		if (!met_by_chance(walk, &walk->waiters[i], span))
			continue;
		take_back(walk, walk->waiters[i].wait->start);
		walk->track = walk->waiters[i].track;
		walk->waiter_count = i;
		return true;
	}
	return false;
}

/*
 * A wake-up's time is when it arrives, and by then the waker may have blocked or
 * ended. The time from then on counts as part of the wait.
 */
static bool follow_waker(struct walk *walk, const struct st_span *wait, struct st_segment segment)
{
	const struct st_track *waker = st_track_at(&walk->path->history, wait_of(walk, wait)->waker);

	if (segment.ended_by != ST_ENDED_BY_TASK || !st_reason_leads_to_waker(wait->reason) ||
	    st_span_end(walk->track, wait) != walk->now || walk->hops++ == HOPS_MAX)
		return false;
	segment.start = st_track_last_active(waker, walk->now);
	if (segment.start <= wait->start)
		return false;
	cover(walk, segment, wait);
	if (walk->always_returns || st_path_reason_bucket(wait->reason) == ST_BUCKET_KLOCK) {
		const struct detour detour = { segment, MAX(wait->start, limit_of(walk)) };

		walk->error = walk->error ?: st_array_append(&walk->detours, detour);
	} else if (!walk->detours.count) {
		keep_waiter(walk, wait);
	}
	walk->track = waker;
	return true;
}

/* st_track_span_before(), which is mostly just before where the walk last was in this track. */
static const struct st_span *span_now(struct walk *walk)
{
	const struct st_track *track = walk->track;
	const struct st_span *spans = track->spans.items;
	size_t *visited = &walk->visited[track->index], at = *visited;

	if (spans[at].start >= walk->now && spans[at - MIN(at, NEAR_SPANS)].start < walk->now) {
		while (spans[at].start >= walk->now)
			at--;
	} else {
		at = st_track_span_before(track, walk->now) - spans;
	}
	*visited = at;
	return &spans[at];
}

static void step(struct walk *walk)
{
	const struct st_track *track = walk->track;
	const struct st_span *span;
	struct st_segment segment;

	if (walk->now == limit_of(walk)) {
		walk->track = st_track_at(&walk->path->history, detour_of(walk)->wait.track);
		walk->detours.count--;
		return;
	}
	if (!track) {
		cover_unwatched(walk, 0);
		return;
	}
	if (walk->now <= st_track_begin(track)) {
		leave_at_birth(walk);
		return;
	}
	if (walk->now > track->end) {
		cover_unwatched(walk, track->end);
		return;
	}
	span = span_now(walk);
	segment = st_segment_of(&walk->path->history, track->index, span);
	if (follow_waker(walk, span, segment) || leave_housekeeper(walk, span))
		return;
	if (span->reason == ST_PATH_LOST)
		add_gap(walk, span->start);
	cover(walk, segment, span);
}

/* The last thread of the watched command if that has ended, or else the last to run. */
static const struct st_track *last_track(const struct st_history *history)
{
	const struct st_track *busiest = NULL, *of_root = NULL;
	bool root_lives = false;
	uint64_t latest = 0;

	st_array_for_each(item, &history->tracks) {
		const struct st_track *track = *item;
		const struct systrace_process *totals = track->process->totals;
		bool kernel = totals && totals->flags & ST_PROCESS_KERNEL;
		uint64_t active = kernel ? 0 : st_track_last_active(track, history->wall_ns);

		if (!busiest || active > latest) {
			busiest = track;
			latest = active;
		}
		if (track->process->origin != history->root)
			continue;
		root_lives |= !track->ended;
		if (!of_root || track->end >= of_root->end)
			of_root = track;
	}
	return of_root && !root_lives ? of_root : busiest;
}

static void reverse(struct systrace_gap *gaps, size_t count)
{
	for (size_t i = 0, j = count; i + 1 < j--; i++) {
		struct systrace_gap swapped = gaps[i];

		gaps[i] = gaps[j];
		gaps[j] = swapped;
	}
}

int st_path_walk(struct systrace_path *path, const struct st_track *last)
{
	const struct st_track *usual = last_track(&path->history);
	struct walk walk = {
		.path = path, .track = last ?: usual, .now = path->history.wall_ns,
		.always_returns = last || !path->history.root,
		.visited = calloc(path->history.tracks.count + 1, sizeof(size_t)),
	};

	if (!walk.visited)
		return -ENOMEM;
	/* From a command's end to the watch's, systrace is waking up to stop it. */
	if (usual && walk.track == usual && usual->process->origin == path->history.root)
		cover(&walk, (struct st_segment){
			.start = usual->end, .track = usual->index, .reason = ST_REASON_TRACER,
		}, NULL);
	st_array_for_each(track, &path->history.tracks)
		walk.steps_left += STEPS_PER_SPAN * (int64_t)(*track)->spans.count;
	for (; walk.now && !walk.error; walk.steps_left--)
		step(&walk);
	st_array_free(&walk.detours);
	free(walk.visited);
	reverse(path->gaps.items, path->gaps.count);
	return walk.error;
}
