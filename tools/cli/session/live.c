// SPDX-License-Identifier: GPL-2.0
/*
 * A live run. Whatever ends it, the watch is stopped, the report printed and the
 * module unloaded.
 */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <systrace/timeline.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/units.h"
#include "explain.h"
#include "signals.h"
#include "state.h"

#define PUMP_NS		(100 * NS_PER_MS)
/* A parent hears of an exit a moment before the thread's last switch. */
#define SETTLE_NS	(5 * NS_PER_MS)
#define SETTLE_MAX_NS	(2 * NS_PER_S)
#define TERMINATE_NS	(3 * NS_PER_S)
#define NEVER		UINT64_MAX

enum { POLL_SIGNALS, POLL_WATCH, POLL_INPUT, POLLS };

struct loop {
	struct session *session;
	struct pollfd polls[POLLS];
	uint64_t next_tick;
	bool hung_up;		/* the watch is stopped, or all of its threads have ended */
};

/* For exit(), from wherever it is called. */
static struct session *running;

static void close_watch(struct session *session)
{
	signals_set_watch(NULL);
	st_watch_abandon(&session->state->watch);
	session->watch = NULL;
	running = NULL;
}

static void undo_watch(void)
{
	if (!running)
		return;
	st_watch_stop(running->watch);
	close_watch(running);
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

static void pump(struct session *session)
{
	struct st_sync sync;

	if (session->drain)
		session->drain(session);
	else if (session->timeline)
		session_run_timeline(session);
	else if (session->sync_pending)
		st_watch_sync(session->watch, ST_SYNC_PENDING, &sync);
}

static void wait_for(struct loop *loop, nfds_t count, uint64_t deadline)
{
	uint64_t left = excess(deadline, monotonic_ns());
	struct timespec timeout = { (time_t)(left / NS_PER_S), (long)(left % NS_PER_S) };

	for (int i = 0; i < POLLS; i++)
		loop->polls[i].revents = 0;
	if (ppoll(loop->polls, count, deadline == NEVER ? NULL : &timeout, NULL) < 0 &&
	    errno != EINTR)
		fail("cannot wait for the watch: %m");
	if (loop->polls[POLL_SIGNALS].revents)
		read_signals(loop->session);
}

/* Waits for something to happen, until @deadline at most, and deals with it. */
static void turn(struct loop *loop, uint64_t deadline)
{
	struct session *session = loop->session;

	if (session->config.events)
		deadline = MIN(deadline, monotonic_ns() + PUMP_NS);
	wait_for(loop, POLLS, MIN(deadline, loop->next_tick));
	if (loop->polls[POLL_WATCH].revents & (POLLHUP | POLLERR)) {
		loop->hung_up = true;
		return;
	}
	if (loop->polls[POLL_INPUT].revents & (POLLHUP | POLLERR | POLLNVAL))
		session_stop(session);
	else if (loop->polls[POLL_INPUT].revents)
		session->input(session);
	pump(session);
	if (monotonic_ns() >= loop->next_tick && !session->state->stopping) {
		session->tick(session);
		loop->next_tick = MAX(loop->next_tick + session->tick_ns,
				      monotonic_ns() + session->tick_ns / 2);
	}
	if (!session->no_output && !output_flush(&session->out))
		session->state->broken = true;
}

static bool has_survivors(struct session *session)
{
	struct st_profile *profile = session_snapshot(session);
	bool found = false;

	st_array_for_each(process, &profile->processes)
		found |= !process->end && !(process->flags & (ST_PROCESS_EXITED | ST_PROCESS_REPLACED));
	st_profile_free(profile);
	return found;
}

/* Lets the command's threads finish dying. What it left running is not waited for. */
static void settle(struct loop *loop)
{
	uint64_t began = monotonic_ns();

	while (!loop->hung_up && monotonic_ns() < began + SETTLE_NS)
		turn(loop, began + SETTLE_NS);
	if (loop->hung_up || has_survivors(loop->session))
		return;
	while (!loop->hung_up && monotonic_ns() < began + SETTLE_MAX_NS)
		turn(loop, began + SETTLE_MAX_NS);
}

static void limit_time(struct session *session)
{
	struct st_sync sync;

	if (!session->options->duration_ns)
		return;
	st_watch_sync(session->watch, 0, &sync);
	signals_stop_in(excess(session->options->duration_ns, sync.begin ? sync.now - sync.begin : 0));
}

/* Returns whether the run was cut short on purpose. */
static bool watch_until_done(struct loop *loop)
{
	struct session *session = loop->session;
	struct session_state *state = session->state;

	limit_time(session);
	loop->next_tick = session->tick ? monotonic_ns() + session->tick_ns : NEVER;
	while (!loop->hung_up && !signals_stop_cause() && !state->broken) {
		if (session->child && !state->child.pid) {
			if (session->config.scope == ST_SCOPE_COMMAND)
				settle(loop);
			return false;
		}
		if (state->stopping)
			return true;
		turn(loop, NEVER);
	}
	return signals_stop_cause() == STOP_TIME;
}

static void wait_for_child(struct loop *loop, bool terminate)
{
	struct child *child = &loop->session->state->child;
	uint64_t deadline = NEVER;

	terminate = terminate && !child_reap(child);
	if (terminate) {
		kill(child->pid, SIGTERM);
		deadline = monotonic_ns() + TERMINATE_NS;
	}
	while (!child_reap(child) && monotonic_ns() < deadline)
		wait_for(loop, 1, deadline);
	if (child->pid)
		warning("warning: %s (pid %d) outlived SIGTERM, and is left running",
			safe(child->name), child->pid);
	loop->session->exit_status = terminate ? 0 : child->status;
}

static struct st_profile *take_snapshot(struct session *session, bool last)
{
	struct st_profile *profile;
	size_t size;
	void *bytes;
	int err = st_watch_snapshot(session->watch, ST_SNAPSHOT_WATCH, &bytes, &size);

	if (!err) {
		if (last && session->stopped)
			session->stopped(session, bytes, size);
		err = st_profile_parse(bytes, size, &profile);
		free(bytes);
	}
	if (err == -ENOMEM)
		fail_no_memory();
	if (err)
		fail("cannot read the module's totals: %s\n  'systrace doctor' checks the versions",
		     strerror(-err));
	return profile;
}

struct st_profile *session_snapshot(struct session *session)
{
	return take_snapshot(session, false);
}

static void start(struct session *session)
{
	const struct options *options = session->options;
	struct session_state *state = session->state;
	bool data_on_stdout = options->output ? !strcmp(options->output, "-") :
			      options->format != FORMAT_TEXT;
	int err;

	scope_check(options);
	session_open_output(session);
	if (options->operands)
		child_fork(&state->child, options,
			   data_on_stdout && (options->output || !(session->output_flags & OUTPUT_STDERR)));
	session->child = state->child.pid;
	state->signals = signals_take_over(&state->child);
	open_watch_or_explain(&state->watch);
	session->watch = &state->watch;
	running = session;
	atexit(undo_watch);
	scope_start(session);
	signals_set_watch(session->watch);
	session_make_timeline(session);
	err = session->timeline ? systrace_timeline_add_rings(session->timeline, state->watch.fd,
							      &session->config, SYSTRACE_PRIMARY) : 0;
	if (err)
		fail("cannot map the event rings: %s\n  give a smaller --ring-size", strerror(-err));
	if (session->started)
		session->started(session);
	if (session->child)
		child_release(&state->child,
			      session->config.scope == ST_SCOPE_COMMAND ? state->watch.fd : -1);
	else if (!options->duration_ns && !session->tick && isatty(STDERR_FILENO))
		warning("watching; press Ctrl-C to stop");
	if (!session->no_output)
		output_begin(&session->out);
}

void live_run(struct session *session)
{
	struct loop loop = { .session = session };
	bool cut_short;

	start(session);
	loop.polls[POLL_SIGNALS] = (struct pollfd){ session->state->signals, POLLIN, 0 };
	loop.polls[POLL_WATCH] = (struct pollfd){ session->watch->fd, POLLIN, 0 };
	loop.polls[POLL_INPUT] = (struct pollfd){ session->input ? STDIN_FILENO : -1, POLLIN, 0 };
	cut_short = watch_until_done(&loop);
	if (session->config.events & ST_EVENTS_CALLS)
		st_watch_sync(session->watch, ST_SYNC_PENDING, &(struct st_sync){});
	st_watch_stop(session->watch);
	pump(session);
	session->profile = take_snapshot(session, true);
	close_watch(session);
	wait_for_child(&loop, cut_short);
	signals_give_back();
}
