// SPDX-License-Identifier: GPL-2.0
/* systrace syscalls: the module's totals for each call, with no event stream. */
#include "session/session.h"
#include "syscalls.h"

#define USUAL_ROWS 40
#define USUAL_THREAD_ROWS 200

enum { FLAG_PER_THREAD = FLAG_LONG, FLAG_SORT, FLAG_PROCNAME, FLAG_TID };

static const char *const order_names[] = { "time", "cpu", "calls", "errors", "max", "name" };

struct settings {
	struct syscalls_view view;
	bool per_thread;
};

static void parse(struct options *options, struct settings *settings)
{
	int id;

	while ((id = options_next(options))) {
		switch (id) {
		case 'e':
			syscalls_choose(&settings->view.calls, options->value);
			break;
		case FLAG_PER_THREAD:
			settings->per_thread = true;
			break;
		case FLAG_SORT:
			settings->view.order = option_choice(options, order_names,
							     ARRAY_SIZE(order_names));
			break;
		case FLAG_PROCNAME:
			who_add_names(&settings->view.who, options);
			break;
		default:
			who_add_tids(&settings->view.who, options);
		}
	}
}

static int run(int argc, char **argv)
{
	struct settings settings = {};
	struct options options;
	struct session session = {
		.options = &options,
		.config.collect = ST_COLLECT_CALLS | ST_COLLECT_DETAIL,
		.optional_collect = ST_COLLECT_DETAIL,
	};

	options_begin(&options, &syscalls_command, argc, argv);
	parse(&options, &settings);
	session_run(&session);
	if (!settings.per_thread || options.format != FORMAT_CSV)
		syscalls_print(&session.out, session.profile, &settings.view, false,
			       options_limit(&options, USUAL_ROWS));
	if (settings.per_thread)
		syscalls_print(&session.out, session.profile, &settings.view, true,
			       options_limit(&options, USUAL_THREAD_ROWS));
	who_free(&settings.view.who);
	return session_finish(&session);
}

static const struct flag flags[] = {
	{ FLAG_PER_THREAD, "per-thread", NULL, "also a row for each thread and call" },
	{ 'e', "expr", "CALLS", "only these calls: names, globs and classes such as %file" },
	{ FLAG_PROCNAME, "procname", "NAMES", WHO_PROCNAME_HELP },
	{ FLAG_TID, "tid", "TIDS", WHO_TID_HELP },
	{ FLAG_SORT, "sort", "KEY", "time (the default), cpu, calls, errors, max or name" },
	{}
};

const struct command syscalls_command = {
	.name = "syscalls",
	.summary = "Which calls, how often, how slow, which errors?",
	.description =
		"Counts each syscall and its errors by errno, and shows how long it took on\n"
		"the wall clock and on a CPU. The kernel keeps the totals, so no call is missed\n"
		"at any rate. Percentiles are estimates, within an eighth of their value.\n",
	.examples =
		"systrace syscalls make\n"
		"systrace syscalls --per-thread -p 812 -d 10\n"
		"systrace syscalls -a -d 5 --sort errors\n",
	.takes = TAKES_REPORT | TAKES_CSV | TAKES_LIMIT,
	.flags = flags,
	.run = run,
};
