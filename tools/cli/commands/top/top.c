// SPDX-License-Identifier: GPL-2.0
/* systrace top: its options, and the snapshots that it lives on. */
#include <unistd.h>

#include "commands/command.h"
#include "screen.h"
#include "session/session.h"
#include "watch/watch.h"

#define BATCH_ROWS	30
#define NARROW_WIDTH	100
#define INTERVAL_MIN_NS	(10 * NS_PER_MS)
#define FIRST_FRAME_NS	(200 * NS_PER_MS)

enum { FLAG_INTERVAL = FLAG_LONG, FLAG_FILTER };

struct run {
	struct top top;
	struct screen screen;
	bool batch, verbose;
	uint64_t interval_ns;
	uint64_t left;		/* snapshots */
};

static void print_snapshot(struct session *session)
{
	struct run *run = session->data;
	size_t limit = options_limit(session->options, run->top.now->scope == ST_SCOPE_PIDS ?
						       SIZE_MAX : BATCH_ROWS);
	struct st_map printed = {};

	if (session->out.format == FORMAT_JSON && !run->top.before)
		json_begin_array(output_json(&session->out), "snapshots");
	run->top.narrow = session->out.width && session->out.width < NARROW_WIDTH;
	top_print(&run->top, &session->out, session->options, limit);
	for (size_t i = 0; run->verbose && i < run->top.rows.count && i < limit; i++) {
		const struct systrace_process *process = run->top.rows.items[i].process;
		void **seen = must(st_map_slot(&printed, process->id));

		if (!*seen)
			top_print_process(&run->top, &session->out, process);
		*seen = run;
	}
	st_map_free(&printed);
}

static void tick(struct session *session)
{
	struct run *run = session->data;

	session->tick_ns = run->interval_ns;
	if (run->screen.paused)
		return;
	top_advance(&run->top, session_snapshot(session));
	top_name_futexes(&run->top);
	if (run->batch)
		print_snapshot(session);
	else
		screen_draw(&run->screen);
	if (!--run->left)
		session_stop(session);
}

/* The last, partial interval; but not if -d ended the run just after a snapshot. */
static void print_last(struct session *session)
{
	uint64_t duration = session->options->duration_ns;
	struct run *run = session->data;

	if (!run->left || (run->top.now && duration && run->top.now->wall_ns >= duration))
		return;
	top_advance(&run->top, session->totals);
	if (!session->options->input)
		top_name_futexes(&run->top);
	print_snapshot(session);
	run->top.now = NULL;	/* the session frees it */
}

static void start(struct session *session)
{
	struct run *run = session->data;

	if (session->watch && !session->child)
		top_read_ages(&run->top, &session->watch->device);
	if (run->batch)
		return;
	screen_open(&run->screen);
	screen_draw(&run->screen);
}

static void read_keys(struct session *session)
{
	struct run *run = session->data;

	if (!screen_read_keys(&run->screen))
		session_stop(session);
}

static void parse(struct run *run, struct options *options)
{
	int id;

	while ((id = options_next(options))) {
		run->batch |= id == 'b' || id == 'v';
		run->verbose |= id == 'v';
		run->top.by_thread |= id == 't';
		if (id == 'n')
			run->left = option_count(options, 1, UINT32_MAX);
		else if (id == 's')
			run->top.sort = option_row(options, top_sort_keys) - top_sort_keys;
		else if (id == FLAG_INTERVAL)
			run->interval_ns = option_time(options, NS_PER_S);
		else if (id == FLAG_FILTER)
			snprintf(run->top.filter, sizeof(run->top.filter), "%s", options->value);
	}
	columns_choose(options, &top_layout);
	if (run->interval_ns < INTERVAL_MIN_NS)
		fail("--interval is too short\n  give 10ms or more");
	run->verbose &= options->format == FORMAT_TEXT;
	/* A command needs the terminal for itself. */
	run->batch |= options->operands || options->input || options->output || options->columns ||
		      options->format != FORMAT_TEXT || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
	run->top.by_thread |= options->pids.count;
	run->top.idle = options->idle;
	run->top.all_rows = options->pids.count || options->format != FORMAT_TEXT;
}

static int run_top(int argc, char **argv)
{
	struct run run = { .screen.top = &run.top, .interval_ns = NS_PER_S, .left = UINT64_MAX };
	struct options options;
	struct session session = {
		.options = &options, .data = &run, .started = start, .tick = tick, .all_by_default = true,
		.config = { .collect = ST_COLLECT_CALLS, .flags = ST_WATCH_RECENT },
	};

	options_begin(&options, &top_command, argc, argv);
	parse(&run, &options);
	session.tick_ns = run.interval_ns;
	session.names_futexes = options.input;
	if (!run.batch) {
		session.tick_ns = run.interval_ns < FIRST_FRAME_NS ? run.interval_ns : FIRST_FRAME_NS;
		session.no_output = true;
		session.input = read_keys;
	}
	session_run(&session);
	if (run.batch)
		print_last(&session);
	else
		screen_close();
	top_free(&run.top);
	return session_finish(&session);
}

const struct command top_command = {
	.name = "top",
	.summary = "What is each thread doing or waiting on now?",
	.description =
		"Shows each process's or thread's time as a stacked bar, what it is blocked on\n"
		"and for how long, and its I/O rates. It watches the whole machine unless told\n"
		"otherwise. Press ? for the keys. With a command, a recording, --columns, or\n"
		"output that is not a terminal, it prints plain snapshots.\n",
	.examples =
		"systrace top\n"
		"systrace top -b -n 1 -p 812      # what is it hung on?\n"
		"systrace top -s disk -G system.slice/postgresql.service\n",
	.takes = TAKES_REPORT | TAKES_TABLE | TAKES_IDLE,
	.flags = (const struct flag[]){
		{ 'b', "batch", NULL, "print plain snapshots" },
		{ 'n', "count", "N", "stop after N snapshots" },
		{ 't', "threads", NULL, "a row for each thread, as with -p" },
		{ 'v', "verbose", NULL, "as -b, with each process's threads, files and calls" },
		{ 's', "sort", "KEY",
		  "sort by busy (the default), io, blocked, pid, command, cpu, ulock, uwait, klock, kwait, net, disk or faults" },
		{ FLAG_INTERVAL, "interval", "TIME", "between snapshots (default 1s)" },
		{ FLAG_FILTER, "filter", "TEXT", "only commands that contain TEXT, or that pid" },
		{}
	},
	.run = run_top,
};
