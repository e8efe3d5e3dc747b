// SPDX-License-Identifier: GPL-2.0
/* What live and recorded runs have in common. */
#include <errno.h>
#include <string.h>

#include "analysis/path.h"
#include "args/help.h"
#include "args/who.h"
#include "base/fail.h"
#include "base/units.h"
#include "part/part.h"
#include "sources/record/recording.h"
#include "state.h"
#include "totals/programs.h"

#define MEMFD_PREFIX "/memfd:"

void session_open_output(struct session *session)
{
	if (!session->no_output)
		output_open(&session->out, session->options->output, session->options->format,
			    session->output_flags);
	session->out.times = !session->no_times;
}

/* The other events give names to what follows, so a report needs them all. */
static bool is_left_out(const struct session *session, const struct systrace_event *event)
{
	return session->state->part && !session->wants_all_events &&
	       (event->type == SYSTRACE_EVENT_CALL || event->type == SYSTRACE_EVENT_ASYNC ||
		event->type == SYSTRACE_EVENT_SIGNAL) && !session_shows(session, event);
}

static int show_event(const struct systrace_event *event, void *data)
{
	struct session *session = data;

	if (session->programs && st_programs_add(session->programs, event))
		fail_no_memory();
	if (session->who)
		who_follow(session->who, event);
	if (session->state->part_takes_events && st_part_visit(session->state->part, event))
		fail_no_memory();
	if (session->event && !is_left_out(session, event))
		session->event(session, event);
	if (session->watch)
		return 0;
	/* Nothing more is wanted of the recording. */
	if (session->state->stopping || (!session->no_output && ferror_unlocked(session->out.file)))
		return -ECANCELED;
	return 0;
}

/* Code that never had a file, such as the vDSO or a JIT's, has no cure. */
static int note_unread_code(const struct systrace_error *error, void *data)
{
	struct session_state *state = data;

	if (error->kind != SYSTRACE_ERROR_SECTION_LOST || *error->file != '/' ||
	    !strncmp(error->file, MEMFD_PREFIX, strlen(MEMFD_PREFIX)))
		return 0;
	if (!state->unread_files++)
		state->first_unread = *error;
	return 0;
}

static void tell_unread_code(const struct session_state *state)
{
	const struct systrace_error *first = &state->first_unread;
	const char *why = first->error == -ESTALE ? "it has changed, or is another file" :
			  first->error == -ENOENT ? "it is gone, or is not mounted here" : strerror(-first->error);

	if (!state->unread_files)
		return;
	warning("warning: stacks lack names, and may end early, in %s file%s of code, such as %s: %s\n"
		"  for a container that has ended, or another machine, set SYSTRACE_SYMFS to a copy of its root",
		human_count(state->unread_files).text, state->unread_files == 1 ? "" : "s", safe(first->file), why);
}

void session_make_timeline(struct session *session)
{
	bool shows_events = session_visits_events(session);

	if (!session_takes_events(session))
		return;
	session->timeline = must(systrace_timeline_new());
	stacks_keep(session);
	if (session->finds_path)
		session->path = must(systrace_path_new(session->timeline));
	if ((shows_events && systrace_timeline_visit(session->timeline, UINT64_MAX, show_event, session)) ||
	    systrace_timeline_on_error(session->timeline, note_unread_code, session->state))
		fail_no_memory();
}

void session_check_events(int result)
{
	if (result == -ENOMEM)
		fail_no_memory();
	if (result < 0 && result != -ECANCELED)
		fail("cannot read the events: %s", strerror(-result));
}

void session_run_timeline(struct session *session)
{
	session_check_events(systrace_timeline_run(session->timeline, UINT64_MAX));
}

static void find_path(struct session *session)
{
	const struct systrace_path_options options = { sizeof(options), session->path_from };
	struct systrace_path_summary summary = { .size = sizeof(summary) };
	const struct systrace_totals *whole = session->whole ?: session->totals;
	int err = st_path_settle(session->path, whole);

	if (!err)
		part_cut_history(session);
	err = err ?: systrace_path_find(session->path, whole, &options) ?:
	      systrace_path_summary(session->path, &summary);
	if (err == -ESRCH)
		fail("--from %u: no such thread was watched\n"
		     "  'systrace time' with the same target lists the threads", session->path_from);
	if (err == -ENOMEM)
		fail_no_memory();
	if (err)
		fail("cannot find the critical path: %s", strerror(-err));
	/* In a recording that was cut, it goes on past the last totals. */
	session->totals->wall_ns = summary.wall_ns;
	session->totals->end = session->totals->begin + session->path->history.origin_ns + summary.wall_ns;
}

static void refuse_live_part(const struct session *session)
{
	const struct options *options = session->options;
	const char *flag = options->who.names.count ? "--procname" : options->who.tids.count ? "--tid" : NULL;
	const enum moment_kind allowed = session->own_window ? MOMENT_FROM_START : MOMENT_NONE;

	if (!(options->command->takes & TAKES_SCOPE))
		flag = options_filter(options);
	if (options->begin.kind > allowed || options->end.kind > allowed)
		flag = options->begin.kind > allowed ? "--begin" : "--end";
	if (flag)
		fail("%s%s chooses part of a recording\n  run 'systrace record' first, and give its file with -i", flag,
		     session->own_window ? " with a time of day or a negative time" : "");
}

void session_run(struct session *session)
{
	const struct options *options = session->options;

	session->state = must(calloc(1, sizeof(*session->state)));
	if (session->finds_path)
		session->config.events |= ST_EVENTS_PROCESS | ST_EVENTS_STATE;
	stacks_configure(session);
	if (session->who && !session->who->names.count)
		session->who = NULL;
	if (session->who) {
		session->optional_events |= ST_EVENTS_PROCESS & ~session->config.events;
		session->config.events |= ST_EVENTS_PROCESS;
	}
	session->window_begin = options->begin.ns;
	session->window_end = options->end.kind ? options->end.ns : ST_RUN_END;
	if (!options->input)
		refuse_live_part(session);
	if (options->input)
		replay_run(session);
	else if (options_watch(options) || session->all_by_default)
		live_run(session);
	else
		fail("nothing to watch\n  give a command to run%s%s; see '%s --help'",
		     options->command->takes & TAKES_SCOPE ? ", -p PID, -G CGROUP or -a" : "",
		     options->command->takes & TAKES_INPUT ? ", or -i FILE" : "",
		     command_title(options->command));
	if (session->programs && st_programs_finish(session->programs, session->totals))
		fail_no_memory();
	if ((session->names_futexes || session->path) && st_totals_name_futexes(session->totals))
		fail_no_memory();
	if (session->path && session->whole && st_totals_name_futexes(session->whole))
		fail_no_memory();
	part_cut_totals(session);
	stacks_settle(session);
	if (session->path)
		find_path(session);
	session->out.totals = session->totals;
}

void session_stop(struct session *session)
{
	session->state->stopping = true;
}

void session_count_renamed(struct session *session, uint64_t count, const char *cure)
{
	if (st_totals_add_loss(session->totals, "renamed", count, count == 1 ?
			       "total also holds what its thread did under another name" :
			       "totals also hold what their threads did under other names", cure))
		fail_no_memory();
}

int session_finish(struct session *session)
{
	systrace_path_free(session->path);
	if (!session->no_output)
		output_close(&session->out);
	tell_unread_code(session->state);
	systrace_timeline_free(session->timeline);
	stacks_release(session);
	if (session->state->recording)
		st_recording_close(session->state->recording);
	systrace_totals_free(session->totals);
	st_part_free(session->state->part);
	systrace_totals_free(session->whole);
	free(session->state->cgroup);
	free(session->state);
	options_free(session->options);
	return session->exit_status;
}
