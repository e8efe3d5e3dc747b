/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a command on a recording inside the test program, and so under its sanitizers. */
#ifndef SELFTESTS_UNIT_IN_PROCESS_H
#define SELFTESTS_UNIT_IN_PROCESS_H

#include <unistd.h>

#include "commands/command.h"
#include "testlib.h"

/* Returns what it printed. */
static inline char *output_of(const struct command *command, const char *recording,
			      const char *const flags[])
{
	char *output = t_format("%s.out", recording);
	const char *argv[16] = { command->name, "-i", recording, "-o", output };
	int argc = 5;
	char *text;

	while (*flags)
		argv[argc++] = *flags++;
	if (command->run(argc, (char **)argv))
		t_die("%s failed", command->name);
	text = t_read_file(output, NULL);
	unlink(output);
	return text;
}

#endif
