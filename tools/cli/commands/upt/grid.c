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

void upt_grid_add(struct upt_grid *grid, char *cell)
{
	*must(st_array_push(&grid->cells)) = cell;
}

static bool ends_row(const struct upt_grid *grid, size_t cell)
{
	return (cell + 1) % grid->columns == 0;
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

static void print_plain(const struct upt_grid *grid)
{
	for (size_t i = grid->columns; i < grid->cells.count; i++)
		printf("%s%c", grid->cells.items[i], ends_row(grid, i) ? '\n' : ' ');
}

static struct layout *measure(const struct upt_grid *grid)
{
	struct layout *layouts = must(calloc(grid->columns, sizeof(*layouts)));

	for (size_t i = 0; i < grid->cells.count; i++) {
		struct layout *layout = &layouts[i % grid->columns];
		const char *cell = grid->cells.items[i];
		size_t width = characters_in(cell);

		if (i < grid->columns) {
			width += GAP;
			layout->has_words = grid->cells.count == grid->columns;
		} else if (!*cell || cell[strspn(cell, "0123456789")]) {
			layout->has_words = true;
		}
		if (width > layout->width)
			layout->width = width;
	}
	return layouts;
}

static void print_table(const struct upt_grid *grid)
{
	struct layout *layouts = measure(grid);

	for (size_t i = 0; i < grid->cells.count; i++) {
		const struct layout *layout = &layouts[i % grid->columns];
		size_t padding = layout->width - characters_in(grid->cells.items[i]);

		repeat(' ', layout->has_words ? 0 : padding);
		fputs(grid->cells.items[i], stdout);
		if (!ends_row(grid, i)) {
			repeat(' ', GAP + (layout->has_words ? padding : 0));
			continue;
		}
		putchar('\n');
		for (size_t column = 0; i < grid->columns && column < grid->columns; column++) {
			repeat('-', layouts[column].width);
			fputs(ends_row(grid, column) ? "\n" : "  ", stdout);
		}
	}
	free(layouts);
}

static void print_csv(const struct upt_grid *grid)
{
	for (size_t i = 0; i < grid->cells.count; i++) {
		putchar('"');
		for (const char *byte = grid->cells.items[i]; *byte; byte++)
			repeat(*byte, *byte == '"' ? 2 : 1);
		fputs(ends_row(grid, i) ? "\"\r\n" : "\";", stdout);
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

static void print_json_row(const struct upt_grid *grid, size_t first, int indent)
{
	puts("[");
	for (size_t i = first; i < first + grid->columns; i++) {
		repeat(' ', indent + 2);
		print_ascii_string(grid->cells.items[i]);
		puts(ends_row(grid, i) ? "" : ",");
	}
	printf("%*s]", indent, "");
}

static void print_json(const struct upt_grid *grid)
{
	fputs("{\n  \"headers\": ", stdout);
	print_json_row(grid, 0, 2);
	fputs(",\n  \"rows\": [", stdout);
	for (size_t i = grid->columns; i < grid->cells.count; i += grid->columns) {
		fputs("\n    ", stdout);
		print_json_row(grid, i, 4);
		fputs(i + grid->columns < grid->cells.count ? "," : "\n  ", stdout);
	}
	puts("]\n}");
}

void upt_grid_finish(struct upt_grid *grid, enum upt_format format)
{
	static void (*const printers[])(const struct upt_grid *) = {
		[UPT_PLAIN] = print_plain,
		[UPT_TABLE] = print_table,
		[UPT_CSV] = print_csv,
		[UPT_JSON] = print_json,
	};

	printers[format](grid);
	st_array_for_each(cell, &grid->cells)
		free(*cell);
	st_array_free(&grid->cells);
}
