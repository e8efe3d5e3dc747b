/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of `systrace diff`. */
#ifndef CLI_DIFF_H
#define CLI_DIFF_H

#include "print/table.h"

enum diff_side_id { DIFF_A, DIFF_B, DIFF_SIDES };

/* What one run has of a row. */
struct diff_side {
	uint64_t ns;
	uint64_t part_ns[ST_REASONS];	/* a bucket's by reason; a command's by bucket */
	uint64_t processes;
	uint64_t read_bytes, write_bytes;
};

struct diff_row {
	const char *name;
	uint8_t type;			/* of a file: enum st_type */
	struct diff_side sides[DIFF_SIDES];
	struct words (*human)(uint64_t value);	/* only where "ns" holds another unit */
};

struct diff_rows {
	struct st_dict by_name;

	ST_ARRAY(const struct diff_row *) sorted;	/* largest change first */
};

/* Zeroed, it is empty. */
struct diff {
	struct diff_row total;		/* "ns" is the wall time */
	struct diff_rows buckets, commands, files;
};

/* compare.c. Nothing of @totals is kept. */
void diff_add(struct diff *diff, enum diff_side_id side, const struct systrace_totals *totals);
void diff_sort(struct diff *diff);
void diff_free(struct diff *diff);

static inline uint64_t diff_distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

static inline uint64_t diff_bytes(const struct diff_side *side)
{
	return side->read_bytes + side->write_bytes;
}

/* print.c */
extern const struct layout diff_buckets;
void diff_print(struct output *out, const struct options *options, const struct diff *diff);

#endif /* CLI_DIFF_H */
