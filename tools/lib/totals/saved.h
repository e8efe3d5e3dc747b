/* SPDX-License-Identifier: GPL-2.0 */
/* What a flight recorder's save has in its snapshot, besides the totals of its window. */
#ifndef ST_TOTALS_SAVED_H
#define ST_TOTALS_SAVED_H

#include "systrace_records.h"
#include "util/containers.h"

#define ST_REC_SAVED (ST_REC_USER + 10)

enum st_trigger {
	ST_TRIGGER_NONE,	/* not a save */
	ST_TRIGGER_SIGNAL,
	ST_TRIGGER_STALL,
	ST_TRIGGER_EXIT,
	ST_TRIGGER_OTHER,	/* of a later version */
};

enum st_saved_flags {
	ST_SAVED_CUT		= 1 << 0,	/* the limit on size made the window shorter */
	ST_SAVED_UNANNOTATED	= 1 << 1,	/* /proc did not answer: no cgroups, titles or owners of locks */
};

/* With ST_TRIGGER_STALL the incident's STALL records follow, the likeliest cause first. */
struct st_rec_saved {
	struct st_record h;	/* flags: enum st_saved_flags */
	uint64_t keep_ns;
	uint32_t trigger;	/* enum st_trigger */
	uint32_t status;	/* the command's, as a shell gives it */
};

struct st_stalls {
	struct st_rec_stall *items;
	size_t count, room;
};

static inline const char *st_trigger_name(enum st_trigger trigger)
{
	static const char *const names[] = {
		[ST_TRIGGER_SIGNAL] = "signal", [ST_TRIGGER_STALL] = "stall",
		[ST_TRIGGER_EXIT] = "exit", [ST_TRIGGER_OTHER] = "other",
	};

	return names[trigger];
}

#endif /* ST_TOTALS_SAVED_H */
