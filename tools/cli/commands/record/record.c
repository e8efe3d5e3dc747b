// SPDX-License-Identifier: GPL-2.0
/* systrace record */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/text.h"
#include "calls/calls.h"
#include "commands/command.h"
#include "flight.h"
#include "target.h"
#include "timeline/unwind.h"
#include "watch/recorder.h"

#define MAX_SIZE_MIN	(1U << 20)
#define MAX_SAVES_MAX	1000000

enum {
	FLAG_ENV = FLAG_LONG, FLAG_MAX_STACK, FLAG_STRINGS, FLAG_NO_CALLS, FLAG_NO_STATES, FLAG_TIME_ONLY,
	FLAG_KEEP, FLAG_MAX_SIZE, FLAG_ON_STALL, FLAG_MAX_SAVES,
};

struct record {
	struct target target;
	struct st_recorder_options options;
	struct st_recorder *recorder;
	struct flight_flags flight;
	uint64_t size;
	int error;
	bool force, quiet;
};

static void start(struct session *session)
{
	struct record *record = session->data;
	int err = st_recorder_open(&record->recorder, session->watch, &record->options);

	if (err == -ENOMEM)
		fail("there is no memory to map the rings\n  give a smaller --ring-size");
	if (err)
		fail("cannot record to %s: %s\n  make room, or name another file with -o",
		     safe(record->target.name), strerror(-err));
}

static void note_failure(struct record *record, int err, bool goes_on)
{
	if (!err || record->error)
		return;
	record->error = err;
	warning("cannot write to %s: %s\n  recording has stopped%s: make room, or try --compress or --no-calls",
		safe(record->target.name), strerror(-err), goes_on ? ", but the command goes on" : "");
}

static void drain(struct session *session)
{
	struct record *record = session->data;

	target_keep(&record->target);
	note_failure(record, st_recorder_pump(record->recorder), session->child);
	session->totals = session->totals ?: st_recorder_take_totals(record->recorder);
}

static void stop(struct session *session)
{
	struct record *record = session->data;

	note_failure(record, st_recorder_close(record->recorder, &record->size), false);
	if (close(record->target.fd))
		note_failure(record, -errno, false);
}

static void tell(const struct record *record, struct session *session)
{
	const struct systrace_totals *totals = session->totals;
	struct output errors;

	if (record->error) {
		warning("%s holds only the first %s of the run", safe(record->target.name),
			human_size(record->size).text);
		session->exit_status = EXIT_FAILED;
		return;
	}
	if (!record->quiet)
		warning("recorded %s process%s over %s to %s (%s)%s",
			human_count(totals->processes.count).text,
			totals->processes.count == 1 ? "" : "es", human_time(totals->wall_ns).text,
			safe(record->target.name), human_size(record->size).text,
			totals->lost || totals->held_ns ? "" : "; nothing was lost");
	output_open(&errors, NULL, FORMAT_TEXT,
		    OUTPUT_STDERR | OUTPUT_BARE | (record->quiet ? OUTPUT_QUIET : 0));
	errors.totals = totals;
	output_close(&errors);
}

static uint64_t option_span(const struct options *options)
{
	uint64_t ns = option_time(options, NS_PER_S);

	if (ns < NS_PER_MS)
		fail("%s: '%s' is too short\n  give a time of at least 1ms", options->flag, safe(options->value));
	return ns;
}

static void parse(struct record *record, struct options *options, struct st_config *config)
{
	int id;

	while ((id = options_next(options))) {
		switch (id) {
		case 'f':
			record->force = true;
			break;
		case 'q':
			record->quiet = true;
			break;
		case 'z':
			record->options.compress = true;
			break;
		case FLAG_ENV:
			config->events |= ST_EVENTS_ENV;
			break;
		case FLAG_MAX_STACK:
			record->options.max_stack = option_count(options, 0, ST_CHAIN_MAX);
			break;
		case FLAG_STRINGS:
			record->options.strings = option_count(options, 0, ST_CAPTURE_MAX);
			break;
		case FLAG_NO_CALLS:
			config->events &= ~ST_EVENTS_CALLS;
			break;
		case FLAG_TIME_ONLY:
			config->collect &= ~(ST_COLLECT_CALLS | ST_COLLECT_DETAIL | ST_COLLECT_PAGES);
			config->events &= ~(ST_EVENTS_CALLS | ST_EVENTS_MAPS);
			break;
		case FLAG_NO_STATES:
			config->events &= ~ST_EVENTS_STATE;
			break;
		case FLAG_KEEP:
			record->flight.keep_ns = option_span(options);
			break;
		case FLAG_ON_STALL:
			record->flight.stall_ns = option_span(options);
			break;
		case FLAG_MAX_SAVES:
			record->flight.max_saves = option_count(options, 1, MAX_SAVES_MAX);
			break;
		case FLAG_MAX_SIZE:
			record->flight.max_size = option_size(options);
			if (record->flight.max_size < MAX_SIZE_MIN)
				fail("--max-size: '%s' is too small\n  give at least 1M; a bare number is bytes", safe(options->value));
			break;
		}
	}
	if (record->force && record->flight.keep_ns)
		fail("--keep never replaces a file, so --force does not apply\n  --max-saves removes the oldest saves");
	if (options->stacks && !(config->events & ST_EVENTS_STATE))
		fail("--stacks needs each wait, which --no-states leaves out\n  give one or the other");
	if (!(config->events & ST_EVENTS_CALLS) &&
	    (record->options.max_stack || record->options.strings))
		fail("--max-stack and --strings add to each call, which %s leaves out\n"
		     "  give one or the other", config->collect & ST_COLLECT_CALLS ? "--no-calls" : "--time-only");
}

static int run_to_file(struct record *record, struct session *session)
{
	if (options_watch(session->options))
		target_open(&record->target, session->options->output ?: DEFAULT_RECORDING, record->force);
	record->options.output = record->target.fd;
	session->own_output = record->target.fd;
	session->data = record;
	session->started = start;
	session->drain = drain;
	session->stopped = stop;
	session_run(session);
	tell(record, session);
	return session_finish(session);
}

static int run(int argc, char **argv)
{
	struct record record = {};
	struct options options;
	struct session session = {
		.options = &options,
		.config.collect = ST_COLLECT_CALLS | ST_COLLECT_DETAIL | ST_COLLECT_PAGES |
				  ST_COLLECT_STACKS | ST_COLLECT_OWN_RSS | ST_COLLECT_NEIGHBOURS,
		.config.events = ST_EVENTS_PROCESS | ST_EVENTS_STATE | ST_EVENTS_CALLS |
				 ST_EVENTS_SIGNALS | ST_EVENTS_MAPS,
		.no_output = true,
		.streams = true,
	};
	struct st_rule *rules = NULL;
	struct text command = {};
	int status;

	options_begin(&options, &record_command, argc, argv);
	parse(&record, &options, &session.config);
	flight_check(&record.flight, &session);
	if (session.config.events & ST_EVENTS_CALLS)
		rules = must(st_call_rules(NULL, record.options.strings, &session.config));
	session.config.stack_size = st_call_stack_size(record.options.max_stack);
	for (char **word = options.operands; word && *word; word++)
		text_bytes(&command, *word, strlen(*word) + 1);
	record.options.command = command.bytes;
	record.options.command_size = command.length;

	status = record.flight.keep_ns ? flight_run(&session, &record.flight, &record.options, record.quiet) :
					 run_to_file(&record, &session);
	text_free(&command);
	free(rules);
	return status;
}

static const struct flag flags[] = {
	{ 'f', "force", NULL, "replace the file if it exists" },
	{ 'z', "compress", NULL, "compress with zstd" },
	{ FLAG_ENV, "env", NULL, "keep each program's environment, secrets and all" },
	{ FLAG_MAX_STACK, "max-stack", "N", "keep enough of each call's user stack for N frames" },
	{ FLAG_STRINGS, "strings", "N", "keep the first N bytes of buffers, up to 4096" },
	{ FLAG_NO_CALLS, "no-calls", NULL,
	  "keep only the totals of syscalls, not each one; trace and io --log then have nothing to show" },
	{ FLAG_NO_STATES, "no-states", NULL,
	  "keep only the totals of time, not each wait; why then has nothing to show" },
	{ FLAG_TIME_ONLY, "time-only", NULL,
	  "attach no syscall probe, which is cheapest; enough for time, why, tree and locks" },
	{ FLAG_KEEP, "keep", "TIME",
	  "be a flight recorder: keep the last TIME in memory, and save it to the folder -o only when there is a reason" },
	{ FLAG_MAX_SIZE, "max-size", "SIZE", "with --keep, the most memory for that time, and so about the largest save (64M)" },
	{ FLAG_ON_STALL, "on-stall", "TIME",
	  "with --keep, save when a thread is held up this long by a lock, the disk, a peer or the lack of a CPU" },
	{ FLAG_MAX_SAVES, "max-saves", "N", "with --keep, remove the oldest saves of this same command line past N" },
	{ 'q', "quiet", NULL, "say nothing unless something was lost" },
	{}
};

const struct command record_command = {
	.name = "record",
	.summary = "Save a run, to ask any question of it later",
	.description =
		"Writes all that every report needs to " DEFAULT_RECORDING ", or to the file that -o\n"
		"names ('-' for a pipe). Only its owner can read it. Each report takes it with\n"
		"-i, on any machine, with neither root nor the module.\n"
		"\n"
		"A watched command or process waits when the rings are full, so nothing is\n"
		"lost. With --lossy, -a or -G, or past --max-hold, events are dropped and\n"
		"counted instead, and the totals stay exact. If systrace is killed or the disk\n"
		"fills, the workload goes on, and the recording so far can be read.\n"
		"\n"
		"With --keep nothing is written until SIGUSR2 comes, a thread stalls or the\n"
		"command fails. Each save is then a recording of the last moments.\n",
	.examples =
		"systrace record make -j8 && systrace why -i " DEFAULT_RECORDING "\n"
		"systrace record -z --no-calls -o night.data -a -d 8h\n"
		"systrace record --time-only --stacks -p 812 -d 60\n"
		"systrace record --keep 30s --on-stall 1s --time-only -a -o /var/lib/systrace\n"
		"systrace record --max-stack 16 -p 812 -d 10\n",
	.takes = TAKES_COMMAND | TAKES_SCOPE | TAKES_OUTPUT | TAKES_RINGS | TAKES_STACKS,
	.flags = flags,
	.run = run,
};
