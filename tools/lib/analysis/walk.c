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
 * steps as far as the start of the wait, and goes on in the waiter. Earlier meetings of
 * the same round are then known for what they are, and are detours.
 *
 * A request's path is all detours, within the request. There a wait lasts from when it was first
 * begun, though timers interrupted it, and a wait for an answer from when the question was sent.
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
#define STEPS_PER_SPAN	8	/* past that, none is taken back, and the path says so */

/* A wait that is being explained by its waker. */
struct detour {
	struct st_segment wait;
	uint64_t start;		/* the wait's, or an outer detour's if that is later */
	const struct st_track *resumes;
	struct st_segment like;	/* its "awaited" and "behind" are those of the detour's segments */
};

/* A span, and who went before it. */
struct stretch {
	uint64_t start;
	const struct st_track *before;
};

/* A wait whose waker the walk has stayed with. */
struct waiter {
	const struct st_track *track;
	const struct st_span *wait;
};

/* A sleep that a timer ended. */
struct nap {
	const struct st_track *track;
	const struct st_span *span;
};

struct walk {
	struct systrace_path *path;
	const struct st_requests *requests;	/* on a request's path */
	const struct st_track *track;
	uint64_t now;
	unsigned int hops;	/* to a waker, since "now" last moved */

	ST_ARRAY(struct detour) detours;	/* the innermost last */
	struct waiter waiters[WAITERS_KEPT];	/* the last ones left, in that order */
	unsigned int waiter_count;
	struct nap left;		/* the last that was taken back */
	uint32_t left_waker;		/* the track that had led to it */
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
	return walk->detours.count ? detour_of(walk)->start : walk->path->begin;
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
	if (walk->waiter_count == WAITERS_KEPT)
		memmove(walk->waiters, walk->waiters + 1, --walk->waiter_count * sizeof(*walk->waiters));
	walk->waiters[walk->waiter_count++] = (struct waiter){ walk->track, wait };
}

static const struct st_wait *wait_of(const struct walk *walk, const struct st_span *span)
{
	return st_span_wait(&walk->path->history, span);
}

/* Whatever makes a child, a pipeline's stage or a server's next request late makes the waiter late. */
static bool may_be_chance(const struct walk *walk, const struct st_span *wait)
{
	return wait->reason != ST_REASON_CHILD && wait->reason != ST_REASON_PIPE &&
	       !(st_path_reason_bucket(wait->reason) == ST_BUCKET_NET && wait_of(walk, wait)->idle);
}

static bool timed_out(const struct walk *walk, const struct st_span *span)
{
	return wait_of(walk, span)->ended_by == ST_ENDED_BY_INTERRUPT &&
	       (span->reason == ST_REASON_FUTEX || span->reason == ST_REASON_POLL || span->reason == ST_REASON_SLEEP);
}

/* Whether the waiter went about its own work during @nap, and met the sleeper soon after. */
static bool met_by_chance(const struct walk *walk, struct waiter waiter, struct nap nap)
{
	const uint64_t woke = st_span_end(nap.track, nap.span);
	const struct st_span *then = st_track_span_before(waiter.track, woke);
	uint32_t waker = wait_of(walk, then)->waker;
	bool needed_it = wait_of(walk, then)->ended_by == ST_ENDED_BY_TASK &&
			 (waker == wait_of(walk, waiter.wait)->waker || waker == nap.track->index);

	if (waiter.wait->start < woke || waiter.wait->start - woke >= woke - nap.span->start)
		return false;
	if (then->start >= woke || needed_it || timed_out(walk, then))
		return false;
	return then->start > nap.span->start || st_reason_is_active(then->reason);
}

/* To go all the way to the timer from each of many meetings would take the square of their number. */
static bool meets_again(const struct walk *walk, const struct st_span *wait)
{
	return walk->left.track && !walk->detours.count && may_be_chance(walk, wait) &&
	       wait_of(walk, wait)->waker == walk->left_waker &&
	       met_by_chance(walk, (struct waiter){ walk->track, wait }, walk->left);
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
	const struct nap nap = { walk->track, span };

	if (!timed_out(walk, span) || walk->detours.count || st_span_end(walk->track, span) != walk->now)
		return false;
	for (unsigned int i = walk->waiter_count; i--;) {
		if (!met_by_chance(walk, walk->waiters[i], nap))
			continue;
		if (walk->steps_left <= 0) {
			walk->path->housekeepers_until = MAX(walk->path->housekeepers_until, walk->waiters[i].wait->start);
			return false;
		}
		walk->left = nap;
		walk->left_waker = wait_of(walk, walk->waiters[i].wait)->waker;
		take_back(walk, walk->waiters[i].wait->start);
		walk->track = walk->waiters[i].track;
		walk->waiter_count = i;
		return true;
	}
	return false;
}

static const struct st_history_file *file_of(const struct walk *walk, uint32_t on)
{
	return on ? &walk->path->history.files.items[on - 1] : NULL;
}

static void begin_detour(struct walk *walk, struct st_segment wait, struct stretch stretch)
{
	unsigned int bucket = st_path_reason_bucket(wait.reason);
	struct detour detour = { wait, MAX(stretch.start, limit_of(walk)), stretch.before, wait };

	detour.like.awaited = !wait.idle;
	if (!wait.idle && !wait.behind && wait.on && (bucket == ST_BUCKET_ULOCK || bucket == ST_BUCKET_NET))
		detour.like.behind = wait.on;
	walk->error = walk->error ?: st_array_append(&walk->detours, detour);
}

/*
 * A wake-up's time is when it arrives, and by then the waker may have blocked or
 * ended. The time from then on counts as part of the wait.
 */
static bool follow_waker(struct walk *walk, const struct st_span *wait, struct st_segment segment,
			 struct stretch stretch)
{
	const struct st_track *waker = st_track_at(&walk->path->history, wait_of(walk, wait)->waker);
	bool outlasts = walk->track->outlasts && wait == st_track_last(walk->track);

	if (segment.ended_by != ST_ENDED_BY_TASK || !st_reason_leads_to_waker(wait->reason) ||
	    st_span_end(walk->track, wait) != walk->now || walk->hops++ == HOPS_MAX)
		return false;
	/* A wait that goes on past the window is for whatever its waker is doing at the window's end. */
	outlasts = outlasts && waker->outlasts && st_track_begin(waker) < walk->now;
	segment.start = outlasts ? walk->now : st_track_last_active(waker, walk->now);
	if (segment.start <= wait->start)
		return false;
	cover(walk, segment, wait);
	if (walk->always_returns || st_path_reason_bucket(wait->reason) == ST_BUCKET_KLOCK || meets_again(walk, wait))
		begin_detour(walk, segment, stretch);
	else if (!walk->detours.count && may_be_chance(walk, wait))
		keep_waiter(walk, wait);
	walk->track = waker;
	return true;
}

/* The first of the waits that timers broke one wait into. Between two, the thread hardly ran. */
static const struct st_span *first_try(const struct walk *walk, const struct st_span *wait)
{
	const struct st_span *first = walk->track->spans.items, *before;
	bool polls = wait->reason == ST_REASON_POLL || st_path_reason_bucket(wait->reason) == ST_BUCKET_NET;

	for (; wait > first && wait->start > limit_of(walk); wait = before) {
		for (before = wait - 1; before > first && st_reason_is_active(before->reason);)
			before--;
		if (!timed_out(walk, before) || wait->start - before[1].start > (before[1].start - before->start) / 10)
			break;
		if (polls ? before->reason != ST_REASON_POLL :
			    before->reason != wait->reason || wait_of(walk, before)->on != wait_of(walk, wait)->on)
			break;
	}
	return wait;
}

/* For a request's path. */
static struct stretch whole_wait(const struct walk *walk, const struct st_span *wait, struct st_segment *segment)
{
	const struct st_history_file *file = file_of(walk, segment->on);
	const struct st_request *sent = NULL;

	if (st_reason_is_active(wait->reason) || st_span_end(walk->track, wait) != walk->now)
		return (struct stretch){ wait->start, walk->track };
	/* What a client does between its requests is no part of any. */
	if (file && file->serves && segment->ended_by != ST_ENDED_BY_NOTHING)
		segment->ended_by = ST_ENDED_BY_NONE;
	else if (file && file->peer)
		sent = st_requests_answered(walk->requests, file, walk->now);
	if (sent && sent->begin < wait->start && sent->begin >= limit_of(walk))
		return (struct stretch){ sent->begin, sent->first };
	return (struct stretch){ first_try(walk, wait)->start, walk->track };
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

/* Nobody waited for what a thread was doing before its process's exit killed it. */
static bool leave_killed(struct walk *walk, struct st_segment segment, const struct st_span *span)
{
	uint64_t at = st_track_killed_at(&walk->path->history, walk->track);

	if (!at || at < span->start || at >= walk->now)
		return false;
	segment.start = at;
	cover(walk, segment, span);
	walk->track = walk->track->process->exiter;
	return true;
}

static void step(struct walk *walk)
{
	const struct st_track *track = walk->track;
	struct st_segment segment = { .awaited = walk->requests };
	const struct st_span *span;
	struct stretch stretch;

	if (walk->now == limit_of(walk)) {
		walk->track = detour_of(walk)->resumes;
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
	if (walk->detours.count)
		segment = detour_of(walk)->like;
	segment.track = track->index;
	segment = st_segment_of(&walk->path->history, &segment, span);
	stretch = walk->requests ? whole_wait(walk, span, &segment) : (struct stretch){ span->start, track };
	if (track->killed && st_reason_is_active(span->reason) && leave_killed(walk, segment, span))
		return;
	if (follow_waker(walk, span, segment, stretch) || leave_housekeeper(walk, span))
		return;
	if (span->reason == ST_PATH_LOST)
		add_gap(walk, span->start);
	segment.start = stretch.start;
	cover(walk, segment, span);
	walk->track = stretch.before;
}

static void reverse(struct systrace_gap *gaps, size_t count)
{
	for (size_t i = 0, j = count; i + 1 < j--; i++) {
		struct systrace_gap swapped = gaps[i];

		gaps[i] = gaps[j];
		gaps[j] = swapped;
	}
}

static int run(struct walk *walk)
{
	struct systrace_path *path = walk->path;

	walk->visited = calloc(path->history.tracks.count + 1, sizeof(*walk->visited));
	if (!walk->visited)
		return -ENOMEM;
	for (; walk->now > path->begin && !walk->error; walk->steps_left--)
		step(walk);
	st_array_free(&walk->detours);
	free(walk->visited);
	reverse(path->gaps.items, path->gaps.count);
	return walk->error;
}

int st_path_walk(struct systrace_path *path, const struct st_track *last)
{
	const struct st_track *latest, *usual = st_path_last_track(&path->history, &latest);
	const struct st_history_process *root = path->history.root;
	struct walk walk = {
		.path = path, .track = last ?: usual, .now = path->history.wall_ns,
		.always_returns = last || !root || root->hidden,
	};

	path->begin = 0;
	path->segments.end = walk.now;
	if (usual && !last && usual->end < latest->end) {
		/* The busiest thread ended early. What came after is the idle one's. */
		const struct st_segment unwatched = { .track = ST_NO_TRACK, .reason = ST_PATH_UNWATCHED };

		walk.error = st_array_append(&walk.detours, { unwatched, usual->end, usual });
		walk.track = latest;
	} else if (usual && walk.track == usual && usual->process->origin == root) {
		/* From a command's end to the watch's, systrace is waking up to stop it. */
		cover(&walk, (struct st_segment){
			.start = usual->end, .track = usual->index, .reason = ST_REASON_TRACER,
		}, NULL);
	}
	st_array_for_each(track, &path->history.tracks)
		walk.steps_left += STEPS_PER_SPAN * (int64_t)(*track)->spans.count;
	return run(&walk);
}

int st_path_walk_request(struct systrace_path *path, const struct st_requests *requests,
			 const struct st_request *request)
{
	path->begin = request->begin;
	path->segments.end = request->end;
	return run(&(struct walk){ path, requests, request->last, request->end, .always_returns = true });
}
