/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Merges the records of all CPUs, a round at a time, and decodes them. Live rings
 * and recordings both go through it, which is why they give the same events.
 *
 * For each round: add every CPU's records, call st_stream_round(), and then
 * st_stream_next() and st_stream_apply() until there is no next.
 */
#ifndef ST_RECORD_STREAM_H
#define ST_RECORD_STREAM_H

#include "record/decode.h"
#include "timeline/heap.h"

struct st_lane {
	uint8_t *items;
	size_t count, room;
	size_t taken;
};

/* Start from zero, and set decoder.info. */
struct st_stream {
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
int st_stream_add(struct st_stream *stream, int cpu, const void *records, size_t size,
		  size_t *valid);
/* Releases the records up to "until". After the last round unfinished commands follow. */
int st_stream_round(struct st_stream *stream, uint64_t until, bool last);
bool st_stream_next(struct st_stream *stream);
int st_stream_apply(struct st_stream *stream, struct systrace_timeline *timeline);
int st_stream_print(const struct st_stream *stream, FILE *file);
void st_stream_free(struct st_stream *stream);

#endif /* ST_RECORD_STREAM_H */
