/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A column is described once, and that drives text, JSON, CSV, sorting and --columns:
 *
 *	GETTER(mean, struct peer, cell_known(row->count, row->total_ns / row->count))
 *
 *	static const struct column columns[] = {
 *		{ "name", "PEER", COLUMN_TEXT | COLUMN_CUT, "the far end", FIELD(struct peer, name) },
 *		{ "mean_ns", "MEAN", COLUMN_TIME, "an exchange's mean time", get_mean },
 *	};
 *	static const struct layout peers = { "peers", COLUMNS(columns) };
 *
 * Scripts rely on the order of CSV's columns, so a new one goes after those that CSV has.
 */
#ifndef CLI_COLUMN_H
#define CLI_COLUMN_H

#include "cell.h"

/* One unit, which says how text shows a number, and any of the flags. */
enum column_style {
	COLUMN_TEXT,			/* aligned left; other units are aligned right */
	COLUMN_ID,			/* 1904 */
	COLUMN_COUNT,			/* 1,904 */
	COLUMN_SIZE,			/* bytes: 1.50 MiB */
	COLUMN_KIB,			/* KiB: 1.50 MiB */
	COLUMN_TIME,			/* nanoseconds: 312 ms */
	COLUMN_INSTANT,			/* nanoseconds: 1.502400 */
	COLUMN_SHARE,			/* 12.5% */
	COLUMN_BAR,			/* a share as a bar, aligned left */
	COLUMN_UNIT	= 0xf,		/* the mask of those */

	COLUMN_CUT	= 1 << 4,	/* it loses its middle to fit a terminal; one in a table */
	COLUMN_SPARSE	= 1 << 5,	/* text shows 0 as "-" */
	COLUMN_TRUSTED	= 1 << 6,	/* its text is escaped already */
	/* Unless --columns names it, it is left out... */
	COLUMN_OPTIONAL	= 1 << 7,	/* of text, if all of it is 0 or null */
	COLUMN_VERBOSE	= 1 << 8,	/* of text, unless the table is verbose */
	COLUMN_NO_DATA	= 1 << 9,	/* of JSON and CSV */
};

/* What a getter is given. */
struct query {
	const struct column *column;
	const void *row;		/* plus the column's offset */
	const void *context;		/* the table's */
	bool text;			/* the cell is for people, not for JSON, CSV or sorting */
	struct json *json;		/* in JSON: a getter may write one value, without a key */
};

struct column {
	const char *key;		/* in JSON, CSV and --columns; NULL if only text has it */
	const char *heading;		/* NULL if text has it only when --columns names it */
	unsigned int style;		/* enum column_style */
	const char *help;
	struct cell (*get)(const struct query *query);
	size_t offset;
	unsigned int index;		/* for a getter that serves several columns */
	unsigned int width;		/* of a bar; or the least, to keep a live table steady or to cut to */
	unsigned int terminal;		/* a terminal narrower than this goes without it */
};

/* The columns of one kind of table. */
struct layout {
	const char *key;		/* of the JSON array */
	const struct column *columns;
	size_t count;
	/* Optional: whether to leave query->column out, unless --columns names it. There is no row. */
	bool (*omits)(const struct query *query);
};

#define COLUMNS(array) array, ARRAY_SIZE(array)

/* Defines get_@name(), which returns @value. That expression may use "row" and "query". */
#define GETTER(name, type, value)						\
	static struct cell get_##name(const struct query *query)		\
	{									\
		const typeof(type) *row __attribute__((__unused__)) = query->row; \
		return value;							\
	}

/* The getter and offset of a column whose value is a member of the row. */
#define FIELD(type, member) _Generic(&((type *)0)->member,					\
	FIELD_AS(uint64_t, u64), FIELD_AS(unsigned long long, u64), FIELD_AS(uint32_t, u32),	\
	FIELD_AS(int64_t, s64), FIELD_AS(bool, bool), FIELD_AS(const char *, string),		\
	FIELD_AS(char[ST_COMM_LEN + 1], chars)), offsetof(type, member)
#define FIELD_AS(type, getter) typeof(typeof(type)(*)) : column_##getter

struct cell column_u64(const struct query *query);
struct cell column_u32(const struct query *query);
struct cell column_s64(const struct query *query);
struct cell column_bool(const struct query *query);
struct cell column_string(const struct query *query);
struct cell column_chars(const struct query *query);

/* A @number as text shows it. */
struct words column_words(const struct column *column, uint64_t number);
/* The column's own heading, or else one made from its key. */
struct words column_heading(const struct column *column);

/*
 * Says which table --columns governs, once the command line is read. Exits after
 * "--columns help", and fails if the table lacks a column that was named.
 */
void columns_choose(struct options *options, const struct layout *layout);
/* Whether --columns names that one. */
bool columns_chosen(const struct options *options, const char *key);

/* What --sort calls a column. */
struct sort_key {
	const char *name;
	const char *key;
};

/* @layout must have it. */
const struct column *column_by_key(const struct layout *layout, const char *key);
/* 0 if the cell is not a number. */
uint64_t column_number(const struct column *column, const void *row, const void *context);
/* For qsort: names and ids ascend, and amounts descend. */
int column_compare(const struct column *column, const void *a, const void *b, const void *context);

static inline bool column_is_amount(const struct column *column)
{
	return (column->style & COLUMN_UNIT) != COLUMN_TEXT && (column->style & COLUMN_UNIT) != COLUMN_ID;
}

#endif /* CLI_COLUMN_H */
