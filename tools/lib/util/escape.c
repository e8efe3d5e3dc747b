// SPDX-License-Identifier: GPL-2.0
#include "util/escape.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The length of the well-formed UTF-8 character of two or more bytes at @text, or 0. */
static size_t decode(const unsigned char *text, size_t left, uint32_t *code)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;

	if (text[0] < 0xc0 || text[0] > 0xf4 || length > left)
		return 0;
	*code = text[0] & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

/* C1 controls, line separators, and the marks that reorder text or have no shape. */
static bool misleads(uint32_t code)
{
	return code < 0xa0 || code == 0xad || code == 0x61c || (code >= 0x200b && code <= 0x200f) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2060 && code <= 0x206f) ||
	       code == 0xfeff || (code >= 0xe0000 && code <= 0xe007f);
}

/* How many bytes at @text may stand as they are; 0 if the first may not. */
static size_t harmless(const unsigned char *text, size_t left, enum st_escape style)
{
	uint32_t code;
	size_t length;

	if (text[0] < 0x80)
		return style == ST_ESCAPE_UTF8 || (text[0] >= ' ' && text[0] != 0x7f);
	length = decode(text, left, &code);
	return length && style == ST_ESCAPE_TERMINAL && misleads(code) ? 0 : length;
}

size_t st_escape(char *to, const char *text, size_t length, enum st_escape style)
{
	static const char digits[] = "0123456789abcdef";
	const unsigned char *from = (const unsigned char *)text;
	char *next = to;

	for (size_t i = 0; i < length;) {
		size_t keep = harmless(from + i, length - i, style);

		if (!keep || from[i] == '\\')
			*next++ = '\\';
		if (!keep) {
			*next++ = 'x';
			*next++ = digits[from[i] >> 4];
			*next++ = digits[from[i++] & 15];
		}
		while (keep--)
			*next++ = text[i++];
	}
	*next = '\0';
	return next - to;
}

char *st_escape_alloc(const char *text, size_t length, enum st_escape style)
{
	char *escaped = malloc(ST_ESCAPED_SIZE(length));

	if (escaped)
		st_escape(escaped, text, length, style);
	return escaped;
}

void st_escape_print(FILE *file, const char *text)
{
	char piece[ST_ESCAPED_SIZE(4)];

	for (size_t left = strlen(text), n; left; text += n, left -= n) {
		n = harmless((const unsigned char *)text, left, ST_ESCAPE_TERMINAL) ?: 1;
		fwrite(piece, 1, st_escape(piece, text, n, ST_ESCAPE_TERMINAL), file);
	}
}
