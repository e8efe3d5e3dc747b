// SPDX-License-Identifier: GPL-2.0
#include "sampler/late_names.h"

#include <string.h>

/* A map is the traced program's work. Past either of these, its later lines name nothing. */
#define BYTES_MAX	(256UL << 20)
#define NAMINGS_MAX	(1UL << 21)

struct lines {
	FILE *file;
	size_t bytes;
	char text[ST_SYMBOL_MAX];
};

/* Keeps the beginning of a line that is too long. */
static bool next_line(struct lines *lines)
{
	size_t length = 0;
	int c = EOF;

	while (++lines->bytes < BYTES_MAX && (c = getc_unlocked(lines->file)) != EOF && c != '\n')
		if (length < sizeof(lines->text) - 1)
			lines->text[length++] = (char)c;
	length -= length && lines->text[length - 1] == '\r';
	lines->text[length] = '\0';
	return lines->bytes < BYTES_MAX && (length || c != EOF);
}

static int by_address(const void *left, const void *right)
{
	return ST_COMPARE(((const struct st_late_name *)left)->address, ((const struct st_late_name *)right)->address);
}

static size_t first_from(const struct st_late_names *names, uint64_t address)
{
	size_t low = 0, high = names->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (names->items[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int give(struct st_late_name *name, uint64_t start, const char *symbol, size_t length)
{
	free(name->symbol);
	name->start = start;
	name->symbol = strndup(symbol, length);
	return name->symbol ? 0 : -ENOMEM;
}

/* "START SIZE name". Code that came later to the same place has a later line. */
int st_late_names_read_map(struct st_late_names *names, FILE *map)
{
	struct lines lines = { map };
	size_t namings = 0;

	st_array_sort(names, by_address);
	while (namings < NAMINGS_MAX && next_line(&lines)) {
		char *middle, *symbol;
		uint64_t start = strtoull(lines.text, &middle, 16), size = strtoull(middle, &symbol, 16);

		if (symbol == middle || *symbol != ' ' || !symbol[1])
			continue;
		for (size_t i = first_from(names, start); i < names->count && names->items[i].address - start < size; i++) {
			namings++;
			if (give(&names->items[i], start, symbol + 1, ST_SYMBOL_MAX))
				return -ENOMEM;
		}
	}
	return 0;
}

/* "START TYPE name", in no order and without sizes. */
int st_late_names_read_kernel(struct st_late_names *names, FILE *kallsyms)
{
	struct lines lines = { kallsyms };

	st_array_sort(names, by_address);
	while (next_line(&lines)) {
		char *rest;
		uint64_t start = strtoull(lines.text, &rest, 16);
		struct st_late_name *name = st_array_at(names, first_from(names, start));

		if (name && start > name->start && strlen(rest) > 3 && strchr("tTwW", rest[1]) &&
		    give(name, start, rest + 3, strcspn(rest + 3, "\t")))
			return -ENOMEM;
	}
	for (size_t i = 1; i < names->count; i++) {
		const struct st_late_name *before = &names->items[i - 1];

		if (!names->items[i].symbol && before->symbol && give(&names->items[i], before->start, before->symbol, ST_SYMBOL_MAX))
			return -ENOMEM;
	}
	return 0;
}

void st_late_names_free(struct st_late_names *names)
{
	st_array_for_each(name, names)
		free(name->symbol);
	st_array_free(names);
}
