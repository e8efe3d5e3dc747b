/* SPDX-License-Identifier: GPL-2.0 */
/* The list of commands. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "args/command.h"

/* In the order of --help. Each is a "const struct command NAME_command". */
#define COMMANDS(X)	\
	X(time)		\
	X(io)		\
	X(syscalls)	\
	X(tree)		\
	X(trace)	\
	X(why)		\
	X(profile)	\
	X(locks)	\
	X(top)		\
	X(record)	\
	X(dump)		\
	X(export)	\
	X(diff)		\
	X(metrics)	\
	X(doctor)

/* The program's other names. Of these only "name" and "run" are needed. */
#define ALIASES(X)	\
	X(schedtime)	\
	X(upt_trace)	\
	X(upt_tool)

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMANDS(DECLARE_COMMAND)
ALIASES(DECLARE_COMMAND)

#endif /* CLI_COMMANDS_H */
