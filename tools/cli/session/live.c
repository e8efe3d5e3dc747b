// SPDX-License-Identifier: GPL-2.0
/*
 * A live run. Whatever ends it, the watch is stopped, the report printed and the
 * module unloaded.
 */
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/units.h"
#include "explain.h"
#include "signals.h"
#include "state.h"
#include "watch/watch.h"

#define TERMINATE_NS (3 * NS_PER_S)

enum { POLL_SIGNALS, POLL_INPUT, POLLS };

/* For exit(), from wherever it is called. */
static struct session *running;

static void close_watch(void)
{
	struct session *session = running;

	if (!session)
		return;
	running = NULL;
	signals_set_watch(NULL);
	systrace_watch_close(session->watch);
	session->watch = NULL;
}

static void read_signals(struct session *session)
{
	struct signalfd_siginfo info;

	while (read(session->state->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			child_reap(&session->state->child);
		else if (session->input && session->watch)
			session->input(session);
	}
}

/* For a report that has no timeline. */
static void drain(struct session *session)
{
	if (session->drain)
		session->drain(session);
	else if (session->sync_pending && !session->timeline)
		st_device_sync(&session->watch->device, ST_SYNC_PENDING, &(struct st_sync){});
}

/* Waits for something to happen, and deals with it. Returns whether the run goes on. */
static bool turn(struct session *session, uint64_t *next_tick)
{
	struct pollfd polls[POLLS] = {
		[POLL_SIGNALS] = { session->state->signals, POLLIN, 0 },
		[POLL_INPUT] = { session->input ? STDIN_FILENO : -1, POLLIN, 0 },
	};
	int64_t timeout = session->tick ? (int64_t)excess(*next_tick, monotonic_ns()) : -1;
	int result = systrace_watch_wait(session->watch, polls, POLLS, timeout);

	session_check_events(result);
	if (polls[POLL_SIGNALS].revents)
		read_signals(session);
	if (result == SYSTRACE_END)
		return false;
	if (polls[POLL_INPUT].revents & (POLLHUP | POLLERR | POLLNVAL))
		session_stop(session);
	else if (session->input && polls[POLL_INPUT].revents)
		session->input(session);
	drain(session);
	if (session->tick && monotonic_ns() >= *next_tick && !session->state->stopping) {
		session->tick(session);
		*next_tick = MAX(*next_tick + session->tick_ns, monotonic_ns() + session->tick_ns / 2);
	}
	return session->no_output || output_flush(&session->out);
}

static void limit_time(struct session *session)
{
	struct st_sync sync;

	if (!session->options->duration_ns)
		return;
	st_device_sync(&session->watch->device, 0, &sync);
	signals_stop_in(excess(session->options->duration_ns, sync.begin ? sync.now - sync.begin : 0));
}

/* Returns whether the run was cut short on purpose. */
static bool watch_until_done(struct session *session)
{
	uint64_t next_tick = monotonic_ns() + session->tick_ns;

	limit_time(session);
	while (!signals_stop_cause()) {
		if (session->state->stopping)
			return true;
		if (!turn(session, &next_tick))
			break;
	}
	return signals_stop_cause() == STOP_TIME;
}

static void wait_for_child(struct session *session, bool terminate)
{
	struct pollfd signals = { session->state->signals, POLLIN, 0 };
	struct child *child = &session->state->child;
	uint64_t deadline = UINT64_MAX;

	terminate = terminate && !child_reap(child);
	if (terminate) {
		kill(child->pid, SIGTERM);
		deadline = monotonic_ns() + TERMINATE_NS;
	}
	while (!child_reap(child) && monotonic_ns() < deadline) {
		uint64_t left_ms = excess(deadline, monotonic_ns()) / NS_PER_MS + 1;

		poll(&signals, 1, terminate ? (int)left_ms : -1);
		read_signals(session);
	}
	if (child->pid)
		warning("warning: %s (pid %d) outlived SIGTERM, and is left running",
			safe(child->name), child->pid);
	session->exit_status = terminate ? 0 : child->status;
}

struct systrace_totals *session_snapshot(struct session *session)
{
	struct systrace_totals *totals;
	int err = session->no_rows ? st_watch_summary(session->watch, &totals) :
				     systrace_watch_totals(session->watch, &totals);

	if (err == -ENOMEM)
		fail_no_memory();
	if (err)
		fail("cannot read the module's totals: %s\n  'systrace doctor' checks the versions",
		     strerror(-err));
	return totals;
}

static void start(struct session *session)
{
	const struct options *options = session->options;
	struct session_state *state = session->state;
	bool data_on_stdout = options->output ? !strcmp(options->output, "-") :
			      options->format != FORMAT_TEXT;
	int err;

	scope_check(session);
	session_open_output(session);
	session->watch = must(systrace_watch_new());
	if (options->operands)
		child_fork(&state->child, session->watch, options,
			   data_on_stdout && (options->output || !(session->output_flags & OUTPUT_STDERR)));
	session->child = state->child.pid;
	state->signals = signals_take_over(&state->child, session->keeps_usr2 ? SIGUSR2 : 0);
	running = session;
	atexit(close_watch);
	open_watch_or_explain(&session->watch->device);
	stacks_start(session);
	scope_start(session);
	signals_set_watch(session->watch);
	session_make_timeline(session);
	err = session->timeline ? systrace_watch_feed(session->watch, session->timeline) : 0;
	if (err)
		fail("cannot map the event rings: %s\n  give a smaller --ring-size", strerror(-err));
	if (session->started)
		session->started(session);
	if (session->child)
		child_exec(&state->child, session->watch);
	else if (!options->duration_ns && !session->tick && isatty(STDERR_FILENO))
		warning("watching; press Ctrl-C to stop");
	if (!session->no_output)
		output_begin(&session->out);
}

void live_run(struct session *session)
{
	bool cut_short;

	start(session);
	cut_short = watch_until_done(session);
	session_check_events(systrace_watch_stop(session->watch));
	drain(session);
	session->totals = session->totals ?: session_snapshot(session);
	if (session->stopped)
		session->stopped(session);
	close_watch();
	wait_for_child(session, cut_short);
	signals_give_back();
}
