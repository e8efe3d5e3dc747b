/* SPDX-License-Identifier: GPL-2.0 */
/* The text half of a table: finished cells, held back in batches and aligned by libsmartcols. */
#ifndef CLI_GRID_H
#define CLI_GRID_H

#include "table.h"

struct grid;

struct grid *grid_new(struct output *out, const struct column *columns, size_t count);
void grid_hide(struct grid *grid, size_t column);
void grid_indent(struct grid *grid, unsigned int spaces);
/*
 * A row sets each column that has a heading, in order. @text is fit for a terminal.
 * A @blank cell does not make an optional column appear.
 */
void grid_set(struct grid *grid, size_t column, const char *text, enum colour colour, bool blank);
void grid_end_row(struct grid *grid);
/* Prints the rows so far. Later ones keep at least the same widths. */
void grid_flush(struct grid *grid);
void grid_free(struct grid *grid);

#endif /* CLI_GRID_H */
