/* SPDX-License-Identifier: GPL-2.0 */
/* For the library's own sources, which give millions of events. */
#ifndef ST_TIMELINE_FEED_H
#define ST_TIMELINE_FEED_H

#include <systrace/timeline.h>

/* systrace_timeline_emit(), for an event of this library's size and of a known type. */
int st_timeline_emit(struct systrace_timeline *timeline, struct systrace_event *event);

/*
 * A source's apply() may go on with its next records, unfetched, while they are earlier
 * than this. It can fall with any event, so look again each time.
 */
const uint64_t *st_timeline_horizon(const struct systrace_timeline *timeline);

struct st_stacks;

/* The records of stacks/records.h are no events. They go to @stacks, which stays the caller's. */
void st_timeline_keep_stacks(struct systrace_timeline *timeline, struct st_stacks *stacks);
int st_timeline_take_stacks(struct systrace_timeline *timeline, const struct st_record *record);

#endif /* ST_TIMELINE_FEED_H */
