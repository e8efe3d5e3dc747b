/* SPDX-License-Identifier: GPL-2.0 */
/* --help, and the hint for a word that was nearly right. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include <stdio.h>

#include "command.h"

/* "systrace time", or "schedtime". */
const char *command_title(const struct command *command);
/* @flags are all that the command takes, the common ones too. */
void help_command(FILE *file, const struct command *command, const struct flag *flags);
/* @commands ends with NULL. */
void help_program(FILE *file, const struct command *const *commands);
/* Exits 0, or fails if standard output could not be written. */
_Noreturn void help_exit(void);
_Noreturn void help_version(void);

/* Start with { typed }, offer each right word, then read "best", which may be NULL. */
struct hint {
	const char *typed;
	const char *best;
	size_t distance;
};

void hint_offer(struct hint *hint, const char *word);

#endif /* CLI_HELP_H */
