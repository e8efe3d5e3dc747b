/* SPDX-License-Identifier: GPL-2.0 */
/* A growing piece of text, built without printf: a trace can have a million lines a second. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "units.h"

/* Zeroed memory is an empty one. No NUL follows the bytes. */
struct text {
	char *bytes;
	size_t length, room;
	bool raw;		/* bound for JSON, whose writer does the escaping */
};

void text_grow(struct text *text, size_t more) __attribute__((__cold__));
void text_free(struct text *text);

/* Where up to @more bytes may be written. */
static inline char *text_room(struct text *text, size_t more)
{
	if (text->room - text->length <= more)
		text_grow(text, more);
	return text->bytes + text->length;
}

/* Keeps what was written in that room, up to @end. */
static inline void text_end_at(struct text *text, const char *end)
{
	text->length = end - text->bytes;
}

/* Writes @words in that room, without a NUL, and returns their end. */
static inline char *text_put(char *to, const char *words)
{
	return mempcpy(to, words, strlen(words));
}

static inline void text_bytes(struct text *text, const void *bytes, size_t length)
{
	char *to = text_room(text, length);

	text->length += length;
	memcpy(to, bytes, length);
}

static inline void text_add(struct text *text, const char *words)
{
	text_bytes(text, words, strlen(words));
}

static inline void text_char(struct text *text, char c)
{
	text_bytes(text, &c, 1);
}

static inline void text_spaces(struct text *text, size_t count)
{
	memset(text_room(text, count), ' ', count);
	text->length += count;
}

/* Right-aligned in @width columns. */
void text_padded(struct text *text, uint64_t value, unsigned int width, char fill);
void text_digits(struct text *text, uint64_t value);
void text_hex(struct text *text, uint64_t value);	/* 0, or 0x1f */
void text_octal(struct text *text, uint64_t value);	/* 0, or 0644 */

static inline void text_uint(struct text *text, uint64_t value)
{
	if (value < 10)
		text_char(text, (char)('0' + value));
	else
		text_digits(text, value);
}

static inline void text_int(struct text *text, int64_t value)
{
	if (value < 0) {
		text_char(text, '-');
		text_digits(text, -(uint64_t)value);
	} else {
		text_uint(text, value);
	}
}

/* Slower than those. A NUL follows, so that "bytes" is then a string. */
void text_printf(struct text *text, const char *format, ...) __attribute__((__format__(__printf__, 2, 3)));

/* For what a traced program chose: these are safe for a terminal. */
void text_name(struct text *text, const char *name);
void text_name_between(struct text *text, char before, const char *name, char after);
/* In double quotes, with \n, \t, \r and \" besides the escapes of escape.h. */
void text_quoted(struct text *text, const void *bytes, size_t length);

static inline struct words plain_number(uint64_t value)
{
	struct words words;

	write_digits(words.text, value, 1);
	return words;
}

/* The words of a list, without spaces around them or empty ones, and NULL-ended. One free() frees all. */
char **split_list(const char *list, const char *separators);

#endif /* CLI_TEXT_H */
