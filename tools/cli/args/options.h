/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The command line. The common options, --help and every mistake are dealt with
 * here, and a command sees only its own flags:
 *
 *	options_begin(&options, &time_command, argc, argv);
 *	while ((id = options_next(&options)))
 *		switch (id) { ... options.value ... }
 */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <getopt.h>

#include "base/units.h"
#include "commands/command.h"
#include "containers.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV };

#define FLAGS_MAX 64

struct options {
	char **operands;	/* CMD and its arguments, NULL-ended; NULL if there are none */
	int operand_count;

	ST_ARRAY(int32_t) pids;	/* -p */
	const char *cgroup;	/* -G */
	bool all;		/* -a */
	uint64_t duration_ns;	/* -d, or 0 */
	const char *user;	/* -u */
	const char *input;	/* -i */
	const char *output;	/* -o */
	enum format format;
	size_t limit;		/* --limit, or 0: see options_limit() */
	bool lossy;
	uint32_t ring_size;	/* or 0 */
	bool has_max_hold;
	uint64_t max_hold_ns;	/* 0 is no limit */

	/* Of the flag that options_next() returned. */
	const char *value;
	char flag[40];		/* "--sort", for messages */

	/* Private. */
	const struct command *command;
	int argc;
	char **argv;
	struct flag flags[FLAGS_MAX + 1];	/* the command's own, then the common ones */
	size_t own_count, flag_count;
	struct option longs[FLAGS_MAX + 1];
	char letters[2 * FLAGS_MAX + 3];
};

void options_begin(struct options *options, const struct command *command, int argc, char **argv);
/* The id of the command's next flag, or 0 at the end, when the whole has been checked. */
int options_next(struct options *options);

/* Rows to show: --limit, else all of them in JSON and CSV, else @usual. */
size_t options_limit(const struct options *options, size_t usual);

/* These read the present flag's value, or fail() with words that name the flag. */
uint64_t option_time(const struct options *options, uint64_t unit_ns);	/* of a bare number */
uint64_t option_size(const struct options *options);
uint64_t option_count(const struct options *options, uint64_t min, uint64_t max);
/* The index of the value among @count names. */
unsigned int option_choice(const struct options *options, const char *const *names, size_t count);

#endif /* CLI_OPTIONS_H */
