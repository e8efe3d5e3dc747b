// SPDX-License-Identifier: GPL-2.0
#include "habits.h"

#include <string.h>

#include "base/fail.h"
#include "base/text.h"
#include "report/syscalls.h"

static bool is_among(const char *word, size_t length, const char *words)
{
	char *padded = format_text(" %.*s ", (int)length, word);
	const bool found = strcasestr(words, padded);

	free(padded);
	return found;
}

void habits_take_expression(struct trace_filter *filter, const char *expression)
{
	const size_t length = strcspn(expression, "=");
	const char *value = expression + length + 1;

	if (!expression[length] || is_among(expression, length, " trace t ")) {
		syscalls_choose(&filter->calls, expression);
	} else if (is_among(expression, length, " signal signals s ") && is_among(value, strlen(value), " none all !all ")) {
		filter->no_signals = strcasecmp(value, "all");
	} else if (is_among(expression, length, " status ") && is_among(value, strlen(value), " failed successful all ")) {
		filter->failed = !strcasecmp(value, "failed");
		filter->succeeded = !strcasecmp(value, "successful");
	} else if (is_among(expression, length, " read reads r write writes w ")) {
		fail("-e %s: there are no dumps of descriptors\n  give --strings 4096, with -P PATH for one file", safe(expression));
	} else if (!is_among(expression, length, " verbose v abbrev a decode-fds decode-fd ")) {
		fail("-e %s is not supported\n  give a list of calls, trace=LIST, signal=none, status=failed or status=successful",
		     safe(expression));
	}
}

void habits_take_variable(const char *assignment)
{
	char *name = must(strndup(assignment, strcspn(assignment, "=")));
	const char *value = strchr(assignment, '=');

	if (value ? setenv(name, value + 1, true) : unsetenv(name))
		fail("-E: '%s' names no variable\n  give NAME=VALUE, or NAME to remove it", safe(assignment));
	free(name);
}

void habits_check_flag(const struct options *options, char letter)
{
	const char *next = optind < options->argc ? options->argv[optind] : "";
	const char *digits = next[0] == '-' && next[1] == letter ? next + 2 : next;
	uint64_t count;

	if (letter == 's' && parse_count(digits, &count))
		fail("-s asks for a summary here, and takes no number\n  to see %ju bytes of each buffer, give --strings %ju",
		     (uintmax_t)count, (uintmax_t)count);
	if (letter == 'S' && is_among(next, strlen(next), " calls errors name nothing "))
		fail("-S adds a summary here, and takes no key\n  to sort the calls, run 'systrace syscalls --sort KEY'");
}
