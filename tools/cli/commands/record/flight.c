// SPDX-License-Identifier: GPL-2.0
#include "flight.h"

#include <signal.h>
#include <string.h>

#include "base/fail.h"
#include "watch/watch.h"

struct flight {
	struct st_flight_options options;
	struct saves saves;
	/* By trigger. Whether the command failed is known only once the watch is closed. */
	struct st_cut last[ST_TRIGGER_OTHER];
};

static volatile sig_atomic_t asked;

static void ask(int number)
{
	asked = true;
}

void flight_check(const struct flight_flags *flags, const struct session *session)
{
	const struct options *options = session->options;
	const char *stray = flags->stall_ns ? "--on-stall" : flags->max_size ? "--max-size" : flags->max_saves ? "--max-saves" : NULL;

	if (!flags->keep_ns) {
		if (stray)
			fail("%s is for a flight recorder\n  give --keep too, as in --keep 30s -o FOLDER", stray);
		return;
	}
	if (!options->output || !*options->output || !strcmp(options->output, "-"))
		fail("--keep writes each save to a file of its own\n  name their folder with -o");
	if (!(session->config.events & ST_EVENTS_STATE))
		fail("--keep works out a save's times from each wait, which --no-states leaves out\n  try --time-only instead");
	if (session->config.collect & ST_COLLECT_CALLS && !(session->config.events & ST_EVENTS_CALLS))
		fail("--keep works out a save's counters from each call, which --no-calls leaves out\n  try --time-only instead");
	if (options->has_max_hold)
		fail("--keep never holds a program, so --max-hold does not apply\n  leave it out");
	if (flags->stall_ns >= flags->keep_ns)
		fail("--on-stall %s does not fit in --keep %s, so a save would lack what led to the stall\n  keep a longer time",
		     human_time(flags->stall_ns).text, human_time(flags->keep_ns).text);
}

static void check(int err)
{
	if (err == -ENOMEM)
		fail("there is no memory for the recording\n  give a smaller --max-size or --ring-size");
	session_check_events(err);
}

static void start(struct session *session)
{
	struct flight *flight = session->data;

	check(st_flight_open(&flight->saves.flight, session->watch, &flight->options));
	flight->saves.device = session->watch->device.fd;
}

static bool is_due(struct flight *flight, enum st_trigger trigger)
{
	if (trigger == ST_TRIGGER_STALL)
		return st_flight_stalled(flight->saves.flight);
	return asked && __atomic_exchange_n(&asked, false, __ATOMIC_RELAXED);
}

static void cut_or_tell(struct flight *flight, enum st_trigger trigger, struct st_cut *cut)
{
	int err = st_flight_cut(flight->saves.flight, trigger, cut);

	if (!err)
		return;
	warning("warning: a save is lost: cannot read the module's tables: %s\n  free some memory, or lower --max-size",
		strerror(-err));
	st_cut_free(cut);
}

static void save_if_due(struct flight *flight, enum st_trigger trigger)
{
	struct st_cut cut;

	if (saves_busy(&flight->saves) || !is_due(flight, trigger))
		return;
	cut_or_tell(flight, trigger, &cut);
	if (cut.rows.count)
		saves_start(&flight->saves, &cut);
	st_cut_free(&cut);
}

static void drain(struct session *session)
{
	struct flight *flight = session->data;

	/* In this order, so that a child's stalls are all seen while it is still known. */
	saves_reap(&flight->saves);
	check(st_flight_pump(flight->saves.flight));
	saves_tell(&flight->saves);
	save_if_due(flight, ST_TRIGGER_STALL);
	save_if_due(flight, ST_TRIGGER_SIGNAL);
}

static void stop(struct session *session)
{
	struct flight *flight = session->data;

	for (enum st_trigger trigger = ST_TRIGGER_SIGNAL; trigger < ST_TRIGGER_OTHER; trigger++)
		if (trigger == ST_TRIGGER_EXIT ? session->child : is_due(flight, trigger))
			cut_or_tell(flight, trigger, &flight->last[trigger]);
	flight->saves.device = -1;
}

static void write_last(struct flight *flight, int exit_status)
{
	flight->last[ST_TRIGGER_EXIT].saved.status = exit_status;
	for (struct st_cut *cut = flight->last; cut < flight->last + ARRAY_SIZE(flight->last); cut++) {
		if (cut->rows.count && (cut->saved.trigger != ST_TRIGGER_EXIT || exit_status)) {
			saves_wait(&flight->saves);
			saves_start(&flight->saves, cut);
		}
		st_cut_free(cut);
	}
	saves_wait(&flight->saves);
}

int flight_run(struct session *session, const struct flight_flags *flags, const struct st_recorder_options *file, bool quiet)
{
	const struct options *options = session->options;
	struct flight flight = {
		.options = { flags->keep_ns, flags->max_size ?: USUAL_MAX_SIZE, *file, saves_own, &flight.saves },
		.saves = { .folder = { options->output, .max_saves = flags->max_saves }, .quiet = quiet },
	};

	signal(SIGUSR2, ask);
	if (options_watch(options))
		folder_open(&flight.saves.folder, options->argc, options->argv);
	session->config.collect &= ~ST_COLLECT_PAGES;
	session->config.flags |= ST_WATCH_AGES | ST_WATCH_LOSSY;
	session->config.stall_ns = flags->stall_ns;
	session->own_output = -1;
	session->keeps_usr2 = true;
	session->no_rows = true;
	session->data = &flight;
	session->started = start;
	session->drain = drain;
	session->stopped = stop;
	session_run(session);
	write_last(&flight, session->exit_status);
	st_flight_close(flight.saves.flight);
	return session_finish(session);
}
