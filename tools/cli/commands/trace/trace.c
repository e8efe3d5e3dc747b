// SPDX-License-Identifier: GPL-2.0
/* systrace trace: a line for each syscall. */
#include "calls/table.h"
#include "commands/command.h"
#include "decode/decode.h"
#include "filter.h"
#include "habits.h"
#include "lines.h"
#include "report/successors.h"
#include "report/syscalls.h"
#include "session/session.h"
#include "summary.h"
#include "timeline/unwind.h"

#define FLUSH_NS (100 * NS_PER_MS)
#define AS_RECORDED UINT32_MAX
#define SLOW_NS (10 * NS_PER_MS)
#define USUAL_FRAMES 32

enum { FLAG_FAILURE = FLAG_LONG, FLAG_DURATION, FLAG_STRINGS, FLAG_MAX_STACK, FLAG_TRACE };

struct trace {
	struct trace_filter filter;
	uint32_t strings, max_stack;	/* or AS_RECORDED */
	bool summary, no_lines, calls_only, whole;
	bool counts_events;		/* the summary cannot come from the module's totals */
	struct lines lines;
	struct trace_summary sums;
};

static bool is_buffer(const struct systrace_data *data, const struct st_call_type *type)
{
	return data->kind == ST_CAPTURE_IOVEC || data->kind == ST_CAPTURE_MSG_DATA ||
	       (type && data->arg < type->arg_count && type->args[data->arg].kind == ST_KIND_BUFFER);
}

/* Prints a recorded call as if it had been captured with our --strings. */
static bool print_shortened(struct trace *trace, const struct systrace_event *event)
{
	const struct systrace_call *call = &event->call;
	enum st_call_abi abi = st_call_abi(trace->lines.info->machine, call->compat);
	struct systrace_data copies[ST_CAPTURES];
	struct systrace_event shorter = *event;
	struct text pieces[ST_CAPTURES] = {};
	uint32_t count = 0;
	bool written;

	for (uint32_t i = 0; i < call->data_count && count < ST_CAPTURES; i++) {
		copies[count] = call->data[i];
		if (copies[count].kind == ST_CAPTURE_PIECES) {
			decode_shorten_pieces(&copies[count], trace->strings, &pieces[count]);
		} else if (is_buffer(&copies[count], st_call_type(abi, call->nr))) {
			if (!trace->strings)
				continue;
			if (copies[count].length > trace->strings) {
				copies[count].length = trace->strings;
				copies[count].cut = true;
			}
		}
		count++;
	}
	shorter.call.data = copies;
	shorter.call.data_count = count;
	written = lines_print(&trace->lines, &shorter);
	while (count)
		text_free(&pieces[--count]);
	return written;
}

static bool on_call(struct trace *trace, const struct systrace_event *event, bool recorded)
{
	const struct systrace_info *info = trace->lines.info;

	if (recorded && !trace_filter_passes(&trace->filter, &event->call, info->machine))
		return true;
	if (trace->filter.succeeded && (event->call.pending || event->call.no_return || decode_is_error(event->call.ret)))
		return true;
	if (trace->counts_events && !event->call.pending)
		trace_summary_add(&trace->sums, event, info->machine);
	if (trace->no_lines || (trace->whole && event->call.pending))
		return true;
	if (recorded && trace->strings < info->strings)
		return print_shortened(trace, event);
	return lines_print(&trace->lines, event);
}

static void on_event(struct session *session, const struct systrace_event *event)
{
	struct trace *trace = session->data;
	bool written = true;

	trace->lines.info = systrace_timeline_info(session->timeline);
	switch (event->type) {
	case SYSTRACE_EVENT_CALL:
		written = on_call(trace, event, session->options->input);
		break;
	case SYSTRACE_EVENT_ASYNC:
		written = trace->no_lines || !trace_filter_passes_request(&trace->filter, &event->call, trace->lines.info->machine) ||
			  lines_print(&trace->lines, event);
		break;
	case SYSTRACE_EVENT_SIGNAL:
		if (trace->filter.no_signals)
			break;
		__attribute__((__fallthrough__));
	case SYSTRACE_EVENT_EXIT:
		written = trace->no_lines || trace->calls_only || !session_shows(session, event) ||
			  lines_print(&trace->lines, event);
		break;
	case SYSTRACE_EVENT_LOST:
		if (event->lost.kind != SYSTRACE_LOST_RING || event->lost.cause != ST_LOSS_STATE_EVENTS)
			written = trace->no_lines || !session_shows(session, event) || lines_print(&trace->lines, event);
		break;
	default:
		break;
	}
	if (!written)
		session_stop(session);
}

static void on_tick(struct session *session)
{
	struct trace *trace = session->data;

	if (!lines_flush(&trace->lines))
		session_stop(session);
}

static void check_recording(struct session *session)
{
	const struct systrace_info *info = systrace_timeline_info(session->timeline);
	const char *file = safe(session->options->input);
	struct trace *trace = session->data;

	if (trace->max_stack == AS_RECORDED)
		trace->lines.max_stack = info->max_stack;
	else if (trace->max_stack && !info->stack_size)
		warning("warning: %s holds no stacks\n  record with --max-stack %u", file,
			trace->max_stack);
	if (trace->strings != AS_RECORDED && trace->strings > info->strings)
		warning("warning: %s holds %u bytes of each buffer\n  record with --strings %u", file,
			info->strings, trace->strings);
}

static void parse(struct options *options, struct trace *trace)
{
	int id, clocks = 0;

	while ((id = options_next(options))) {
		switch (id) {
		case 'e':
		case FLAG_TRACE:
			habits_take_expression(&trace->filter, options->value);
			break;
		case 'E':
			habits_take_variable(options->value);
			break;
		case 'P':
			trace_filter_add_path(&trace->filter, options->value);
			break;
		case FLAG_FAILURE:
		case 'Z':
			trace->filter.failed = true;
			break;
		case 'z':
			trace->filter.succeeded = true;
			break;
		case FLAG_DURATION:
			trace->filter.min_ns = option_time(options, NS_PER_MS);
			break;
		case FLAG_STRINGS:
			trace->strings = option_count(options, 0, ST_CAPTURE_MAX);
			break;
		case FLAG_MAX_STACK:
			trace->max_stack = option_count(options, 0, ST_CHAIN_MAX);
			break;
		case 'k':
			trace->max_stack = trace->max_stack == AS_RECORDED ? USUAL_FRAMES : trace->max_stack;
			break;
		case 's':
		case 'S':
		case 'c':
		case 'C':
			habits_check_flag(options, (char)id);
			trace->summary = true;
			trace->no_lines = id == 's' || id == 'c';
			break;
		case 'T':
			trace->lines.clock = CLOCK_OF_EPOCH;
			break;
		case 't':
			clocks++;
			break;
		case 'w':
			trace->whole = true;
			break;
		case 'q':
			trace->calls_only = true;
		}
	}
	if (trace->filter.failed && trace->filter.succeeded)
		fail("no call both fails and succeeds\n  give either -Z or -z");
	if (clocks)
		trace->lines.clock = clocks < 3 ? CLOCK_OF_DAY : CLOCK_OF_EPOCH;
	trace->lines.slow_ns = trace->filter.min_ns ? 0 : SLOW_NS;
	columns_choose(options, &syscalls_layout);
	if (options->columns && !trace->summary)
		fail("--columns is for the table of totals\n  add -s or -S");
	trace->lines.max_stack = trace->max_stack == AS_RECORDED ? 0 : trace->max_stack;
	trace->counts_events = trace->summary && trace_filter_is_per_call(&trace->filter);
}

/* Returns the rules, if it made any. */
static struct st_rule *ask_for_events(struct session *session, struct trace *trace)
{
	struct st_config *config = &session->config;

	session->event = on_event;
	session->streams = !trace->no_lines;
	config->events = ST_EVENTS_CALLS | ST_EVENTS_PROCESS;
	if (session->options->input) {
		session->started = check_recording;
		return NULL;
	}
	if (!trace->no_lines) {
		session->tick = on_tick;
		session->tick_ns = FLUSH_NS;
		config->stack_size = st_call_stack_size(trace->lines.max_stack);
		config->events |= (trace->calls_only ? 0 : ST_EVENTS_SIGNALS) |
				  (config->stack_size ? ST_EVENTS_MAPS : 0);
	}
	/* No totals are shown, so a trace of days need not keep ended threads and closed files. */
	if (!trace->summary) {
		config->flags |= ST_WATCH_RECENT;
		session->no_rows = !successors_left_out(&trace->filter.calls);
	}
	trace_filter_configure(&trace->filter, config);
	return must(st_call_rules(&trace->filter.calls,
				  trace->strings == AS_RECORDED ? 0 : trace->strings, config));
}

static void finish(struct session *session, struct trace *trace)
{
	struct systrace_totals *totals = session->totals;
	struct systrace_info info = { .begin_realtime = totals->begin_realtime };
	bool json = session->out.format == FORMAT_JSON;

	trace->lines.info = &info;
	if (!lines_flush(&trace->lines))
		return;
	successors_tell(&trace->filter.calls, totals);
	if (!trace->summary && !totals->lost)
		return;
	/* Lines on a terminal need no sum of losses: the warning on standard error follows them. */
	if (json || session->options->output)
		lines_sum_up(&trace->lines, totals);
	if (trace->counts_events)
		trace_summary_move(&trace->sums, totals);
	if (trace->summary && !trace->no_lines && !json)
		fputc('\n', session->out.file);
	if (trace->summary)
		syscalls_print(&session->out, session->options, totals,
			       &(struct syscalls_view){ .calls = trace->filter.calls }, SIZE_MAX);
	if (json)
		json_end(output_json(&session->out));
}

static int run(int argc, char **argv)
{
	struct trace trace = { .strings = AS_RECORDED, .max_stack = AS_RECORDED };
	struct options options;
	struct session session = {
		.options = &options,
		.data = &trace,
		.no_times = true,
		.optional_collect = ST_COLLECT_DETAIL,
	};
	struct st_rule *rules = NULL;

	options_begin(&options, &trace_command, argc, argv);
	parse(&options, &trace);
	trace.lines.out = &session.out;
	session.output_flags = OUTPUT_BARE | (options.operands ? OUTPUT_STDERR : 0);
	session.config.collect = ST_COLLECT_CALLS | (trace.summary ? ST_COLLECT_DETAIL : 0);
	if (!trace.no_lines || trace.counts_events)
		rules = ask_for_events(&session, &trace);

	session_run(&session);
	finish(&session, &trace);
	free(rules);
	lines_free(&trace.lines);
	st_array_free(&trace.filter.paths);
	return session_finish(&session);
}

static const struct flag flags[] = {
	{ 'e', "expr", "CALLS",
	  "only these calls: names, globs, and the classes %file, %desc, %net, %process, %memory, %signal, %ipc, %creds and %clock; after a '!', all but these" },
	{ 'P', "path", "PATH", "only calls on this file, or on what is in this folder; may be repeated" },
	{ FLAG_FAILURE, "failure", NULL, "only calls that failed" },
	{ FLAG_DURATION, "duration", "MS", "only calls that took at least this many milliseconds" },
	{ FLAG_STRINGS, "strings", "N", "show the first N bytes of buffers, up to 4096" },
	{ FLAG_MAX_STACK, "max-stack", "N", "show up to N frames of each call's user stack" },
	{ 's', "summary", NULL, "print only the totals for each call" },
	{ 'S', "with-summary", NULL, "print the lines, and then the totals" },
	{ 'T', "time", NULL, "count time from 1970, not from the start of the trace" },
	{ 'q', "calls-only", NULL, "leave out signals and exits" },
	{ 'w', "whole", NULL, "show a call only once it has ended, always on one line" },
	{ FLAG_TRACE, "trace", "CALLS", "as -e, which also takes strace's trace=CALLS, signal=none and status=failed" },
	{ 'Z', NULL, NULL, "as --failure" },
	{ 'z', NULL, NULL, "only calls that succeeded" },
	{ 'c', NULL, NULL, "as --summary" },
	{ 'C', NULL, NULL, "as --with-summary" },
	{ 'k', NULL, NULL, "as --max-stack 32" },
	{ 't', NULL, NULL, "show the time of day; three times, as --time" },
	{ 'E', NULL, "NAME[=VALUE]", "set a variable for CMD, or remove it" },
	{ 'f', NULL, NULL, "ignored: children are always followed" },
	{ 'y', NULL, NULL, "ignored: descriptors always show their files" },
	{ 'v', NULL, NULL, "ignored: structs show all that was copied" },
	{ 'x', NULL, NULL, "ignored: bytes that are not text are always in hexadecimal" },
	{}
};

const struct command trace_command = {
	.name = "trace",
	.summary = "Each call, live, with readable arguments",
	.description =
		"Prints a line for each syscall: when it began and how long it took, in\n"
		"milliseconds, then the thread, the arguments and the result. Descriptors show\n"
		"their files, and pids their commands. Signals, exits, and io_uring and AIO\n"
		"requests have lines too, and a slow call says what it waited for.\n"
		"With CMD the lines go to standard error. Filters run in the kernel.\n",
	.examples =
		"systrace trace -e %file --failure make\n"
		"systrace trace -p 812 --duration 10 --max-stack 8\n"
		"systrace trace -a -P /etc/resolv.conf\n"
		"systrace trace -e %net --strings 80 curl localhost\n",
	.takes = TAKES_REPORT | TAKES_COLUMNS | TAKES_RINGS,
	.flags = flags,
	.run = run,
};
