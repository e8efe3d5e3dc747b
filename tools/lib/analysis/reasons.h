/* SPDX-License-Identifier: GPL-2.0 */
/* The reasons of a history: the module's, and two for time of which nothing is known. */
#ifndef ST_ANALYSIS_REASONS_H
#define ST_ANALYSIS_REASONS_H

#include <stdbool.h>

#include "systrace_names.h"

/* Both are in the bucket ST_PATH_UNKNOWN. */
enum {
	ST_PATH_LOST = ST_REASONS,	/* its records were dropped */
	ST_PATH_UNWATCHED,		/* no watched thread accounts for it */
	ST_PATH_REASONS
};

enum { ST_PATH_UNKNOWN = ST_BUCKETS, ST_PATH_BUCKETS };

/* What ended a wait. */
enum st_ended_by {
	ST_ENDED_BY_NONE,	/* not a wait, or not known */
	ST_ENDED_BY_TASK,
	ST_ENDED_BY_UNWATCHED,	/* a task outside the watch */
	ST_ENDED_BY_INTERRUPT,
	ST_ENDED_BY_NETWORK,
	ST_ENDED_BY_KERNEL,
	ST_ENDED_BY_NOTHING,	/* it outlasted the watch */
};

/* As in util/names.h. */
unsigned int st_path_reason_bucket(unsigned int reason);
const char *st_path_reason_name(unsigned int reason);
const char *st_path_reason_key(unsigned int reason);
const char *st_path_bucket_name(unsigned int bucket);
/* "asleep", "in fsync": for a sentence. */
const char *st_path_reason_phrase(unsigned int reason);
/* NULL for ST_ENDED_BY_NONE. */
const char *st_ended_by_name(enum st_ended_by ended_by);

/* Running, or able to. */
static inline bool st_reason_is_active(unsigned int reason)
{
	return reason == ST_REASON_ONCPU || reason == ST_REASON_RUNQUEUE ||
	       reason == ST_REASON_PREEMPTED || reason == ST_REASON_THROTTLED;
}

/* Whether the path goes on in the task that ends such a wait. If not, the disk is the cause. */
bool st_reason_leads_to_waker(unsigned int reason);

#endif /* ST_ANALYSIS_REASONS_H */
