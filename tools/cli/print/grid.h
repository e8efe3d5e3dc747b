/* SPDX-License-Identifier: GPL-2.0 */
/* The text half of a table: finished cells, aligned by libsmartcols. */
#ifndef CLI_GRID_H
#define CLI_GRID_H

#include "table.h"

struct grid;

struct grid *grid_new(struct output *out, const struct column *columns, size_t count);
void grid_hide(struct grid *grid, size_t column);
void grid_indent(struct grid *grid, unsigned int spaces);
/* @text is fit for a terminal. A @blank cell does not make an optional column appear. */
void grid_set(struct grid *grid, size_t column, const char *text, enum colour colour, bool blank);
void grid_end_row(struct grid *grid);
/* Prints the rows so far. Later ones keep at least the same widths. */
void grid_flush(struct grid *grid);
void grid_free(struct grid *grid);

/* The columns that @text takes on a terminal. */
size_t text_width(const char *text);
/* How many bytes of @text fit in @width columns. */
size_t text_prefix(const char *text, size_t width);
/* A copy of @text that loses its middle if it is wider than @width. The caller frees it. */
char *text_cut(const char *text, size_t width, bool unicode);

#endif /* CLI_GRID_H */
