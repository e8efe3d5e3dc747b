/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The totals of part of a run: a window of time, some of its threads, or both.
 *
 *	st_part_new(), st_part_choose(), st_part_visit() with every event, st_part_cut()
 *
 * A window's times come from STATE events, and its counters from the calls that end in it, so
 * adjoining windows sum to the whole. What no event tells of is in no window. Without a window
 * the module's counters are kept, and events are needed only for the neighbours.
 */
#ifndef ST_PART_H
#define ST_PART_H

#include <systrace/event.h>

#include "totals/totals.h"

#define ST_RUN_END UINT64_MAX

struct st_part;

/*
 * The window is from @begin up to @end, counted from the run's start. @events are those that the
 * run has, as enum st_events. @whole must outlast the part. NULL for lack of memory.
 */
struct st_part *st_part_new(const struct systrace_totals *whole, uint64_t begin, uint64_t end, uint32_t events);
void st_part_free(struct st_part *part);

/* Keeps only the threads that @wanted takes. Returns how many of them lived in the window, or -ENOMEM. */
long st_part_choose(struct st_part *part, bool (*wanted)(const struct systrace_thread *thread, void *data),
		    void *data);
/* Whether a thread is kept, by its process's key and its tid. */
bool st_part_has_thread(const struct st_part *part, uint64_t process, uint32_t tid);
/* Whether an event happened in the window, to a thread that is kept. */
bool st_part_has_event(const struct st_part *part, const struct systrace_event *event);

/* These two return 0 or -ENOMEM. */
int st_part_visit(struct st_part *part, const struct systrace_event *event);
/*
 * Once, after the last event. @totals were parsed from the same snapshot as the whole, and become
 * the part's. Names, labels and the ids of processes stay as they are in the whole.
 */
int st_part_cut(struct st_part *part, struct systrace_totals *totals);

#endif /* ST_PART_H */
