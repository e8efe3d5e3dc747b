// SPDX-License-Identifier: GPL-2.0
#include "fail.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/escape.h"

#define SAFE_STRINGS 8

static __printf(1, 0) void say(const char *format, va_list arguments)
{
	char *text;

	/* In one write, so that it is not torn by what the command prints. */
	if (vasprintf(&text, format, arguments) < 0)
		fail_no_memory();
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
	free(text);
}

void fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	exit(EXIT_FAILED);
}

void warning(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

void fail_no_memory(void)
{
	fprintf(stderr, "%s: out of memory\n  watch less, or raise the memory limit\n",
		program_invocation_short_name);
	exit(EXIT_FAILED);
}

char *format_text(const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		fail_no_memory();
	return text;
}

const char *safe(const char *text)
{
	static char *strings[SAFE_STRINGS];
	static unsigned int next;
	char **slot = &strings[next++ % SAFE_STRINGS];
	int saved = errno;
	char *escaped = must(st_escape_alloc(text, strlen(text), ST_ESCAPE_TERMINAL));

	free(*slot);
	*slot = escaped;
	errno = saved;
	return escaped;
}
