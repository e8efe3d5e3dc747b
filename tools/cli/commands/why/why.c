// SPDX-License-Identifier: GPL-2.0
/* systrace why: the chain of work and waits that made up the wall time. */
#include "commands/command.h"
#include "report.h"
#include "session/session.h"

enum { FLAG_PATH = FLAG_LONG, FLAG_FROM };

static const struct flag flags[] = {
	{ FLAG_PATH, "path", NULL, "print the whole chain too, a line for each state" },
	{ FLAG_FROM, "from", "TID", "walk back from this thread or pid, not from the last to run" },
	{}
};

static int run(int argc, char **argv)
{
	struct options options;
	struct session session = { .options = &options, .finds_path = true };
	struct output *out = &session.out;
	bool whole_path = false;
	int id;

	options_begin(&options, &why_command, argc, argv);
	while ((id = options_next(&options))) {
		if (id == FLAG_PATH)
			whole_path = true;
		else
			session.path_from = option_count(&options, 1, INT32_MAX);
	}
	columns_choose(&options, &why_causes);
	session_run(&session);

	if (whole_path || out->format == FORMAT_JSON)
		report_path(out, session.path);
	report_causes(out, &options, session.path);
	report_buckets(out, session.path);
	report_parallelism(out, session.path);
	report_gaps(out, session.path);
	return session_finish(&session);
}

const struct command why_command = {
	.name = "why",
	.summary = "Which chain of work and waits made up the wall time?",
	.description =
		"Walks back from the end of the run. Where a thread waited for another (a\n"
		"child, a pipe, a lock, a local socket), the path goes on in the thread that\n"
		"ended the wait. What is left are real causes: CPU, the run queue, the disk,\n"
		"remote peers, timers and page faults. They sum to the wall time, and only\n"
		"making one of them shorter makes the run shorter.\n",
	.examples =
		"systrace why -- make -j8\n"
		"systrace why --path -i build.st\n"
		"systrace why -d 5 -p 812,815 --from 812\n",
	.takes = TAKES_REPORT | TAKES_TABLE | TAKES_RINGS,
	.flags = flags,
	.run = run,
};
