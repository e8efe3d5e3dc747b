/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rows as aligned text, as a JSON array of objects, or as CSV:
 *
 *	struct table table = { &peers, out, options, .title = "Peers" };
 *
 *	table_begin(&table);
 *	st_array_for_each(peer, &list)
 *		table_add(&table, peer);
 *	table_end(&table);
 *
 * Rows are printed as they come, so a table may have millions. Cells are escaped here.
 */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "base/text.h"
#include "column.h"

struct table {
	const struct layout *layout;
	struct output *out;
	/* The rest is optional. */
	const struct options *options;	/* for --columns */
	const void *context;		/* for the getters */
	size_t limit;			/* further rows are only counted, and text says how many */
	const char *title;		/* in text */
	unsigned int indent;
	bool verbose;			/* text has every column with a heading, however wide */
	bool milliseconds;		/* text shows every time so */

	size_t rows;			/* added so far */

	/* Private. */
	const struct column *shown[COLUMNS_MAX];
	size_t shown_count;
	struct text escaped;
	struct grid *grid;		/* in text */
	struct json *json;		/* in JSON */
};

void table_begin(struct table *table);
void table_add(struct table *table, const void *row);
/* Prints the rows that are held back for alignment, for a table that grows live. */
void table_flush(struct table *table);
/* In text, the rows so far are printed, and the next ones get headings and widths of their own. */
void table_section(struct table *table);
/* In text, a table without rows prints only its title. */
void table_end(struct table *table);

/* All three steps, for an array of rows. */
#define table_print(table, rows, count) table_print_rows(table, rows, count, sizeof(*(rows)))
void table_print_rows(struct table *table, const void *rows, size_t count, size_t size);

#endif /* CLI_TABLE_H */
