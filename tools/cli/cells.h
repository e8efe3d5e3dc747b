/* SPDX-License-Identifier: GPL-2.0 */
/* What the tables of calls and of I/O have in common. */
#ifndef CLI_CELLS_H
#define CLI_CELLS_H

#include "latency.h"
#include "table.h"

/* {"EBADF": 2} in JSON, and otherwise "EBADF:2 EINTR:1", the commonest first. Skips bins. */
void cell_errnos(struct table *table, const struct st_counts *counts);
/* Null for what was not measured. */
void cell_known(struct table *table, bool known, uint64_t value);
void cell_percentile(struct table *table, const struct latency *latency, unsigned int percent);

/* In text, after a table: says so if the limit left rows out. */
void print_rows_left(struct output *out, size_t rows, size_t limit);

#endif /* CLI_CELLS_H */
