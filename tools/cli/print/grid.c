// SPDX-License-Identifier: GPL-2.0
#include "grid.h"

#include "base/fail.h"
#include "base/text.h"
#include "width.h"

/* Rows that are aligned with each other, and so held in memory. */
#define BATCH_ROWS	4096
#define GAP		2
#define CUT_WIDTH_MIN	20

struct lane {
	size_t width;
	bool hidden;		/* it takes no cells */
	bool filled;		/* a cell was not blank */
	bool shown;
};

struct cell {
	uint32_t size, width;
	enum colour colour;
};

struct grid {
	struct output *out;
	const struct column *columns;
	size_t count, rows;
	unsigned int indent;
	bool headed;

	ST_ARRAY(struct cell) cells;
	struct text texts;	/* of the cells, each with its NUL */
	struct text line;
	struct lane lanes[];
};

struct grid *grid_new(struct output *out, const struct column *columns, size_t count)
{
	struct grid *grid = must(calloc(1, sizeof(*grid) + count * sizeof(struct lane)));

	*grid = (struct grid){ .out = out, .columns = columns, .count = count };
	for (size_t i = 0; i < count; i++) {
		const char *heading = columns[i].heading;

		grid->lanes[i] = (struct lane){ .width = text_width(heading ?: ""), .hidden = !heading };
		grid->headed |= heading && *heading;
	}
	return grid;
}

void grid_hide(struct grid *grid, size_t column)
{
	grid->lanes[column].hidden = true;
}

void grid_indent(struct grid *grid, unsigned int spaces)
{
	grid->indent = spaces;
}

void grid_set(struct grid *grid, size_t column, const char *text, enum colour colour, bool blank)
{
	struct lane *lane = &grid->lanes[column];
	struct cell cell;

	if (lane->hidden)
		return;
	cell = (struct cell){ strlen(text) + 1, text_width(text), *text ? colour : COLOUR_NONE };
	*must(st_array_push(&grid->cells)) = cell;
	text_bytes(&grid->texts, text, cell.size);
	if (cell.width > lane->width)
		lane->width = cell.width;
	lane->filled |= !blank;
}

void grid_end_row(struct grid *grid)
{
	if (++grid->rows == BATCH_ROWS)
		grid_flush(grid);
}

/* Returns whether a column appears, as at least one does at first. */
static bool lay_out(struct grid *grid)
{
	struct lane *cut = NULL;
	bool appeared = false;
	size_t width = 0;

	for (size_t i = 0; i < grid->count; i++) {
		struct lane *lane = &grid->lanes[i];
		unsigned int flags = grid->columns[i].flags;

		if (lane->hidden || !lane->width || (flags & COLUMN_OPTIONAL && !lane->filled))
			continue;
		appeared |= !lane->shown;
		lane->shown = true;
		width += (width ? GAP : grid->indent) + lane->width;
		if (flags & COLUMN_CUT)
			cut = lane;
	}
	if (cut && grid->out->width && cut->width > CUT_WIDTH_MIN)
		cut->width = CUT_WIDTH_MIN +
			     excess(cut->width - CUT_WIDTH_MIN, excess(width, grid->out->width));
	return appeared;
}

static void put_cell(struct grid *grid, size_t i, const char *text, struct cell cell)
{
	const struct column *column = &grid->columns[i];
	bool left = column->kind == COLUMN_BAR ||
		    (column->kind == COLUMN_TEXT && !(column->flags & COLUMN_RIGHT));
	size_t width = grid->lanes[i].width, padding;
	struct text *line = &grid->line;
	char *cut = NULL;

	if (cell.width > width) {
		cut = text_cut(text, width, grid->out->unicode);
		cell.width = text_width(cut);
	}
	padding = excess(width, cell.width);
	if (!left)
		text_spaces(line, padding);
	if (cell.colour)
		text_add(line, output_colour(grid->out, cell.colour));
	text_add(line, cut ?: text);
	if (cell.colour)
		text_add(line, output_colour(grid->out, COLOUR_NONE));
	text_spaces(line, (left ? padding : 0) + GAP);
	free(cut);
}

/* No line ends in a space. */
static void end_line(struct grid *grid, const char *ending)
{
	struct text *line = &grid->line;

	while (line->length && line->bytes[line->length - 1] == ' ')
		line->length--;
	text_add(line, ending);
	text_char(line, '\n');
	fwrite_unlocked(line->bytes, 1, line->length, grid->out->file);
	line->length = 0;
}

static void print_headings(struct grid *grid)
{
	text_spaces(&grid->line, grid->indent);
	text_add(&grid->line, output_colour(grid->out, COLOUR_DIM));
	for (size_t i = 0; i < grid->count; i++) {
		const char *heading = grid->columns[i].heading;

		if (grid->lanes[i].shown)
			put_cell(grid, i, heading, (struct cell){ .width = text_width(heading) });
	}
	end_line(grid, output_colour(grid->out, COLOUR_NONE));
}

void grid_flush(struct grid *grid)
{
	const struct cell *cell = grid->cells.items;
	const char *text = grid->texts.bytes;

	if (!grid->rows)
		return;
	if (lay_out(grid) && grid->headed)
		print_headings(grid);
	for (; grid->rows; grid->rows--) {
		text_spaces(&grid->line, grid->indent);
		for (size_t i = 0; i < grid->count; i++) {
			if (grid->lanes[i].shown)
				put_cell(grid, i, text, *cell);
			if (!grid->lanes[i].hidden)
				text += cell++->size;
		}
		end_line(grid, "");
	}
	grid->cells.count = 0;
	grid->texts.length = 0;
	grid->out->spaced = true;
}

void grid_free(struct grid *grid)
{
	st_array_free(&grid->cells);
	text_free(&grid->texts);
	text_free(&grid->line);
	free(grid);
}
