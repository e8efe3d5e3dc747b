// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "fail.h"
#include "text.h"
#include "util/digits.h"
#include "util/escape.h"

/* Compared all at once, where the processor can. */
#define CHUNK 16
#define chunk_of(type) type __attribute__((__vector_size__(CHUNK)))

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

void text_padded(struct text *text, uint64_t value, unsigned int width, char fill)
{
	text_end_at(text, st_put_padded(text_room(text, width + ST_DIGITS_MAX), value, width, fill));
}

void text_digits(struct text *text, uint64_t value)
{
	text_end_at(text, st_put_digits(text_room(text, ST_DIGITS_MAX), value, st_digit_count(value)));
}

void text_hex(struct text *text, uint64_t value)
{
	char *to = text_room(text, ST_DIGITS_MAX);

	text_end_at(text, st_put_hex(value ? text_put(to, "0x") : to, value));
}

void text_octal(struct text *text, uint64_t value)
{
	text_char(text, '0');
	for (unsigned int i = value ? (st_bit_count(value) + 2) / 3 : 0; i--;)
		text_char(text, (char)('0' + (value >> 3 * i & 7)));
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

/* Whether all are printable ASCII, and none is a backslash or a double quote. Overwrites a chunk after them. */
static inline bool is_plain(char *to, size_t length)
{
	char *end = memset(to + length, ' ', CHUNK);

	chunk_of(int8_t) odd = {}, chunk;

	do {
		memcpy(&chunk, to, CHUNK);
		odd |= (chunk < ' ') | (chunk == 0x7f) | (chunk == '\\') | (chunk == '"');
		to += CHUNK;
	} while (to < end);
	return !(((chunk_of(uint64_t))odd)[0] | ((chunk_of(uint64_t))odd)[1]);
}

/* Adds them between @before and @after, which may be 0 for none, if they need no escape. */
static inline bool add_if_plain(struct text *text, char before, const char *bytes, size_t length, char after)
{
	char *to = text_room(text, length + 1 + CHUNK);

	if (before)
		*to++ = before;
	to = memcpy(to, bytes, length);
	if (!is_plain(to, length))
		return false;
	to[length] = after;
	text_end_at(text, to + length + !!after);
	return true;
}

static void escaped(struct text *text, const char *bytes, size_t length)
{
	if (text->raw)
		text_bytes(text, bytes, length);
	else
		text->length += st_escape(text_room(text, ST_ESCAPED_SIZE(length)), bytes, length,
					  ST_ESCAPE_TERMINAL);
}

void text_name(struct text *text, const char *name)
{
	size_t length = strlen(name);

	if (!add_if_plain(text, 0, name, length, 0))
		escaped(text, name, length);
}

void text_name_between(struct text *text, char before, const char *name, char after)
{
	if (add_if_plain(text, before, name, strlen(name), after))
		return;
	text_char(text, before);
	text_name(text, name);
	text_char(text, after);
}

void text_quoted(struct text *text, const void *bytes, size_t length)
{
	static const char letters[256] = { ['\n'] = 'n', ['\t'] = 't', ['\r'] = 'r', ['"'] = '"' };
	const char *from = bytes, *end = from + length;

	if (add_if_plain(text, '"', bytes, length, '"'))
		return;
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
