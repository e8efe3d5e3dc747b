// SPDX-License-Identifier: GPL-2.0
/* The module's tables, read by column name. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "testlib.h"

#define MAX_CONDITIONS 8

struct matches {
	long first, count;
	int64_t sum;
};

static size_t count_of(const char *text, const char *end, char wanted)
{
	size_t count = 0;

	for (; text < end; text++)
		count += *text == wanted;
	return count;
}

static size_t split(char *line, char **cells, size_t room)
{
	size_t count = 0;
	char *rest;

	for (char *cell = strtok_r(line, " ", &rest); cell; cell = strtok_r(NULL, " ", &rest))
		if (count++ < room)
			cells[count - 1] = cell;
	return count;
}

struct t_table t_table_parse(char *text)
{
	size_t length = strlen(text), lines = count_of(text, text + length, '\n');
	size_t widest = count_of(text, strchrnul(text, '\n'), ' ') + 1;
	struct t_table table = {};

	if (!lines || text[length - 1] != '\n')
		t_die("a table does not end with a whole line");
	table.rows = lines - 1;
	table.cells = calloc(lines * widest, sizeof(*table.cells));
	if (!table.cells)
		t_die("out of memory");
	table.columns = split(strsep(&text, "\n"), table.cells, widest);
	for (size_t i = 1; i < lines; i++) {
		char **row = table.cells + i * table.columns;
		size_t fields = split(strsep(&text, "\n"), row, table.columns);

		if (fields != table.columns)
			t_die("row %zu (%s) has %zu fields, not %zu", i, row[0] ?: "empty", fields,
			      table.columns);
	}
	return table;
}

struct t_table t_table_read(const char *name)
{
	char *path = t_format(T_TABLES "%s", name);
	char *text = t_read_file(path, NULL);

	if (!text)
		t_die("%s: %m", path);
	free(path);
	return t_table_parse(text);
}

/* The first heading is the start of the text. */
void t_table_free(struct t_table *table)
{
	free(table->cells[0]);
	free(table->cells);
}

static size_t column_of(const struct t_table *table, const char *name)
{
	for (size_t i = 0; i < table->columns; i++)
		if (!strcmp(table->cells[i], name))
			return i;
	t_die("the table has no column %s", name);
}

const char *t_cell(const struct t_table *table, long row, const char *column)
{
	if (row < 0 || row >= table->rows)
		t_die("no such row, for the column %s", column);
	return table->cells[(row + 1) * table->columns + column_of(table, column)];
}

int64_t t_cell_int(const struct t_table *table, long row, const char *column)
{
	const char *cell = t_cell(table, row, column);
	char *end;
	int64_t number = strtoll(cell, &end, 10);

	if (*end)
		t_die("%s is \"%s\", not a number", column, cell);
	return number;
}

static struct matches match(const struct t_table *table, const char *summed, bool only_one,
			    const char *format, va_list args)
{
	struct matches found = { .first = -1 };
	size_t columns[MAX_CONDITIONS], count;
	char *values[MAX_CONDITIONS] = {}, *filter, *words;

	t_must(vasprintf(&filter, format, args));
	words = t_format("%s", filter);
	count = split(words, values, MAX_CONDITIONS);
	for (size_t i = 0; i < count; i++) {
		if (i == MAX_CONDITIONS || !values[i] || !strchr(values[i], '='))
			t_die("bad filter: %s", filter);
		columns[i] = column_of(table, strsep(&values[i], "="));
	}
	for (long row = 0; row < table->rows; row++) {
		char **cells = table->cells + (row + 1) * table->columns;
		size_t held = 0;

		while (held < count && !strcmp(cells[columns[held]], values[held]))
			held++;
		if (held < count)
			continue;
		if (!found.count++)
			found.first = row;
		if (summed)
			found.sum += t_cell_int(table, row, summed);
	}
	if (only_one && found.count != 1)
		t_die("%ld rows, not one, have %s", found.count, filter);
	free(words);
	free(filter);
	return found;
}

#define MATCH(table, summed, only_one, filter) ({		\
	struct matches found;					\
	va_list args;						\
								\
	va_start(args, filter);					\
	found = match(table, summed, only_one, filter, args);	\
	va_end(args);						\
	found;							\
})

long t_table_find(const struct t_table *table, const char *filter, ...)
{
	return MATCH(table, NULL, false, filter).first;
}

long t_table_row(const struct t_table *table, const char *filter, ...)
{
	return MATCH(table, NULL, true, filter).first;
}

long t_table_count(const struct t_table *table, const char *filter, ...)
{
	return MATCH(table, NULL, false, filter).count;
}

int64_t t_table_sum(const struct t_table *table, const char *column, const char *filter, ...)
{
	return MATCH(table, column, false, filter).sum;
}

int64_t t_stat(const char *key)
{
	return t_keyed_number(T_TABLES "stats", key);
}
