// SPDX-License-Identifier: GPL-2.0
/* What live and recorded runs have in common. */
#include <errno.h>
#include <string.h>
#include <systrace/path.h>

#include "args/help.h"
#include "args/who.h"
#include "base/fail.h"
#include "base/units.h"
#include "sources/record/recording.h"
#include "state.h"
#include "totals/programs.h"

#define MEMFD_PREFIX "/memfd:"

void session_open_output(struct session *session)
{
	if (!session->no_output)
		output_open(&session->out, session->options->output, session->options->format,
			    session->output_flags);
}

static int show_event(const struct systrace_event *event, void *data)
{
	struct session *session = data;

	if (session->programs && st_programs_add(session->programs, event))
		fail_no_memory();
	if (session->who)
		who_follow(session->who, event);
	if (session->event)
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
	bool shows_events = session->programs || session->who || session->event;

	if (!session_takes_events(session))
		return;
	session->timeline = must(systrace_timeline_new());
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
	int err = systrace_path_find(session->path, session->totals, &options) ?:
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
	session->totals->end = session->totals->begin + summary.wall_ns;
}

void session_run(struct session *session)
{
	const struct options *options = session->options;

	session->state = must(calloc(1, sizeof(*session->state)));
	if (session->finds_path)
		session->config.events |= ST_EVENTS_PROCESS | ST_EVENTS_STATE;
	if (session->who && !session->who->names.count)
		session->who = NULL;
	if (session->who) {
		session->optional_events |= ST_EVENTS_PROCESS & ~session->config.events;
		session->config.events |= ST_EVENTS_PROCESS;
	}
	if (options->input)
		replay_run(session);
	else if (options->operands || options->pids.count || options->cgroup || options->all ||
		 session->all_by_default)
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
	if (session->state->recording)
		st_recording_close(session->state->recording);
	systrace_totals_free(session->totals);
	free(session->state);
	return session->exit_status;
}
