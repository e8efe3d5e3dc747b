// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "fail.h"
#include "text.h"
#include "util/escape.h"

#define DIGITS_MAX 24

void text_grow(struct text *text, size_t more)
{
	text->room = 2 * (text->length + more) + 256;
	text->bytes = must(realloc(text->bytes, text->room));
}

void text_free(struct text *text)
{
	free(text->bytes);
	*text = (struct text){};
}

/* Inlined, so that each base divides by a constant. */
static inline __attribute__((__always_inline__)) void
number(struct text *text, uint64_t value, unsigned int base, unsigned int width, char fill)
{
	char digits[2 * DIGITS_MAX], *end = digits + DIGITS_MAX, *first = end;

	do {
		*--first = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	while (end - first < (ptrdiff_t)width && first > digits)
		*--first = fill;
	/* A copy of constant size needs no call. */
	memcpy(text_room(text, DIGITS_MAX), first, DIGITS_MAX);
	text->length += end - first;
}

void text_padded(struct text *text, uint64_t value, unsigned int width, char fill)
{
	number(text, value, 10, width, fill);
}

void text_uint(struct text *text, uint64_t value)
{
	number(text, value, 10, 0, 0);
}

void text_int(struct text *text, int64_t value)
{
	if (value < 0)
		text_char(text, '-');
	text_uint(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void text_hex(struct text *text, uint64_t value)
{
	if (value)
		text_add(text, "0x");
	number(text, value, 16, 0, 0);
}

void text_octal(struct text *text, uint64_t value)
{
	if (value)
		text_char(text, '0');
	number(text, value, 8, 0, 0);
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list arguments;
	char *part;

	va_start(arguments, format);
	if (vasprintf(&part, format, arguments) < 0)
		fail_no_memory();
	va_end(arguments);
	text_add(text, part);
	text->bytes[text->length] = '\0';
	free(part);
}

static void escaped(struct text *text, const char *bytes, size_t length)
{
	size_t plain = 0;

	while (plain < length && bytes[plain] >= ' ' && bytes[plain] <= '~' && bytes[plain] != '\\')
		plain++;
	if (plain == length || text->raw)
		text_bytes(text, bytes, length);
	else
		text->length += st_escape(text_room(text, ST_ESCAPED_SIZE(length)), bytes, length,
					  ST_ESCAPE_TERMINAL);
}

void text_name(struct text *text, const char *name)
{
	escaped(text, name, strlen(name));
}

void text_quoted(struct text *text, const void *bytes, size_t length)
{
	static const char letters[256] = { ['\n'] = 'n', ['\t'] = 't', ['\r'] = 'r', ['"'] = '"' };
	const char *from = bytes, *end = from + length;

	text_char(text, '"');
	for (const char *next = from; next < end && !text->raw; next++) {
		char letter = letters[(unsigned char)*next];

		if (!letter)
			continue;
		escaped(text, from, next - from);
		text_char(text, '\\');
		text_char(text, letter);
		from = next + 1;
	}
	escaped(text, from, end - from);
	text_char(text, '"');
}

char **split_list(const char *list, const char *separators)
{
	size_t size = strlen(list) + 1, slots = size / 2 + 1, count = 0;
	char **words = must(calloc(1, slots * sizeof(*words) + size));
	char *rest = memcpy(words + slots, list, size), *word;

	while ((word = strsep(&rest, separators))) {
		word += strspn(word, " ");
		for (char *end = strchr(word, '\0'); end > word && end[-1] == ' ';)
			*--end = '\0';
		if (*word)
			words[count++] = word;
	}
	return words;
}
