/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The last rounds of a watch's rings, in memory. Start from zero. Functions return 0 or -ENOMEM.
 *
 * A round can hold a few records from after its own end. So the last that was let go stays, as "first".
 */
#ifndef ST_FLIGHT_BACKLOG_H
#define ST_FLIGHT_BACKLOG_H

#include "flight/past.h"

/* Whole records of one CPU, or of -1. */
struct st_stretch {
	struct st_stretch *next;
	int32_t cpu;
	uint32_t size;
	uint8_t records[];
};

/* Records that the past will take, in time order. */
struct st_notes {
	struct st_note {
		const struct st_record *record;
		size_t order;
	} *items;
	size_t count, room;
};

struct st_round {
	struct st_round *next;
	struct st_stretch *stretches;
	struct st_block *block;		/* where it begins */
	struct st_notes notes;
	uint64_t until;
	size_t row_bytes;		/* about what the module keeps for it */
};

struct st_backlog {
	size_t thread_bytes;		/* set this: about what the module keeps of an ended thread */
	uint64_t floor;			/* every record from this time on is here; 0 if none was let go */
	struct st_round *first, *last;
	struct st_past past;		/* what the records before the floor have left */
	struct st_stalls stalls;	/* that have come, for the caller to take */
	size_t bytes;			/* with the module's */
	size_t freed_row_bytes;		/* the caller clears it */

	/* Private. */
	struct st_round *open;
	struct st_stretch **tail;
	struct st_notes notes;
	struct st_block *oldest, *newest, *spare;
	unsigned int spare_count;
};

/* An st_slice_fn. */
int st_backlog_add(void *data, int cpu, const void *records, size_t size);
int st_backlog_end_round(struct st_backlog *backlog, uint64_t until);
/* Lets go of the rounds that ended before @time, and of more while it takes more than @bytes. */
int st_backlog_trim(struct st_backlog *backlog, uint64_t time, size_t bytes);
/* The time, from @begin on, after which the records up to @end take at most about @bytes. It reads them all. */
uint64_t st_backlog_last_bytes(const struct st_backlog *backlog, uint64_t begin, uint64_t end, size_t bytes);
/* Brings the past up to @time, from the floor. Afterwards it can only be read. */
int st_backlog_fold(struct st_backlog *backlog, uint64_t time);
void st_backlog_free(struct st_backlog *backlog);

/* In no order of time. A "break" does not leave it. */
#define st_backlog_for_each(record, backlog)								\
	for (const struct st_round *round_ = (backlog)->first; round_; round_ = round_->next)		\
		for (const struct st_stretch *part_ = round_->stretches; part_; part_ = part_->next)	\
			st_records_for_each(record, part_->records, part_->size)

#endif /* ST_FLIGHT_BACKLOG_H */
