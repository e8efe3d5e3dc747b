/* SPDX-License-Identifier: GPL-2.0 */
/* What the tables of calls and of I/O have in common. */
#ifndef CLI_CELLS_H
#define CLI_CELLS_H

#include "base/latency.h"
#include "table.h"

/* {"EBADF": 2} in JSON, and otherwise "EBADF:2 EINTR:1", the commonest first. Skips bins. */
void cell_errnos(struct table *table, const struct st_counts *counts);
void cell_percentile(struct table *table, const struct latency *latency, unsigned int percent);

/* A column that a terminal narrower than "width" goes without. NULL ends a list. */
struct spare_column {
	const char *heading;
	unsigned int width;
};

/* As table_begin(). */
struct table *table_begin_fitted(struct output *out, const char *key, const struct column *columns,
				 size_t count, const struct spare_column *spares);

#endif /* CLI_CELLS_H */
