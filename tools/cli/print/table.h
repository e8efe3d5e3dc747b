/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One list of columns gives aligned text, a JSON array of objects, and CSV.
 *
 *	table = table_begin(out, "files", columns, ARRAY_SIZE(columns));
 *	for each row
 *		one cell_*() for each column, in order, whatever the format
 *	table_end(table);
 *
 * Rows stream, so a table may have millions. Cells are escaped here.
 */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "output.h"

/* How text shows a cell. JSON and CSV have the plain value. */
enum column_kind {
	COLUMN_TEXT,		/* cell_text, cell_format */
	COLUMN_ID,		/* cell_uint, cell_int: 1904 */
	COLUMN_COUNT,		/* 1,904 */
	COLUMN_SIZE,		/* 1.50 MiB */
	COLUMN_TIME,		/* nanoseconds: 312 ms */
	COLUMN_INSTANT,		/* nanoseconds: 1.502400 */
	COLUMN_SHARE,		/* cell_share: 12.5%, and in data 0.125 */
	COLUMN_BAR,		/* cell_share */
};

enum column_flags {
	COLUMN_RIGHT	= 1 << 0,	/* align text as numbers are */
	COLUMN_CUT	= 1 << 1,	/* lose the middle to fit a terminal; one such column */
	COLUMN_SPARSE	= 1 << 2,	/* text shows 0 as "-" */
	COLUMN_OPTIONAL	= 1 << 3,	/* text leaves the column out if all of it is 0 or null */
	COLUMN_TRUSTED	= 1 << 4,	/* text is the program's own, or escaped already */
};

struct column {
	const char *key;	/* in JSON and CSV; NULL leaves it out of them */
	const char *heading;	/* in text; NULL leaves it out. No heading line if all are "". */
	enum column_kind kind;
	unsigned int flags;	/* enum column_flags */
	unsigned int width;	/* of a bar; 0 for 20 */
};

struct table;

/* @key names the JSON array. @columns must outlast the table. */
struct table *table_begin(struct output *out, const char *key, const struct column *columns,
			  size_t count);
/* Before the first row, for text: leave a column out; indent; show every time in ms. */
void table_hide(struct table *table, size_t column);
void table_indent(struct table *table, unsigned int spaces);
void table_milliseconds(struct table *table);
/* Prints what is held back for alignment, for a table that grows live. */
void table_flush(struct table *table);
/* In text, a table without rows prints nothing. */
void table_end(struct table *table);

void cell_uint(struct table *table, uint64_t value);
void cell_known(struct table *table, bool known, uint64_t value);	/* else cell_null */
void cell_int(struct table *table, int64_t value);
void cell_real(struct table *table, double value);
void cell_bool(struct table *table, bool value);
void cell_share(struct table *table, uint64_t part, uint64_t whole);
void cell_text(struct table *table, const char *text);	/* NULL is cell_null */
void cell_format(struct table *table, const char *format, ...)
	__attribute__((__format__(__printf__, 2, 3)));
void cell_null(struct table *table);			/* "-", null, or empty in CSV */
/* Colours the next cell. */
void cell_colour(struct table *table, enum colour colour);

/*
 * A cell that JSON nests. In JSON this returns the writer: write one value with
 * the key NULL, then call cell_done(). Otherwise it returns NULL, and the cell
 * is still to be given, as text.
 */
struct json *cell_json(struct table *table);
void cell_done(struct table *table);

#endif /* CLI_TABLE_H */
