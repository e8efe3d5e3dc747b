/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Merges the records of all CPUs, a round at a time, and decodes them. Live rings
 * and recordings both go through it, which is why they give the same events.
 *
 * For each round: add every CPU's records, call st_merge_round(), and then
 * st_merge_next() and st_merge_apply() until there is no next.
 */
#ifndef ST_RECORD_MERGE_H
#define ST_RECORD_MERGE_H

#include "sources/record/decode.h"
#include "util/heap.h"

struct st_lane {
	uint8_t *items;
	size_t count, room;
	size_t taken;
};

/* Start from zero, and set decoder.info. */
struct st_merge {
	struct st_decoder decoder;

	ST_ARRAY(struct st_lane) lanes;	/* by CPU, from -1 */
	struct st_heap heap;
	size_t held;			/* the bytes not yet taken */
	uint64_t until;
	uint64_t time;			/* of the current record; it never falls */
	const struct st_record *record;	/* NULL for the closing step */
	int cpu;
	bool closing;
};

/* Copies the records, and sets "valid" to how many of the bytes were well-formed. */
int st_merge_add(struct st_merge *merge, int cpu, const void *records, size_t size,
		 size_t *valid);
/* Releases the records up to "until". After the last round unfinished commands follow. */
int st_merge_round(struct st_merge *merge, uint64_t until, bool last);
bool st_merge_next(struct st_merge *merge);
/*
 * Decodes that record, and as many of the round's next ones as the timeline allows. They are
 * counted in **@progress, unless either pointer is NULL; a visitor may clear the inner one.
 */
int st_merge_apply(struct st_merge *merge, struct systrace_timeline *timeline,
		   volatile __u64 *const *progress);
int st_merge_print(const struct st_merge *merge, FILE *file);
void st_merge_free(struct st_merge *merge);

#endif /* ST_RECORD_MERGE_H */
