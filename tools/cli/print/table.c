// SPDX-License-Identifier: GPL-2.0
#include "table.h"

#include <assert.h>

#include "grid.h"

static bool is_shown_unasked(const struct table *table, const struct column *column)
{
	const struct output *out = table->out;
	const struct query query = { column, NULL, table->context, out->format == FORMAT_TEXT, table->json };

	if (table->layout->omits && table->layout->omits(&query))
		return false;
	if (!query.text)
		return column->key && !(column->style & COLUMN_NO_DATA);
	if (!table->verbose &&
	    ((column->style & COLUMN_VERBOSE) || (out->width && out->width < column->terminal)))
		return false;
	return column->heading;
}

void table_begin(struct table *table)
{
	const struct layout *layout = table->layout;
	const struct options *options = table->options;
	bool chosen = options && options->chosen_from == layout;
	struct output *out = table->out;

	assert(layout->count <= COLUMNS_MAX);
	table->json = out->format == FORMAT_JSON ? output_json(out) : NULL;
	table->rows = 0;
	table->shown_count = 0;
	for (size_t i = 0; i < (chosen ? options->chosen_count : layout->count); i++)
		if (chosen || is_shown_unasked(table, &layout->columns[i]))
			table->shown[table->shown_count++] = chosen ? options->chosen[i] : &layout->columns[i];
	if (table->title)
		output_heading(out, "%s", table->title);
	switch (out->format) {
	case FORMAT_TEXT:
		table->grid = grid_new(out, table->shown, table->shown_count, table->indent, chosen);
		break;
	case FORMAT_JSON:
		json_begin_array(table->json, layout->key);
		break;
	case FORMAT_CSV:
		for (size_t i = 0; i < table->shown_count; i++)
			fprintf(out->file, "%s%c", table->shown[i]->key,
				i + 1 < table->shown_count ? ',' : '\n');
		break;
	}
}

static const char *escape(struct table *table, const struct column *column, const char *text)
{
	if (column->style & COLUMN_TRUSTED)
		return text;
	table->escaped.length = 0;
	text_name(&table->escaped, text);
	text_char(&table->escaped, '\0');
	return table->escaped.bytes;
}

static struct words show_number(const struct table *table, const struct column *column,
				const struct cell *cell)
{
	bool in_ms = table->milliseconds && (column->style & COLUMN_UNIT) == COLUMN_TIME;
	struct words words;

	if (cell->type == CELL_NULL || (!cell->number && (column->style & COLUMN_SPARSE)))
		return (struct words){ "-" };
	if (cell->type == CELL_BOOL)
		return cell->number ? (struct words){ "yes" } : (struct words){ "no" };
	if (cell->type == CELL_SHARE)
		return human_share(cell->number, cell->whole);
	words = in_ms ? human_milliseconds(cell->number) : column_words(column, cell->number);
	if (cell->type == CELL_NEGATIVE) {
		memmove(words.text + 1, words.text, sizeof(words.text) - 1);
		words.text[0] = '-';
	}
	return words;
}

static void put_text(struct table *table, size_t i, const struct cell *cell)
{
	const struct column *column = table->shown[i];

	if (cell->type == CELL_TEXT)
		grid_set(table->grid, i, escape(table, column, cell->text), cell->colour, !*cell->text);
	else if ((column->style & COLUMN_UNIT) == COLUMN_BAR)
		grid_set(table->grid, i, output_bar(table->out, cell->number, cell->whole, column->width).text,
			 cell->colour, !cell->number);
	else
		grid_set(table->grid, i, show_number(table, column, cell).text, cell->colour, !cell->number);
}

static double fraction(const struct cell *cell)
{
	return cell->whole ? (double)cell->number / (double)cell->whole : 0;
}

static void put_json(struct json *json, const struct cell *cell)
{
	switch (cell->type) {
	case CELL_NUMBER:
		json_uint(json, NULL, cell->number);
		break;
	case CELL_NEGATIVE:
		json_int(json, NULL, (int64_t)-cell->number);
		break;
	case CELL_BOOL:
		json_boolean(json, NULL, cell->number);
		break;
	case CELL_SHARE:
		json_real(json, NULL, fraction(cell));
		break;
	case CELL_NULL:
	case CELL_TEXT:
		json_text(json, NULL, cell->text);
		break;
	case CELL_WRITTEN:
		break;
	}
}

/* @text has no control bytes. */
static void put_csv_text(FILE *file, const char *text)
{
	char first = text[strspn(text, " ")];
	bool quoted = strpbrk(text, ",;\"");

	if (quoted)
		putc_unlocked('"', file);
	/* A spreadsheet runs such a cell as a formula, unless an apostrophe comes first. */
	if (first && strchr("=+-@", first))
		putc_unlocked('\'', file);
	for (; *text; text++) {
		if (*text == '"')
			putc_unlocked('"', file);
		putc_unlocked(*text, file);
	}
	if (quoted)
		putc_unlocked('"', file);
}

static void put_csv(struct table *table, size_t i, const struct cell *cell)
{
	FILE *file = table->out->file;

	if (cell->type == CELL_NEGATIVE)
		putc_unlocked('-', file);
	if (cell->type == CELL_NUMBER || cell->type == CELL_NEGATIVE)
		fputs_unlocked(plain_number(cell->number).text, file);
	else if (cell->type == CELL_BOOL)
		fputs_unlocked(cell->number ? "true" : "false", file);
	else if (cell->type == CELL_SHARE)
		fprintf(file, "%.15g", fraction(cell));
	else if (cell->type == CELL_TEXT)
		put_csv_text(file, escape(table, table->shown[i], cell->text));
	putc_unlocked(i + 1 < table->shown_count ? ',' : '\n', file);
}

void table_add(struct table *table, const void *row)
{
	struct query query = { .context = table->context, .text = table->grid, .json = table->json };

	if (++table->rows > table->limit && table->limit)
		return;
	if (table->json)
		json_begin_object(table->json, NULL);
	for (size_t i = 0; i < table->shown_count; i++) {
		struct cell cell;

		query.column = table->shown[i];
		query.row = (const char *)row + query.column->offset;
		if (table->json)
			json_key(table->json, query.column->key);
		cell = query.column->get(&query);
		if (table->json)
			put_json(table->json, &cell);
		else if (table->grid)
			put_text(table, i, &cell);
		else
			put_csv(table, i, &cell);
		if (cell.to_free)
			free(cell.to_free);
	}
	if (table->json)
		json_end(table->json);
	else if (table->grid)
		grid_end_row(table->grid);
}

void table_flush(struct table *table)
{
	if (table->grid)
		grid_flush(table->grid);
}

void table_section(struct table *table)
{
	if (!table->grid)
		return;
	table_end(table);
	table_begin(table);
}

void table_end(struct table *table)
{
	table_flush(table);
	if (table->grid)
		grid_free(table->grid);
	if (table->json)
		json_end(table->json);
	if (table->limit)
		output_rest(table->out, table->rows, table->limit);
	text_free(&table->escaped);
}

void table_print_rows(struct table *table, const void *rows, size_t count, size_t size)
{
	table_begin(table);
	for (size_t i = 0; i < count; i++)
		table_add(table, (const char *)rows + i * size);
	table_end(table);
}
