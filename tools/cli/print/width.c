// SPDX-License-Identifier: GPL-2.0
#include "width.h"

#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "base/fail.h"

static size_t step_wide(const char **text)
{
	mbstate_t state = {};
	wchar_t wide;
	size_t length = mbrtowc(&wide, *text, 4, &state);

	if (length == 1 || length > 4) {
		++*text;
		return 1;
	}
	*text += length;
	return wcwidth(wide) < 0 ? 1 : wcwidth(wide);
}

/* Moves past one character, and returns its width. */
static size_t step(const char **text)
{
	if ((unsigned char)**text >= 0x80)
		return step_wide(text);
	++*text;
	return 1;
}

size_t text_width(const char *text)
{
	size_t width = 0;

	while ((signed char)text[width] > 0)
		width++;
	for (text += width; *text;)
		width += step(&text);
	return width;
}

size_t text_prefix(const char *text, size_t width)
{
	const char *end = text, *next = text;

	for (size_t used = 0; *next && (used += step(&next)) <= width;)
		end = next;
	return end - text;
}

/* With its slash, for "/run/db" and "unix:/run/db". NULL for other text, such as a command line. */
static const char *last_component(const char *text)
{
	const char *first = text + strcspn(text, "/ "), *last = strrchr(text, '/');

	return *first == '/' && (first == text || first[-1] == ':') && last[1] ? last : NULL;
}

char *text_cut(const char *text, size_t width, bool unicode)
{
	size_t left = text_width(text), dots = unicode ? 1 : 3, head, kept;
	const char *last = last_component(text), *tail;

	kept = last ? text_width(last) : 0;
	if (last && left > width && dots + kept > width) {
		text = last + 1;
		left = kept - 1;
		kept = 0;
	}
	if (left <= width)
		return must(strdup(text));
	if (width < dots + 2)
		return format_text("%.*s", (int)width, ".....");
	/* The end of a path says more than its start. */
	head = text_prefix(text, MIN((width - dots) / 3, width - dots - kept));
	for (tail = text + head; *tail && dots + left > width;)
		left -= step(&tail);
	return format_text("%.*s%s%s", (int)head, text, unicode ? "…" : "...", tail);
}
