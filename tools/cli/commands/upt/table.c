// SPDX-License-Identifier: GPL-2.0
/*
 * Tables as uproctrace prints them, byte for byte: in the layouts of Python's tabulate, csv
 * and json modules. libsmartcols has no rule under the headings and counts a wide character
 * twice, and yajl cannot write non-ASCII text as \u escapes.
 */
#include <string.h>
#include <wchar.h>

#include "base/fail.h"
#include "upt.h"

#define GAP 2
#define REPLACEMENT_CHARACTER 0xfffd

struct layout {
	size_t width;
	bool has_words;		/* a column of numbers is aligned to the right */
};

void upt_table_add(struct upt_table *table, char *cell)
{
	*must(st_array_push(&table->cells)) = cell;
}

static bool ends_row(const struct upt_table *table, size_t cell)
{
	return (cell + 1) % table->columns == 0;
}

/* Takes one character from *@text, or one byte that is not UTF-8. */
static uint32_t next_character(const char **text)
{
	wchar_t code;
	size_t length = mbrtowc(&code, *text, strnlen(*text, 4), &(mbstate_t){});
	bool valid = length <= 4 && code <= 0x10ffff;

	*text += valid ? length : 1;
	return valid ? code : REPLACEMENT_CHARACTER;
}

static size_t characters_in(const char *text)
{
	size_t count = 0;

	for (; *text; count++)
		next_character(&text);
	return count;
}

static void repeat(char byte, size_t count)
{
	while (count--)
		putchar(byte);
}

static void print_plain(const struct upt_table *table)
{
	for (size_t i = table->columns; i < table->cells.count; i++)
		printf("%s%c", table->cells.items[i], ends_row(table, i) ? '\n' : ' ');
}

static struct layout *measure(const struct upt_table *table)
{
	struct layout *layouts = must(calloc(table->columns, sizeof(*layouts)));

	for (size_t i = 0; i < table->cells.count; i++) {
		struct layout *layout = &layouts[i % table->columns];
		const char *cell = table->cells.items[i];
		size_t width = characters_in(cell);

		if (i < table->columns) {
			width += GAP;
			layout->has_words = table->cells.count == table->columns;
		} else if (!*cell || cell[strspn(cell, "0123456789")]) {
			layout->has_words = true;
		}
		if (width > layout->width)
			layout->width = width;
	}
	return layouts;
}

static void print_table(const struct upt_table *table)
{
	struct layout *layouts = measure(table);

	for (size_t i = 0; i < table->cells.count; i++) {
		const struct layout *layout = &layouts[i % table->columns];
		size_t padding = layout->width - characters_in(table->cells.items[i]);

		repeat(' ', layout->has_words ? 0 : padding);
		fputs(table->cells.items[i], stdout);
		if (!ends_row(table, i)) {
			repeat(' ', GAP + (layout->has_words ? padding : 0));
			continue;
		}
		putchar('\n');
		for (size_t column = 0; i < table->columns && column < table->columns; column++) {
			repeat('-', layouts[column].width);
			fputs(ends_row(table, column) ? "\n" : "  ", stdout);
		}
	}
	free(layouts);
}

static void print_csv(const struct upt_table *table)
{
	for (size_t i = 0; i < table->cells.count; i++) {
		putchar('"');
		for (const char *byte = table->cells.items[i]; *byte; byte++)
			repeat(*byte, *byte == '"' ? 2 : 1);
		fputs(ends_row(table, i) ? "\"\r\n" : "\";", stdout);
	}
}

static void print_ascii_string(const char *text)
{
	static const char special[] = "\b\f\n\r\t\"\\", letters[] = "bfnrt\"\\";

	putchar('"');
	while (*text) {
		const char *found = strchr(special, *text);
		uint32_t code = next_character(&text);

		if (found)
			printf("\\%c", letters[found - special]);
		else if (code >= ' ' && code <= '~')
			putchar((int)code);
		else if (code < 0x10000)
			printf("\\u%04x", code);
		else
			printf("\\u%04x\\u%04x", 0xd800 | (code - 0x10000) >> 10,
			       0xdc00 | (code & 0x3ff));
	}
	putchar('"');
}

static void print_json_row(const struct upt_table *table, size_t first, int indent)
{
	puts("[");
	for (size_t i = first; i < first + table->columns; i++) {
		repeat(' ', indent + 2);
		print_ascii_string(table->cells.items[i]);
		puts(ends_row(table, i) ? "" : ",");
	}
	printf("%*s]", indent, "");
}

static void print_json(const struct upt_table *table)
{
	fputs("{\n  \"headers\": ", stdout);
	print_json_row(table, 0, 2);
	fputs(",\n  \"rows\": [", stdout);
	for (size_t i = table->columns; i < table->cells.count; i += table->columns) {
		fputs("\n    ", stdout);
		print_json_row(table, i, 4);
		fputs(i + table->columns < table->cells.count ? "," : "\n  ", stdout);
	}
	puts("]\n}");
}

void upt_table_finish(struct upt_table *table, enum upt_format format)
{
	static void (*const printers[])(const struct upt_table *) = {
		[UPT_PLAIN] = print_plain,
		[UPT_TABLE] = print_table,
		[UPT_CSV] = print_csv,
		[UPT_JSON] = print_json,
	};

	printers[format](table);
	st_array_for_each(cell, &table->cells)
		free(*cell);
	st_array_free(&table->cells);
}
