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
#include "command.h"
#include "moment.h"
#include "util/containers.h"
#include "who.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV };

#define USUAL_RATE_HZ 149
#define USUAL_STACK_SIZE (16U << 10)

#define FLAGS_MAX 64
#define COLUMNS_MAX 64

struct options {
	char **operands;	/* CMD and its arguments, NULL-ended; NULL if there are none */
	int operand_count;

	ST_ARRAY(int32_t) pids;	/* -p */
	const char *cgroup;	/* -G */
	const char *container;	/* --container */
	bool all;		/* -a */
	uint64_t duration_ns;	/* -d, or 0 */
	const char *user;	/* -u */
	const char *input;	/* -i */
	const char *output;	/* -o */
	struct moment begin, end;
	struct who who;		/* --procname and --tid, unless the command has its own */
	enum format format;
	size_t limit;		/* --limit, or 0: see options_limit() */
	const char *columns;	/* --columns, as it was typed */
	bool idle;		/* --idle */
	bool stacks;		/* --stacks */
	uint32_t rate_hz;	/* these two are 0 unless they are given */
	uint32_t stack_size;
	bool lossy;
	uint32_t ring_size;	/* or 0 */
	bool has_max_hold;
	uint64_t max_hold_ns;	/* 0 is no limit */

	/* From columns_choose(). */
	const struct layout *chosen_from;
	const struct column *chosen[COLUMNS_MAX];
	size_t chosen_count;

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

/* The name of a flag that was given to choose threads, or else NULL. */
const char *options_filter(const struct options *options);
/* The same, or of one that gives a window. */
const char *options_part(const struct options *options);
/* Whether anything was named to watch. */
bool options_watch(const struct options *options);

/* Frees the lists of pids, tids and names. A session does that at its finish. */
void options_free(const struct options *options);

/* Rows to show: --limit, else all of them in JSON and CSV, else @usual. */
size_t options_limit(const struct options *options, size_t usual);

/* These read the present flag's value, or fail() with words that name the flag. */
uint64_t option_time(const struct options *options, uint64_t unit_ns);	/* of a bare number */
uint64_t option_size(const struct options *options);
uint64_t option_count(const struct options *options, uint64_t min, uint64_t max);
/* The words of a list that is not empty, as split_list() gives them. */
char **option_list(const struct options *options, const char *separators);
/* The element of @array that the value names, in any case. Each element is, or begins with, its name. */
#define option_row(options, array) (&(array)[option_choice(options, array)])
#define option_choice(options, array) option_index(options, array, ARRAY_SIZE(array), sizeof((array)[0]))
size_t option_index(const struct options *options, const void *array, size_t count, size_t size);

#endif /* CLI_OPTIONS_H */
