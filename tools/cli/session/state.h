/* SPDX-License-Identifier: GPL-2.0 */
/* What a session's files share. */
#ifndef CLI_SESSION_STATE_H
#define CLI_SESSION_STATE_H

#include "child.h"
#include "drains.h"
#include "session.h"

struct session_state {
	bool stopping;		/* session_stop() was called */
	uint64_t unread_files;	/* of code, that a stack passed through */
	struct systrace_error first_unread;

	/* Live. */
	struct child child;
	struct drains drains;
	int signals;		/* a signalfd */
	char *cgroup;		/* of -G or --container */
	bool broken;		/* the output cannot be written */

	/* Replayed. */
	struct st_recording *recording;
	struct st_part *part;	/* with a window or a filter */
	bool part_takes_events;
	bool at_stall;		/* the window is a stall's */
	int events_error;	/* of a uproctrace file */
};

static inline bool session_visits_events(const struct session *session)
{
	return session->event || session->programs || session->who || session->state->part_takes_events;
}

static inline bool session_takes_events(const struct session *session)
{
	return session_visits_events(session) || session->finds_path;
}

/* session.c */
void session_open_output(struct session *session);
/* Makes session->timeline, with no source yet, if the report has a use for one. */
void session_make_timeline(struct session *session);
/* Shows the report all the events of a file. */
void session_run_timeline(struct session *session);

/* scope.c: checks what the options name, and starts the watch on it. */
void scope_check(struct session *session);
void scope_start(struct session *session);

/* stacks.c, in the order of a run. */
void stacks_configure(struct session *session);
void stacks_start(struct session *session);
void stacks_keep(struct session *session);
void stacks_settle(struct session *session);
void stacks_release(struct session *session);

/* Each leaves session->totals. */
void live_run(struct session *session);
void replay_run(struct session *session);
/* Or does nothing, and returns false, if the input is not a uproctrace file. */
bool upt_run(struct session *session);

/* part.c. Before the report's pass over a recording with these events: checks the window and filters. */
void part_prepare(struct session *session, const struct systrace_info *info);
/* After the run, in this order. The history must have been settled. */
void part_cut_totals(struct session *session);
void part_cut_history(struct session *session);
/* filter.c: chooses the part's threads, and returns how many live in its window. */
size_t filter_threads(struct session *session, const struct who *names);

/* replay.c */
/* fail(), in the words for an error of st_recording_open(). */
_Noreturn void replay_fail(const char *path, int err);
/* Opens and begins the output, which must not be the input. */
void replay_open_output(struct session *session);

#endif /* CLI_SESSION_STATE_H */
