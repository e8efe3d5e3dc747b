/* SPDX-License-Identifier: GPL-2.0 */
/* The command that a session runs. It is forked first, and held until its watch has started. */
#ifndef CLI_SESSION_CHILD_H
#define CLI_SESSION_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "args/options.h"

struct child {
	pid_t pid;		/* 0 if there is none, or once it is reaped */
	int channel;		/* a byte lets it go; it answers only if it cannot exec */
	int status;		/* as a shell gives it */
	const char *name;
};

/* Call this before signals are blocked or ignored: the command inherits them as they are. */
void child_fork(struct child *child, const struct options *options, bool stdout_to_stderr);
/*
 * Returns once the exec has succeeded. Otherwise says why, and exits 125, 126 or 127.
 * @watch_fd is a watch whose records begin with that exec, or -1.
 */
void child_release(struct child *child, int watch_fd);
/* Returns whether it has ended, without waiting. */
bool child_reap(struct child *child);

#endif /* CLI_SESSION_CHILD_H */
