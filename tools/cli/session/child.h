/* SPDX-License-Identifier: GPL-2.0 */
/* The command that a session runs: its user, its output, and the words for its failure. */
#ifndef CLI_SESSION_CHILD_H
#define CLI_SESSION_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <systrace/watch.h>

#include "args/options.h"

struct child {
	pid_t pid;		/* 0 if there is none, or once it is reaped */
	int status;		/* as a shell gives it */
	const char *name;
};

/* Call this before signals are blocked or ignored: the command inherits them as they are. */
void child_fork(struct child *child, struct systrace_watch *watch, const struct options *options,
		bool stdout_to_stderr);
/* Returns once the exec has succeeded. Otherwise says why, and exits 125, 126 or 127. */
void child_exec(struct child *child, struct systrace_watch *watch);
/* Returns whether it has ended, without waiting. */
bool child_reap(struct child *child);

#endif /* CLI_SESSION_CHILD_H */
