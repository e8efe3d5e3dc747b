/* SPDX-License-Identifier: GPL-2.0 */
/* The text form of a table: finished cells, held back in batches and aligned. */
#ifndef CLI_GRID_H
#define CLI_GRID_H

#include "column.h"

/* With @keep_empty, a COLUMN_OPTIONAL is always shown. */
struct grid *grid_new(struct output *out, const struct column *const *columns, size_t count,
		      unsigned int indent, bool keep_empty);
/*
 * Set each column of a row, in order. @text is fit for a terminal. An @empty cell does not
 * make a COLUMN_OPTIONAL appear.
 */
void grid_set(struct grid *grid, size_t column, const char *text, enum colour colour, bool empty);
void grid_end_row(struct grid *grid);
/* Prints the rows so far. Later ones keep at least the same widths. */
void grid_flush(struct grid *grid);
void grid_free(struct grid *grid);

#endif /* CLI_GRID_H */
