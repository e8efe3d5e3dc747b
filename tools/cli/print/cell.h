/* SPDX-License-Identifier: GPL-2.0 */
/* The value of one column in one row, before it is put into a format. */
#ifndef CLI_CELL_H
#define CLI_CELL_H

#include "base/fail.h"
#include "output.h"

enum cell_type {
	CELL_NULL,		/* "-" in text, null in JSON, and empty in CSV */
	CELL_NUMBER,
	CELL_NEGATIVE,		/* "number" is its magnitude */
	CELL_BOOL,
	CELL_SHARE,		/* "number" of "whole": 12.5% or a bar in text, and else 0.125 */
	CELL_TEXT,		/* raw bytes, which the table escapes */
	CELL_WRITTEN,		/* the getter has written it as JSON */
};

struct cell {
	enum cell_type type;
	enum colour colour;
	uint64_t number, whole;
	const char *text;
	char *to_free;
};

#define cell_null()		((struct cell){ CELL_NULL })
#define cell_written()		((struct cell){ CELL_WRITTEN })
#define cell_uint(value)	((struct cell){ CELL_NUMBER, .number = (value) })
#define cell_bool(value)	((struct cell){ CELL_BOOL, .number = !!(value) })
#define cell_share(part, all)	((struct cell){ CELL_SHARE, .number = (part), .whole = (all) })
/* @value is evaluated only if it is @known. */
#define cell_known(known, value) ((known) ? cell_uint(value) : cell_null())
#define cell_format(...)	cell_take(format_text(__VA_ARGS__))

static inline struct cell cell_int(int64_t value)
{
	return value < 0 ? (struct cell){ CELL_NEGATIVE, .number = -(uint64_t)value } : cell_uint(value);
}

/* @text must outlast the row. NULL is a null cell. */
static inline struct cell cell_text(const char *text)
{
	return (struct cell){ text ? CELL_TEXT : CELL_NULL, .text = text };
}

/* Likewise, but the table frees @text. */
static inline struct cell cell_take(char *text)
{
	return (struct cell){ text ? CELL_TEXT : CELL_NULL, .text = text, .to_free = text };
}

static inline struct cell cell_coloured(enum colour colour, struct cell cell)
{
	cell.colour = colour;
	return cell;
}

#endif /* CLI_CELL_H */
