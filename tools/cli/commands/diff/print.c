// SPDX-License-Identifier: GPL-2.0
#include "diff.h"

#define USUAL_ROWS 15

static struct cell get_change(const struct query *query)
{
	const struct diff_row *row = query->row;
	const uint64_t a = row->sides[DIFF_A].ns, b = row->sides[DIFF_B].ns;

	if (!query->text)
		return cell_int((int64_t)(b - a));
	if (a == b)
		return cell_null();
	return cell_coloured(b > a ? COLOUR_BAD : COLOUR_GOOD,
			     cell_format("%c%s", b > a ? '+' : '-',
					 (row->human ?: human_time)(diff_distance(a, b)).text));
}

static struct cell get_percent(const struct query *query)
{
	const struct diff_row *row = query->row;
	const uint64_t a = row->sides[DIFF_A].ns, b = row->sides[DIFF_B].ns;

	if (a == b)
		return cell_null();
	return a && b ? cell_format("%+.1f%%", 100 * ((double)b - (double)a) / (double)a) :
	       cell_text(b ? "new" : "gone");
}

/* The part that moved furthest in the direction of the whole. */
static struct cell mostly(const struct diff_row *row, const char *(*name_of)(unsigned int))
{
	const bool grew = row->sides[DIFF_B].ns > row->sides[DIFF_A].ns;
	const uint64_t *more = row->sides[grew ? DIFF_B : DIFF_A].part_ns;
	const uint64_t *less = row->sides[grew ? DIFF_A : DIFF_B].part_ns;
	const char *name = NULL;
	uint64_t most = 0;

	for (int part = 0; part < ST_REASONS; part++) {
		if (excess(more[part], less[part]) > most) {
			most = more[part] - less[part];
			name = name_of(part);
		}
	}
	return cell_text(name);
}

GETTER(reason, struct diff_row, mostly(row, st_reason_name))
GETTER(bucket, struct diff_row, mostly(row, st_bucket_name))
GETTER(bytes, struct diff_row, cell_uint(diff_bytes(&row->sides[query->column->index])))
GETTER(total, struct diff_row, cell_format("%s", row->human(row->sides[query->column->index].ns).text))
GETTER(type, struct diff_row, cell_text(st_type_name(row->type)))

#define OF(member) FIELD(struct diff_row, member)
#define CHANGE_COLUMNS									\
	{ "change_ns", "CHANGE", COLUMN_TIME, "B less A", get_change },			\
	{ "percent", "%", COLUMN_SHARE | COLUMN_NO_DATA, "that as a share of A, in words", get_percent }
#define TIME_COLUMNS										\
	{ "a_ns", "A", COLUMN_TIME | COLUMN_SPARSE, "the time in A", OF(sides[DIFF_A].ns) },	\
	{ "b_ns", "B", COLUMN_TIME | COLUMN_SPARSE, "the time in B", OF(sides[DIFF_B].ns) },	\
	CHANGE_COLUMNS

static const struct column total_columns[] = {
	{ NULL, "", COLUMN_TEXT, .get = OF(name) },
	{ NULL, "A", COLUMN_COUNT, .get = get_total, .index = DIFF_A },
	{ NULL, "B", COLUMN_COUNT, .get = get_total, .index = DIFF_B },
	CHANGE_COLUMNS,
};

static const struct column bucket_columns[] = {
	TIME_COLUMNS,
	{ "name", "BUCKET", COLUMN_TEXT, "the bucket", OF(name) },
	{ "mostly", "MOSTLY", COLUMN_TEXT, "the reason that moved furthest with it", get_reason },
};

static const struct column command_columns[] = {
	TIME_COLUMNS,
	{ "a_processes", "RUNS A", COLUMN_COUNT, .get = OF(sides[DIFF_A].processes) },
	{ "b_processes", "RUNS B", COLUMN_COUNT, .get = OF(sides[DIFF_B].processes) },
	{ "mostly", "MOSTLY", COLUMN_TEXT, .get = get_bucket },
	{ "name", "COMMAND", COLUMN_TEXT, .get = OF(name) },
};

static const struct column file_columns[] = {
	TIME_COLUMNS,
	{ "a_read_bytes", NULL, COLUMN_SIZE, .get = OF(sides[DIFF_A].read_bytes) },
	{ "a_write_bytes", NULL, COLUMN_SIZE, .get = OF(sides[DIFF_A].write_bytes) },
	{ NULL, "BYTES A", COLUMN_SIZE | COLUMN_SPARSE, .get = get_bytes, .index = DIFF_A },
	{ "b_read_bytes", NULL, COLUMN_SIZE, .get = OF(sides[DIFF_B].read_bytes) },
	{ "b_write_bytes", NULL, COLUMN_SIZE, .get = OF(sides[DIFF_B].write_bytes) },
	{ NULL, "BYTES B", COLUMN_SIZE | COLUMN_SPARSE, .get = get_bytes, .index = DIFF_B },
	{ "type", NULL, COLUMN_TEXT, .get = get_type },
	{ "name", "FILE", COLUMN_TEXT | COLUMN_CUT, .get = OF(name) },
};

static const struct layout totals = { NULL, COLUMNS(total_columns) };
static const struct layout commands = { "commands", COLUMNS(command_columns) };
static const struct layout files = { "files", COLUMNS(file_columns) };
const struct layout diff_buckets = { "buckets", COLUMNS(bucket_columns) };

/* Text leaves out what is the same in both. */
static void print_rows(struct table *table, const struct diff_rows *rows)
{
	const bool text = table->out->format == FORMAT_TEXT;

	table_begin(table);
	st_array_for_each(row, &rows->sorted)
		if (!text ||
		    memcmp(&(*row)->sides[DIFF_A], &(*row)->sides[DIFF_B], sizeof(struct diff_side)) != 0)
			table_add(table, *row);
	table_end(table);
	if (text && !table->rows)
		fputs("No change.\n", table->out->file);
}

void diff_print(struct output *out, const struct options *options, const struct diff *diff)
{
	const struct diff_side *a = &diff->total.sides[DIFF_A], *b = &diff->total.sides[DIFF_B];
	const struct diff_row sums[] = {
		{ "wall time", .sides = { { a->ns }, { b->ns } }, human_time },
		{ "processes", .sides = { { a->processes }, { b->processes } }, human_count },
		{ "bytes read", .sides = { { a->read_bytes }, { b->read_bytes } }, human_size },
		{ "bytes written", .sides = { { a->write_bytes }, { b->write_bytes } }, human_size },
	};
	size_t limit = options_limit(options, USUAL_ROWS);

	if (out->format == FORMAT_TEXT)
		table_print(&((struct table){ &totals, out }), sums, ARRAY_SIZE(sums));
	print_rows(&(struct table){ &diff_buckets, out, options,
				    .title = "Time of all threads, by bucket" }, &diff->buckets);
	print_rows(&(struct table){ &commands, out, .limit = limit, "Time of all threads, by command" },
		   &diff->commands);
	print_rows(&(struct table){ &files, out, .limit = limit, "Time on each file" }, &diff->files);
}
