// SPDX-License-Identifier: GPL-2.0
/* systrace syscalls: the module's totals for each call, with no event stream. */
#include "commands/command.h"
#include "report/successors.h"
#include "report/syscalls.h"
#include "session/session.h"

#define USUAL_ROWS 40
#define USUAL_THREAD_ROWS 200

enum { FLAG_PER_THREAD = FLAG_LONG, FLAG_SORT, FLAG_PROCNAME, FLAG_TID };

static const struct sort_key sort_keys[] = {
	{ "time", "total_ns" }, { "cpu", "oncpu_ns" }, { "calls", "calls" }, { "errors", "errors" },
	{ "max", "max_ns" }, { "name", "name" },
};

static void parse(struct options *options, struct syscalls_view *view)
{
	int id;

	while ((id = options_next(options))) {
		view->per_thread |= id == FLAG_PER_THREAD;
		if (id == 'e')
			syscalls_choose(&view->calls, options->value);
		else if (id == FLAG_SORT)
			view->order = option_row(options, sort_keys)->key;
		else if (id == FLAG_PROCNAME)
			who_add_names(&view->who, options);
		else if (id == FLAG_TID)
			who_add_tids(&view->who, options);
	}
	columns_choose(options, view->per_thread ? &syscalls_thread_layout : &syscalls_layout);
}

static int run(int argc, char **argv)
{
	struct syscalls_view view = {}, by_call;
	struct options options;
	struct session session = {
		.options = &options,
		.who = &view.who,
		.no_times = true,
		.config.collect = ST_COLLECT_CALLS | ST_COLLECT_DETAIL,
		.optional_collect = ST_COLLECT_DETAIL,
	};

	options_begin(&options, &syscalls_command, argc, argv);
	parse(&options, &view);
	session_run(&session);
	session_count_renamed(&session, syscalls_renamed(session.totals, &view),
			      "'systrace trace' shows the name at each call");
	by_call = view;
	by_call.per_thread = false;
	if (!view.per_thread || options.format != FORMAT_CSV)
		syscalls_print(&session.out, &options, session.totals, &by_call,
			       options_limit(&options, USUAL_ROWS));
	if (view.per_thread)
		syscalls_print(&session.out, &options, session.totals, &view,
			       options_limit(&options, USUAL_THREAD_ROWS));
	successors_tell(&view.calls, session.totals);
	who_free(&view.who);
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
	.takes = TAKES_REPORT | TAKES_CSV | TAKES_TABLE,
	.flags = flags,
	.run = run,
};
