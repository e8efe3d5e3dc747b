// SPDX-License-Identifier: GPL-2.0
/* systrace why: the chain of work and waits that made up the wall time. */
#include "analysis/path.h"
#include "commands/command.h"
#include "report.h"
#include "report/deadlocks.h"
#include "report/neighbours.h"
#include "report/stacks.h"
#include "session/session.h"

#define USUAL_CAUSES	10
#define SLOWEST_MAX	10000

enum { FLAG_PATH = FLAG_LONG, FLAG_FROM, FLAG_SLOWEST };

static const struct flag flags[] = {
	{ FLAG_PATH, "path", NULL, "print the whole chain too, a line for each state" },
	{ FLAG_FROM, "from", "TID", "walk back from this thread or pid, not from the last to run" },
	{ FLAG_SLOWEST, "slowest", "N", "explain each of the N slowest requests that watched threads served" },
	{}
};

static void take_call(struct session *session, const struct systrace_event *event)
{
	if (st_exchanges_visit(session->data, session->timeline, event))
		fail_no_memory();
}

static int explain_requests(struct session *session, size_t count)
{
	struct st_requests requests = {};
	struct st_exchanges exchanges = { st_requests_take, &requests };

	session->config.collect |= ST_COLLECT_CALLS;
	session->config.events |= ST_EVENTS_CALLS;
	session->config.flags |= ST_WATCH_ONLY_IO;
	session->event = take_call;
	session->wants_all_events = true;
	session->data = &exchanges;
	session_run(session);
	if (st_exchanges_end(&exchanges))
		fail_no_memory();
	report_slowest(&session->out, session->options, session->path, &requests, count);
	sampling_print(&session->out, &session->path->profile, true);
	st_requests_free(&requests);
	return session_finish(session);
}

static int explain_run(struct session *session, bool whole_path)
{
	const struct options *options = session->options;
	struct output *out = &session->out;

	session->config.collect |= ST_COLLECT_NEIGHBOURS;
	session->begins_at_stall = true;
	session_run(session);
	deadlocks_print(out, session->totals, (struct deadlock_sources){ &session->path->profile });
	if (whole_path || out->format == FORMAT_JSON)
		report_path(out, session->path);
	output_heading(out, "Why it took %s", human_time(session->totals->wall_ns).text);
	/* All of a command's path is what its end waited for. A service's has no such end. */
	report_causes(out, options, session->path, (struct why_listing){
		USUAL_CAUSES, .idle_last = !options->idle && session->totals->scope != ST_SCOPE_COMMAND,
	});
	report_stalls(out, options, session->whole ?: session->totals);
	if (out->format == FORMAT_JSON || report_waits_for_cpu(session->path))
		neighbours_print(out, options, session->totals, 0, 0);
	report_buckets(out, session->path);
	report_parallelism(out, session->path);
	report_gaps(out, session->path);
	report_housekeepers(out, session->path);
	sampling_print(out, &session->path->profile, true);
	return session_finish(session);
}

static int run(int argc, char **argv)
{
	struct options options;
	struct session session = { .options = &options, .finds_path = true, .weighs_path = true };
	bool whole_path = false;
	size_t slowest = 0;
	int id;

	options_begin(&options, &why_command, argc, argv);
	while ((id = options_next(&options))) {
		if (id == FLAG_PATH)
			whole_path = true;
		else if (id == FLAG_FROM)
			session.path_from = option_count(&options, 1, INT32_MAX);
		else
			slowest = option_count(&options, 1, SLOWEST_MAX);
	}
	if (slowest && (whole_path || session.path_from))
		fail("--slowest gives each request a path of its own, so --%s does not apply\n"
		     "  to see all of one, record, and give its times to --begin and --end", whole_path ? "path" : "from");
	columns_choose(&options, &why_causes);
	return slowest ? explain_requests(&session, slowest) : explain_run(&session, whole_path);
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
		"systrace why --stacks -- ./job\n"
		"systrace why --path -i build.st\n"
		"systrace why -d 5 -p 812,815 --from 812\n"
		"systrace why --slowest 3 -d 10 -G system.slice/postgresql.service\n",
	.takes = TAKES_REPORT | TAKES_TABLE | TAKES_RINGS | TAKES_IDLE | TAKES_STACKS,
	.flags = flags,
	.run = run,
};
