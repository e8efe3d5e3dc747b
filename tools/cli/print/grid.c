// SPDX-License-Identifier: GPL-2.0
/*
 * Cells are kept one after another in one piece of text, and padded when their batch is printed.
 * libsmartcols would take 50,000 instructions and 1 KiB for a row of "io --log". It would also cut
 * the end off a path, which is the part that says most, and it shows empty columns.
 */
#include "grid.h"

#include <sys/param.h>

#include "base/text.h"
#include "width.h"

/* Rows that are aligned with each other, and so held in memory. */
#define BATCH_ROWS	4096
#define GAP		"  "
#define CUT_WIDTH_MIN	20

/* In grid.cells, this is followed by its text and a NUL. */
struct held {
	size_t length, width;
	enum colour colour;
};

struct lane {
	size_t width, least;
	bool right, wanted, cut;
	bool shown;		/* in the last batch */
};

struct grid {
	struct output *out;
	size_t count, rows;
	unsigned int indent;
	bool headed, begun;
	struct text headings, cells, line;
	struct lane lanes[];
};

static void hold(struct text *cells, const char *text, struct held held)
{
	char *to = text_room(cells, sizeof(held) + held.length + 1);

	text_end_at(cells, mempcpy(mempcpy(to, &held, sizeof(held)), text, held.length + 1));
}

struct grid *grid_new(struct output *out, const struct column *const *columns, size_t count,
		      unsigned int indent, bool keep_empty)
{
	struct grid *grid = must(calloc(1, sizeof(*grid) + count * sizeof(struct lane)));

	*grid = (struct grid){ .out = out, .count = count, .indent = indent };
	for (size_t i = 0; i < count; i++) {
		unsigned int style = columns[i]->style, unit = style & COLUMN_UNIT;
		struct words heading = column_heading(columns[i]);
		size_t length = strlen(heading.text);

		grid->lanes[i] = (struct lane){
			.width = MAX(length, unit == COLUMN_BAR ? 0 : columns[i]->width),
			.least = columns[i]->width ?: CUT_WIDTH_MIN,
			.right = unit != COLUMN_TEXT && unit != COLUMN_BAR,
			.wanted = keep_empty || !(style & COLUMN_OPTIONAL), .cut = style & COLUMN_CUT,
		};
		hold(&grid->headings, heading.text, (struct held){ length, length, COLOUR_NONE });
		grid->headed |= grid->lanes[i].width != 0;
	}
	return grid;
}

void grid_set(struct grid *grid, size_t column, const char *text, enum colour colour, bool empty)
{
	struct held held = { strlen(text), text_width(text), grid->out->colour && *text ? colour : COLOUR_NONE };
	struct lane *lane = &grid->lanes[column];

	hold(&grid->cells, text, held);
	lane->width = MAX(lane->width, held.width);
	lane->wanted |= !empty;
}

void grid_end_row(struct grid *grid)
{
	if (++grid->rows == BATCH_ROWS)
		grid_flush(grid);
}

/* Returns whether the heading has to be printed: at first, or when a column appears. */
static bool lay_out(struct grid *grid)
{
	size_t width = grid->indent, room = grid->out->width;
	bool changed = !grid->begun;
	struct lane *cut = NULL;

	for (struct lane *lane = grid->lanes; lane < grid->lanes + grid->count; lane++) {
		bool shown = lane->wanted && lane->width;

		changed |= shown != lane->shown;
		lane->shown = shown;
		if (shown)
			width += (width > grid->indent ? strlen(GAP) : 0) + lane->width;
		if (shown && lane->cut)
			cut = lane;
	}
	if (cut && room && width > room && cut->width > cut->least)
		cut->width = MAX(excess(cut->width, width - room), cut->least);
	return changed && grid->headed;
}

/* Its colour covers its padding, which the last cell of a line has only on its left. */
static void put_cell(struct grid *grid, const struct lane *lane, const char *text, struct held held, bool last)
{
	struct text *line = &grid->line;
	char *cut = NULL;

	if (held.width > lane->width) {
		cut = text_cut(text, lane->width, grid->out->unicode);
		text = cut;
		held.length = strlen(cut);
		held.width = text_width(cut);
	}
	if (held.colour != COLOUR_NONE)
		text_add(line, output_colour(grid->out, held.colour));
	if (lane->right && held.width < lane->width)
		text_spaces(line, lane->width - held.width);
	text_bytes(line, text, held.length);
	if (!lane->right && !last && held.width < lane->width)
		text_spaces(line, lane->width - held.width);
	if (held.colour != COLOUR_NONE)
		text_add(line, output_colour(grid->out, COLOUR_NONE));
	if (!last)
		text_add(line, GAP);
	free(cut);
}

/* Prints the row whose cells are held at @next, and returns their end. */
static const char *print_row(struct grid *grid, const char *next, bool heading)
{
	struct text *line = &grid->line;
	size_t end = grid->count;
	FILE *file = grid->out->file;

	while (end && !grid->lanes[end - 1].shown)
		end--;
	line->length = 0;
	for (size_t i = 0; i < grid->count; i++) {
		struct held held;

		memcpy(&held, next, sizeof(held));
		if (grid->lanes[i].shown)
			put_cell(grid, &grid->lanes[i], next + sizeof(held), held, i + 1 == end);
		next += sizeof(held) + held.length + 1;
	}
	while (line->length && line->bytes[line->length - 1] == ' ')
		line->length--;
	for (unsigned int i = 0; line->length && i < grid->indent; i++)
		putc_unlocked(' ', file);
	if (heading) {
		fputs(output_colour(grid->out, COLOUR_DIM), file);
		text_add(line, output_colour(grid->out, COLOUR_NONE));
	}
	text_char(line, '\n');
	fwrite_unlocked(line->bytes, 1, line->length, file);
	return next;
}

void grid_flush(struct grid *grid)
{
	const char *next = grid->cells.bytes;

	if (!grid->rows)
		return;
	if (lay_out(grid))
		print_row(grid, grid->headings.bytes, true);
	for (; grid->rows; grid->rows--)
		next = print_row(grid, next, false);
	grid->cells.length = 0;
	grid->begun = true;
	grid->out->spaced = true;
}

void grid_free(struct grid *grid)
{
	text_free(&grid->headings);
	text_free(&grid->cells);
	text_free(&grid->line);
	free(grid);
}
