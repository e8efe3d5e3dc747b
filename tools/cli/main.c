// SPDX-License-Identifier: GPL-2.0
/* Finds the command, by the program's name or its first argument. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "args/help.h"
#include "base/fail.h"
#include "commands/command.h"

#define ROW(name) &name##_command,
static const struct command *const commands[] = { COMMANDS(ROW) NULL };
static const struct command *const aliases[] = { ALIASES(ROW) NULL };

static const struct command *find(const struct command *const *list, const char *name)
{
	while (*list && strcmp((*list)->name, name) != 0)
		list++;
	return *list;
}

static _Noreturn void reject(const char *word)
{
	struct hint hint = { .typed = word };

	if (word[0] == '-')
		fail("the command comes before its options, as in 'systrace time %s'\n"
		     "  'systrace --help' lists the commands", safe(word));
	for (size_t i = 0; commands[i]; i++)
		hint_offer(&hint, commands[i]->name);
	if (hint.best)
		fail("unknown command '%s'\n  did you mean 'systrace %s'?", safe(word), hint.best);
	fail("unknown command '%s'\n"
	     "  to watch a program, run 'systrace time %s'; 'systrace --help' lists the commands",
	     safe(word), safe(word));
}

/* A closed standard stream must not come to be the device or a report. CMD finds it closed. */
static void hold_standard_streams(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_PATH | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
}

int main(int argc, char **argv)
{
	const struct command *command;
	char help[] = "--help";

	hold_standard_streams();
	command = find(aliases, program_invocation_short_name);
	if (command)
		return command->run(argc, argv);
	if (argc < 2) {
		help_program(stderr, commands);
		return EXIT_FAILED;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
		help_version();
	if (!strcmp(argv[1], "help") || !strcmp(argv[1], help) || !strcmp(argv[1], "-h")) {
		if (argc == 2) {
			help_program(stdout, commands);
			help_exit();
		}
		argv[1] = argv[2];
		argv[2] = help;
	}
	command = find(commands, argv[1]);
	if (!command)
		reject(argv[1]);
	return command->run(argc - 1, argv + 1);
}
