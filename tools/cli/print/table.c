// SPDX-License-Identifier: GPL-2.0
#include "table.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>

#include "base/fail.h"
#include "base/text.h"
#include "base/units.h"
#include "csv.h"
#include "grid.h"

#define BAR_WIDTH 20

struct table {
	struct output *out;
	const struct column *columns;
	size_t count;
	size_t next;		/* the column of the next cell */
	enum colour colour;
	bool milliseconds;
	bool row_begun;		/* in JSON and CSV */
	struct text escaped;
	struct grid *grid;	/* in text */
	struct json *json;	/* in JSON */
	struct json discarded;	/* for what is nested in a column that has no key */
};

static void csv_cell(struct table *table, const char *text, bool is_text)
{
	FILE *file = table->out->file;

	if (table->row_begun)
		putc_unlocked(',', file);
	table->row_begun = true;
	if (is_text)
		csv_text(file, text);
	else
		fputs_unlocked(text, file);
}

static void end_row(struct table *table)
{
	if (table->grid)
		grid_end_row(table->grid);
	else if (table->row_begun && table->json)
		json_end(table->json);
	else if (table->row_begun)
		putc_unlocked('\n', table->out->file);
	table->row_begun = false;
	table->next = 0;
}

struct table *table_begin(struct output *out, const char *key, const struct column *columns,
			  size_t count)
{
	struct table *table = must(malloc(sizeof(*table)));

	*table = (struct table){ .out = out, .columns = columns, .count = count };
	if (out->format == FORMAT_TEXT) {
		table->grid = grid_new(out, columns, count);
	} else if (out->format == FORMAT_JSON) {
		table->json = output_json(out);
		json_begin_array(table->json, key);
	} else {
		if (out->spaced)
			putc_unlocked('\n', out->file);
		out->spaced = true;
		for (size_t i = 0; i < count; i++)
			if (columns[i].key)
				csv_cell(table, columns[i].key, true);
		end_row(table);
	}
	return table;
}

void table_hide(struct table *table, size_t column)
{
	if (table->grid)
		grid_hide(table->grid, column);
}

void table_indent(struct table *table, unsigned int spaces)
{
	if (table->grid)
		grid_indent(table->grid, spaces);
}

void table_milliseconds(struct table *table)
{
	table->milliseconds = true;
}

void table_flush(struct table *table)
{
	assert(!table->next);
	if (table->grid)
		grid_flush(table->grid);
}

void table_end(struct table *table)
{
	table_flush(table);
	if (table->grid)
		grid_free(table->grid);
	if (table->json)
		json_end(table->json);
	if (table->discarded.file)
		fclose(table->discarded.file);
	text_free(&table->escaped);
	free(table);
}

void cell_colour(struct table *table, enum colour colour)
{
	table->colour = colour;
}

void cell_done(struct table *table)
{
	table->colour = COLOUR_NONE;
	if (++table->next == table->count)
		end_row(table);
}

static const struct column *present(const struct table *table)
{
	return &table->columns[table->next];
}

struct json *cell_json(struct table *table)
{
	if (!table->json)
		return NULL;
	if (!present(table)->key) {
		table->discarded.file = table->discarded.file ?: must(fopen("/dev/null", "we"));
		return &table->discarded;
	}
	if (!table->row_begun)
		json_begin_object(table->json, NULL);
	table->row_begun = true;
	table->json->next_key = present(table)->key;
	return table->json;
}

/* Ends the cell at once if this format leaves its column out. */
static bool skipped(struct table *table)
{
	if (table->grid ? present(table)->heading : present(table)->key)
		return false;
	cell_done(table);
	return true;
}

/* A cell in text or CSV. */
static void put(struct table *table, const char *text, bool blank)
{
	if (table->grid)
		grid_set(table->grid, table->next, text, table->colour, blank);
	else
		csv_cell(table, text, false);
}

static struct words show_number(const struct table *table, uint64_t value)
{
	enum column_kind kind = table->grid ? present(table)->kind : COLUMN_ID;
	struct words words = { "-" };

	if (!value && table->grid && (present(table)->flags & COLUMN_SPARSE))
		return words;
	if (kind == COLUMN_COUNT)
		return human_count(value);
	if (kind == COLUMN_SIZE)
		return human_size(value);
	if (kind == COLUMN_TIME)
		return table->milliseconds ? human_milliseconds(value) : human_time(value);
	if (kind == COLUMN_INSTANT)
		return human_instant(value);
	write_digits(words.text, value, 1);
	return words;
}

void cell_uint(struct table *table, uint64_t value)
{
	if (skipped(table))
		return;
	if (table->json)
		json_uint(cell_json(table), NULL, value);
	else
		put(table, show_number(table, value).text, !value);
	cell_done(table);
}

void cell_known(struct table *table, bool known, uint64_t value)
{
	if (known)
		cell_uint(table, value);
	else
		cell_null(table);
}

void cell_int(struct table *table, int64_t value)
{
	char text[sizeof(struct words) + 1];

	if (value >= 0) {
		cell_uint(table, value);
		return;
	}
	if (skipped(table))
		return;
	if (table->json) {
		json_int(cell_json(table), NULL, value);
	} else {
		snprintf(text, sizeof(text), "-%s", show_number(table, -(uint64_t)value).text);
		put(table, text, false);
	}
	cell_done(table);
}

void cell_real(struct table *table, double value)
{
	enum column_kind kind = present(table)->kind;
	char text[32];

	if (!isfinite(value)) {
		cell_null(table);
		return;
	}
	if (table->grid && (kind == COLUMN_TIME || kind == COLUMN_SIZE) && fabs(value) < 0x1p62) {
		cell_int(table, (int64_t)(value + (value < 0 ? -0.5 : 0.5)));
		return;
	}
	if (skipped(table))
		return;
	snprintf(text, sizeof(text), table->grid ? "%.2f" : "%.15g", value);
	if (table->json)
		json_real(cell_json(table), NULL, value);
	else
		put(table, text, value == 0);
	cell_done(table);
}

void cell_bool(struct table *table, bool value)
{
	if (skipped(table))
		return;
	if (table->json)
		json_boolean(cell_json(table), NULL, value);
	else if (table->grid)
		put(table, value ? "yes" : "no", !value);
	else
		put(table, value ? "true" : "false", !value);
	cell_done(table);
}

void cell_share(struct table *table, uint64_t part, uint64_t whole)
{
	const struct column *column = present(table);

	if (!table->grid) {
		cell_real(table, whole ? (double)part / (double)whole : 0);
		return;
	}
	if (column->kind == COLUMN_BAR)
		put(table, output_bar(table->out, part, whole, column->width ?: BAR_WIDTH).text, !part);
	else if (!part && (column->flags & COLUMN_SPARSE))
		put(table, "-", true);
	else
		put(table, human_share(part, whole).text, !part);
	cell_done(table);
}

void cell_text(struct table *table, const char *text)
{
	if (!text) {
		cell_null(table);
		return;
	}
	if (skipped(table))
		return;
	if (!table->json && !(present(table)->flags & COLUMN_TRUSTED)) {
		table->escaped.length = 0;
		text_name(&table->escaped, text);
		text_char(&table->escaped, '\0');
		text = table->escaped.bytes;
	}
	if (table->json)
		json_text(cell_json(table), NULL, text);
	else if (table->grid)
		put(table, text, !*text);
	else
		csv_cell(table, text, true);
	cell_done(table);
}

void cell_format(struct table *table, const char *format, ...)
{
	va_list arguments;
	char *text;

	if (skipped(table))
		return;
	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		fail_no_memory();
	va_end(arguments);
	cell_text(table, text);
	free(text);
}

void cell_null(struct table *table)
{
	if (skipped(table))
		return;
	if (table->json)
		json_null(cell_json(table), NULL);
	else
		put(table, table->grid && present(table)->kind != COLUMN_BAR ? "-" : "", true);
	cell_done(table);
}
