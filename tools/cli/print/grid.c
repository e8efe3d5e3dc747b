// SPDX-License-Identifier: GPL-2.0
/*
 * libsmartcols pads and colours the cells. This file does what it cannot. The library holds a
 * whole table in memory, at 1 KiB for a row of "io --log", so rows go to it in batches. It would
 * cut the end off a path, which is the part that says most, and it shows empty columns.
 */
#include "grid.h"

#include <libsmartcols.h>
#include <string.h>
#include <sys/param.h>

#include "width.h"

/* Rows that are aligned with each other, and so held in memory. */
#define BATCH_ROWS	4096
#define GAP		"  "
#define CUT_WIDTH_MIN	20

struct lane {
	struct libscols_column *column;
	size_t width;
	bool wanted, cut;
};

struct grid {
	struct output *out;
	size_t count, rows;
	unsigned int indent;
	bool headed, begun;
	struct libscols_table *table;
	struct libscols_line *line;
	struct lane lanes[];
};

static void check(int err)
{
	if (err)
		fail_no_memory();
}

struct grid *grid_new(struct output *out, const struct column *const *columns, size_t count,
		      unsigned int indent, bool keep_empty)
{
	struct grid *grid = must(calloc(1, sizeof(*grid) + count * sizeof(struct lane)));

	*grid = (struct grid){ .out = out, .count = count, .indent = indent, .table = must(scols_new_table()) };
	scols_table_set_termforce(grid->table, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_noencoding(grid->table, true);
	scols_table_enable_colors(grid->table, out->colour);
	check(scols_table_set_column_separator(grid->table, GAP));
	for (size_t i = 0; i < count; i++) {
		unsigned int style = columns[i]->style, unit = style & COLUMN_UNIT;
		int least = unit == COLUMN_BAR ? 0 : (int)columns[i]->width;
		bool left = unit == COLUMN_TEXT || unit == COLUMN_BAR;
		char *heading = format_text("%*s", left ? -least : least, column_heading(columns[i]).text);

		grid->lanes[i] = (struct lane){
			.column = must(scols_table_new_column(grid->table, heading, 0,
							      left ? 0 : SCOLS_FL_RIGHT)),
			.width = strlen(heading), .cut = style & COLUMN_CUT,
			.wanted = keep_empty || !(style & COLUMN_OPTIONAL),
		};
		grid->headed |= *heading;
		free(heading);
	}
	return grid;
}

void grid_set(struct grid *grid, size_t column, const char *text, enum colour colour, bool empty)
{
	struct lane *lane = &grid->lanes[column];
	size_t width = text_width(text);
	struct libscols_cell *cell;

	grid->line = grid->line ?: must(scols_table_new_line(grid->table, NULL));
	cell = scols_line_get_cell(grid->line, column);
	check(scols_cell_set_data(cell, text));
	if (colour != COLOUR_NONE && grid->out->colour && *text)
		check(scols_cell_set_color(cell, output_colour(grid->out, colour)));
	lane->width = MAX(lane->width, width);
	lane->wanted |= !empty;
}

void grid_end_row(struct grid *grid)
{
	grid->line = NULL;
	if (++grid->rows == BATCH_ROWS)
		grid_flush(grid);
}

static bool is_shown(const struct grid *grid, size_t i)
{
	return grid->lanes[i].wanted && grid->lanes[i].width;
}

static void cut_lane(struct grid *grid, size_t column, size_t excess)
{
	struct libscols_iter *iterator = must(scols_new_iter(SCOLS_ITER_FORWARD));
	struct lane *lane = &grid->lanes[column];
	struct libscols_line *line;

	if (lane->width > CUT_WIDTH_MIN)
		lane->width = lane->width > CUT_WIDTH_MIN + excess ? lane->width - excess :
								     CUT_WIDTH_MIN;
	while (!scols_table_next_line(grid->table, iterator, &line)) {
		struct libscols_cell *cell = scols_line_get_cell(line, column);
		char *cut = text_cut(scols_cell_get_data(cell) ?: "", lane->width, grid->out->unicode);

		check(scols_cell_set_data(cell, cut));
		free(cut);
	}
	scols_free_iter(iterator);
}

/* Returns whether the heading has to be printed: at first, or when a column appears. */
static bool lay_out(struct grid *grid)
{
	size_t width = grid->indent, cut = grid->count;
	bool changed = !grid->begun;

	for (size_t i = 0; i < grid->count; i++) {
		if (!is_shown(grid, i))
			continue;
		width += (width > grid->indent ? strlen(GAP) : 0) + grid->lanes[i].width;
		if (grid->lanes[i].cut)
			cut = i;
	}
	if (cut < grid->count && grid->out->width && width > grid->out->width)
		cut_lane(grid, cut, width - grid->out->width);
	for (size_t i = 0; i < grid->count; i++) {
		struct libscols_column *column = grid->lanes[i].column;
		int was = scols_column_get_flags(column);
		int flags = is_shown(grid, i) ? was & ~SCOLS_FL_HIDDEN : was | SCOLS_FL_HIDDEN;

		changed |= flags != was;
		scols_column_set_flags(column, flags);
		scols_column_set_whint(column, (double)grid->lanes[i].width);
	}
	return changed && grid->headed;
}

void grid_flush(struct grid *grid)
{
	struct output *out = grid->out;
	char *text = NULL, *rest, *line;
	bool heading;

	if (!grid->rows)
		return;
	heading = lay_out(grid);
	scols_table_enable_noheadings(grid->table, !heading);
	check(scols_print_table_to_string(grid->table, &text));
	for (rest = text; (line = strsep(&rest, "\n")); heading = false) {
		size_t length = strlen(line);

		while (length && line[length - 1] == ' ')
			length--;
		fprintf(out->file, "%*s%s%.*s%s\n", length ? (int)grid->indent : 0, "",
			heading ? output_colour(out, COLOUR_DIM) : "", (int)length, line,
			heading ? output_colour(out, COLOUR_NONE) : "");
	}
	free(text);
	scols_table_remove_lines(grid->table);
	grid->rows = 0;
	grid->begun = true;
	out->spaced = true;
}

void grid_free(struct grid *grid)
{
	scols_unref_table(grid->table);
	free(grid);
}
