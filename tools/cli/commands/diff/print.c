// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/units.h"
#include "diff.h"
#include "names.h"
#include "print/table.h"

#define TIME_COLUMNS						\
	{ "a_ns", "A", COLUMN_TIME, COLUMN_SPARSE },		\
	{ "b_ns", "B", COLUMN_TIME, COLUMN_SPARSE },		\
	{ "change_ns", NULL, COLUMN_ID },			\
	{ NULL, "CHANGE", COLUMN_TEXT, COLUMN_RIGHT },		\
	{ NULL, "%", COLUMN_TEXT, COLUMN_RIGHT }

static const struct column total_columns[] = {
	{ NULL, "", COLUMN_TEXT },
	{ NULL, "A", COLUMN_TEXT, COLUMN_RIGHT },
	{ NULL, "B", COLUMN_TEXT, COLUMN_RIGHT },
	{ NULL, "CHANGE", COLUMN_TEXT, COLUMN_RIGHT },
	{ NULL, "%", COLUMN_TEXT, COLUMN_RIGHT },
};

static const struct column bucket_columns[] = {
	TIME_COLUMNS,
	{ "name", "BUCKET", COLUMN_TEXT },
	{ "mostly", "MOSTLY", COLUMN_TEXT },
};

static const struct column command_columns[] = {
	TIME_COLUMNS,
	{ "a_processes", "RUNS A", COLUMN_COUNT },
	{ "b_processes", "RUNS B", COLUMN_COUNT },
	{ "mostly", "MOSTLY", COLUMN_TEXT },
	{ "name", "COMMAND", COLUMN_TEXT },
};

static const struct column file_columns[] = {
	TIME_COLUMNS,
	{ "a_read_bytes", NULL, COLUMN_SIZE },
	{ "a_write_bytes", NULL, COLUMN_SIZE },
	{ NULL, "BYTES A", COLUMN_SIZE, COLUMN_SPARSE },
	{ "b_read_bytes", NULL, COLUMN_SIZE },
	{ "b_write_bytes", NULL, COLUMN_SIZE },
	{ NULL, "BYTES B", COLUMN_SIZE, COLUMN_SPARSE },
	{ "type", NULL, COLUMN_TEXT },
	{ "name", "FILE", COLUMN_TEXT, COLUMN_CUT },
};

static void change_cells(struct table *table, uint64_t a, uint64_t b,
			 struct words (*human)(uint64_t))
{
	if (a == b) {
		cell_null(table);
		cell_null(table);
		return;
	}
	cell_colour(table, b > a ? COLOUR_BAD : COLOUR_GOOD);
	cell_format(table, "%c%s", b > a ? '+' : '-', human(diff_distance(a, b)).text);
	if (a && b)
		cell_format(table, "%+.1f%%", 100 * ((double)b - (double)a) / (double)a);
	else
		cell_text(table, b ? "new" : "gone");
}

static void time_cells(struct table *table, const struct diff_row *row)
{
	const uint64_t a = row->sides[DIFF_A].ns, b = row->sides[DIFF_B].ns;

	cell_uint(table, a);
	cell_uint(table, b);
	cell_int(table, (int64_t)(b - a));
	change_cells(table, a, b, human_time);
}

/* The part that moved furthest in the direction of the whole. */
static void mostly_cell(struct table *table, const struct diff_row *row,
			const char *(*name_of)(unsigned int))
{
	const bool grew = row->sides[DIFF_B].ns > row->sides[DIFF_A].ns;
	const uint64_t *more = row->sides[grew ? DIFF_B : DIFF_A].part_ns;
	const uint64_t *less = row->sides[grew ? DIFF_A : DIFF_B].part_ns;
	const char *name = NULL;
	uint64_t most = 0;

	for (int part = 0; part < ST_REASONS; part++) {
		if (more[part] > less[part] && more[part] - less[part] > most) {
			most = more[part] - less[part];
			name = name_of(part);
		}
	}
	cell_text(table, name);
}

static void bucket_cells(struct table *table, const struct diff_row *row)
{
	cell_text(table, row->name);
	mostly_cell(table, row, st_reason_name);
}

static void command_cells(struct table *table, const struct diff_row *row)
{
	cell_uint(table, row->sides[DIFF_A].processes);
	cell_uint(table, row->sides[DIFF_B].processes);
	mostly_cell(table, row, st_bucket_name);
	cell_text(table, row->name);
}

static void file_cells(struct table *table, const struct diff_row *row)
{
	for (int id = 0; id < DIFF_SIDES; id++) {
		cell_uint(table, row->sides[id].read_bytes);
		cell_uint(table, row->sides[id].write_bytes);
		cell_uint(table, diff_bytes(&row->sides[id]));
	}
	cell_text(table, st_type_name(row->type));
	cell_text(table, row->name);
}

struct section {
	const char *key, *title;
	const struct column *columns;
	size_t count;
	void (*cells)(struct table *table, const struct diff_row *row);
};

static void print_section(struct output *out, const struct section *section,
			  const struct diff_rows *rows, size_t limit)
{
	const bool text = out->format == FORMAT_TEXT;
	struct table *table;
	size_t count = 0;

	output_heading(out, "%s", section->title);
	table = table_begin(out, section->key, section->columns, section->count);
	st_array_for_each(each, &rows->sorted) {
		const struct diff_side *sides = (*each)->sides;

		if (text && !memcmp(&sides[DIFF_A], &sides[DIFF_B], sizeof(*sides)))
			continue;
		if (count++ >= limit)
			continue;
		time_cells(table, *each);
		section->cells(table, *each);
	}
	table_end(table);
	if (text && !count)
		fputs("No change.\n", out->file);
	output_rest(out, count, limit);
}

static void total_row(struct table *table, const char *label, uint64_t a, uint64_t b,
		      struct words (*human)(uint64_t))
{
	cell_text(table, label);
	cell_text(table, human(a).text);
	cell_text(table, human(b).text);
	change_cells(table, a, b, human);
}

static void print_totals(struct output *out, const struct diff_row *total)
{
	const struct diff_side *a = &total->sides[DIFF_A], *b = &total->sides[DIFF_B];
	struct table *table = table_begin(out, "totals", total_columns, ARRAY_SIZE(total_columns));

	total_row(table, "wall time", a->ns, b->ns, human_time);
	total_row(table, "processes", a->processes, b->processes, human_count);
	total_row(table, "bytes read", a->read_bytes, b->read_bytes, human_size);
	total_row(table, "bytes written", a->write_bytes, b->write_bytes, human_size);
	table_end(table);
}

void diff_print(struct output *out, const struct diff *diff, size_t limit)
{
	static const struct section buckets = {
		"buckets", "Time of all threads, by bucket",
		bucket_columns, ARRAY_SIZE(bucket_columns), bucket_cells,
	}, commands = {
		"commands", "Time of all threads, by command",
		command_columns, ARRAY_SIZE(command_columns), command_cells,
	}, files = {
		"files", "Time on each file",
		file_columns, ARRAY_SIZE(file_columns), file_cells,
	};

	if (out->format == FORMAT_TEXT)
		print_totals(out, &diff->total);
	print_section(out, &buckets, &diff->buckets, SIZE_MAX);
	print_section(out, &commands, &diff->commands, limit);
	print_section(out, &files, &diff->files, limit);
}
