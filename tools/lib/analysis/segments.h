/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The segments of a path. Most are just one span after another of the same track, so a run
 * of those is kept as one leg. They are added latest first, and are read in time order.
 */
#ifndef ST_ANALYSIS_SEGMENTS_H
#define ST_ANALYSIS_SEGMENTS_H

#include "analysis/history.h"

/* It lasts until the next segment's start, or the end of the path. */
struct st_segment {
	uint64_t start;
	uint32_t track;		/* ST_NO_TRACK only with ST_PATH_UNWATCHED */
	uint32_t on;
	uint32_t behind;	/* with "awaited": the lock or the peer that was waited on meanwhile, or 0 */
	uint8_t reason;
	uint8_t ended_by;
	bool awaited;		/* a request, or a thread that was held up, waited for this */
	bool idle;		/* never with "awaited" */
};

struct st_leg {
	struct st_segment first;
	uint32_t rest;		/* the span of its track that is the second segment; 0 if there can be none */
	uint32_t count;		/* of the segments in this leg and all later ones */
};

/* Start from zero, and set "history", which must be settled, and "end". */
struct st_segments {
	const struct st_history *history;
	uint64_t end;

	ST_ARRAY(struct st_leg) legs;	/* latest first */
};

/* A place among the segments. */
struct st_segment_cursor {
	struct st_segment segment;
	uint64_t ns;

	/* Private. */
	const struct st_segments *segments;
	const struct st_leg *leg;
	const struct st_span *next;	/* the leg's next segment, if any is left */
	size_t left;
};

/* A span of the track of @like, and awaited as that is. */
static inline struct st_segment st_segment_of(const struct st_history *history, const struct st_segment *like,
					      const struct st_span *span)
{
	const struct st_wait *wait = st_span_wait(history, span);

	return (struct st_segment){ span->start, like->track, wait->on, like->behind, span->reason, wait->ended_by,
				    like->awaited, wait->idle && !like->awaited };
}

static inline size_t st_segments_count(const struct st_segments *segments)
{
	return segments->legs.count ? segments->legs.items[segments->legs.count - 1].count : 0;
}

/*
 * Adds one before the others, or lets the earliest start there if it is of the same state.
 * @span, which may be NULL, is the one of its track that it was made from. Returns 0 or -ENOMEM.
 */
int st_segments_prepend(struct st_segments *segments, struct st_segment segment, const struct st_span *span);
/* Forgets the time before @time, but always keeps a segment. There must be one. */
void st_segments_cut(struct st_segments *segments, uint64_t time);

/* These return false past the last segment. */
bool st_segments_seek(const struct st_segments *segments, size_t index, struct st_segment_cursor *cursor);
bool st_segments_next(struct st_segment_cursor *cursor);

/* Declares @at, a cursor at each in turn. */
#define st_segments_for_each(at, all)								\
	for (struct st_segment_cursor cursor_, *at = st_segments_seek(all, 0, &cursor_) ? &cursor_ : NULL;	\
	     at; at = st_segments_next(at) ? at : NULL)

#endif /* ST_ANALYSIS_SEGMENTS_H */
