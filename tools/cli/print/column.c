// SPDX-License-Identifier: GPL-2.0
#include "column.h"

#include <assert.h>
#include <ctype.h>

#include "args/help.h"
#include "base/text.h"

#define FIELD_GETTER(name, type, make)				\
	struct cell column_##name(const struct query *query)	\
	{							\
		return make(*(typeof(type) const *)query->row);	\
	}

FIELD_GETTER(u64, uint64_t, cell_uint)
FIELD_GETTER(u32, uint32_t, cell_uint)
FIELD_GETTER(s64, int64_t, cell_int)
FIELD_GETTER(bool, bool, cell_bool)
FIELD_GETTER(string, const char *, cell_text)

struct cell column_chars(const struct query *query)
{
	return cell_text(query->row);
}

struct words column_words(const struct column *column, uint64_t number)
{
	switch (column->style & COLUMN_UNIT) {
	case COLUMN_COUNT:
		return human_count(number);
	case COLUMN_SIZE:
		return human_size(number);
	case COLUMN_KIB:
		return human_size(number * 1024);
	case COLUMN_TIME:
		return human_time(number);
	case COLUMN_INSTANT:
		return human_instant(number);
	default:
		return plain_number(number);
	}
}

struct words column_heading(const struct column *column)
{
	struct words words;

	snprintf(words.text, sizeof(words.text), "%s", column->heading ?: column->key);
	if (column->heading)
		return words;
	*(strstr(words.text, "_ns") ?: strchr(words.text, '\0')) = '\0';
	for (char *c = words.text; *c; c++)
		*c = (char)toupper(*c);
	return words;
}

/* By its key or else its heading, in any case. */
static const struct column *find(const struct layout *layout, const char *name)
{
	const struct column *by_heading = NULL;

	for (size_t i = 0; i < layout->count; i++) {
		const struct column *column = &layout->columns[i];

		if (column->key && !strcasecmp(column->key, name))
			return column;
		if (column->key && !by_heading && !strcasecmp(column_heading(column).text, name))
			by_heading = column;
	}
	return by_heading;
}

const struct column *column_by_key(const struct layout *layout, const char *key)
{
	const struct column *column = find(layout, key);

	assert(column);
	return column;
}

static _Noreturn void list_columns(const struct layout *layout)
{
	printf("The columns of \"%s\":\n", layout->key);
	for (size_t i = 0; i < layout->count; i++)
		if (layout->columns[i].key)
			printf("  %-22s%s\n", layout->columns[i].key, layout->columns[i].help);
	help_exit();
}

static _Noreturn void reject(const struct layout *layout, const char *name)
{
	struct hint hint = { .typed = name };
	struct text keys = {};

	for (size_t i = 0; i < layout->count; i++) {
		const char *key = layout->columns[i].key;

		if (!key)
			continue;
		text_printf(&keys, "%s%s", keys.length ? ", " : "", key);
		hint_offer(&hint, key);
	}
	fail("--columns: the table \"%s\" has no column '%s'%s%s%s\n  give 'help', or some of: %s",
	     layout->key, safe(name), hint.best ? ": did you mean " : "", hint.best ?: "",
	     hint.best ? "?" : "", keys.bytes);
}

bool columns_chosen(const struct options *options, const char *key)
{
	for (size_t i = 0; i < options->chosen_count; i++)
		if (!strcmp(options->chosen[i]->key, key))
			return true;
	return false;
}

void columns_choose(struct options *options, const struct layout *layout)
{
	char **names;

	if (!options->columns)
		return;
	assert(layout->count <= COLUMNS_MAX);
	names = split_list(options->columns, "\n, ");
	for (char **name = names; *name; name++) {
		const struct column *column = find(layout, *name);

		if (!strcasecmp(*name, "help"))
			list_columns(layout);
		if (!column)
			reject(layout, *name);
		if (columns_chosen(options, column->key))
			fail("--columns names %s twice\n  leave one out", column->key);
		options->chosen[options->chosen_count++] = column;
	}
	free(names);
	if (!options->chosen_count)
		reject(layout, options->columns);
	options->chosen_from = layout;
}

static struct cell cell_to_sort(const struct column *column, const void *row, const void *context)
{
	return column->get(&(struct query){ column, (const char *)row + column->offset, context });
}

uint64_t column_number(const struct column *column, const void *row, const void *context)
{
	struct cell cell = cell_to_sort(column, row, context);

	free(cell.to_free);
	return cell.type == CELL_NUMBER ? cell.number : 0;
}

int column_compare(const struct column *column, const void *a, const void *b, const void *context)
{
	struct cell x = cell_to_sort(column, a, context), y = cell_to_sort(column, b, context);
	int order = x.text && y.text ? strcmp(x.text, y.text) : ST_COMPARE(x.number, y.number);

	free(x.to_free);
	free(y.to_free);
	return column_is_amount(column) ? -order : order;
}
