// SPDX-License-Identifier: GPL-2.0
#include "help.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/fail.h"

#define PAGE_WIDTH	80
#define HELP_COLUMN	26
#define WORD_MAX	32

static void print_flag(FILE *file, const struct flag *flag)
{
	const char *word = flag->help ?: "";
	int column;

	if (flag->id < FLAG_LONG)
		column = fprintf(file, "  -%c%s", flag->id, flag->name ? ", " : "");
	else
		column = fprintf(file, "      ");
	if (flag->name)
		column += fprintf(file, "--%s", flag->name);
	if (flag->value)
		column += fprintf(file, " %s", flag->value);
	for (bool first = true; *word; word += strspn(word, "\n "), first = false) {
		int length = (int)strcspn(word, "\n ");

		if (first ? column + 2 > HELP_COLUMN : column + 1 + length > PAGE_WIDTH) {
			fputc('\n', file);
			column = 0;
		}
		column += fprintf(file, "%*s%.*s", MAX(HELP_COLUMN - column, 1), "", length, word);
		word += length;
	}
	fputc('\n', file);
}

static void print_usage(FILE *file, const struct command *command, const char *name)
{
	const char *forms[4];
	size_t count = 0;

	if (command->takes & TAKES_COMMAND)
		forms[count++] = "[--] CMD [ARGS...]";
	if (command->takes & TAKES_SCOPE)
		forms[count++] = "-p PID[,PID] | -G CGROUP | -a";
	if (command->takes & TAKES_INPUT)
		forms[count++] = "-i FILE";
	if (!count || (command->takes & TAKES_OPERANDS))
		forms[count++] = command->operands ?: "";
	for (size_t i = 0; i < count; i++)
		fprintf(file, "%s %s [OPTIONS]%s%s\n", i ? "      " : "Usage:", name,
			*forms[i] ? " " : "", forms[i]);
}

void help_command(FILE *file, const struct command *command, const struct flag *flags)
{
	print_usage(file, command, command_title(command));
	if (command->summary)
		fprintf(file, "\n%s\n", command->summary);
	if (command->description)
		fprintf(file, "\n%s", command->description);
	fputs("\nOptions:\n", file);
	for (; flags->id; flags++)
		print_flag(file, flags);
	if (!command->examples)
		return;
	fputs("\nExamples:\n", file);
	for (const char *line = command->examples; *line;) {
		int length = (int)strcspn(line, "\n");

		fprintf(file, "%s%.*s\n", length ? "  " : "", length, line);
		line += length + (line[length] == '\n');
	}
}

void help_program(FILE *file, const struct command *const *commands)
{
	fputs("Usage: systrace COMMAND [OPTIONS] [--] [CMD ARGS...]\n\n"
	      "Shows where a program's time and I/O went.\n\nCommands:\n", file);
	for (; *commands; commands++)
		fprintf(file, "  %-10s%s\n", (*commands)->name, (*commands)->summary);
	fputs("\nExamples:\n"
	      "  systrace time make -j8          a command, with all that it starts\n"
	      "  systrace io -p 812 -d 10        a running process, for ten seconds\n"
	      "  systrace record make            save a run...\n"
	      "  systrace why -i systrace.data   ...and ask about it later, without root\n\n"
	      "'systrace COMMAND --help' has the options, and 'systrace --version' the version.\n",
	      file);
}

void help_exit(void)
{
	if (fflush(stdout) || ferror(stdout))
		fail("cannot write to standard output: %m");
	exit(EXIT_SUCCESS);
}

void help_version(void)
{
	puts("systrace " SYSTRACE_VERSION);
	help_exit();
}

/* The fewest insertions, deletions, changes and swaps of neighbours from @a to @b. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, WORD_MAX), columns = strnlen(b, WORD_MAX);
	size_t cost[WORD_MAX + 1][WORD_MAX + 1];

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			size_t best = i + j;

			if (i && j)
				best = MIN(cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
					   MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

void hint_offer(struct hint *hint, const char *word)
{
	size_t length = strlen(hint->typed), distance = edit_distance(hint->typed, word);

	if (length > 2 && !strncmp(hint->typed, word, length))
		distance = MIN(distance, 1);
	if (distance <= (length > 4 ? 2 : 1) && (!hint->best || distance < hint->distance)) {
		hint->best = word;
		hint->distance = distance;
	}
}

const char *command_title(const struct command *command)
{
	static char title[sizeof("systrace ") + WORD_MAX];

	snprintf(title, sizeof(title), "%s%s",
		 strcmp(command->name, program_invocation_short_name) ? "systrace " : "",
		 command->name);
	return title;
}
