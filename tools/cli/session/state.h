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
	bool broken;		/* the output cannot be written */

	/* Replayed. */
	struct st_recording *recording;
	int events_error;	/* of a uproctrace file */
};

static inline bool session_takes_events(const struct session *session)
{
	return session->event || session->programs || session->who || session->finds_path;
}

/* session.c */
void session_open_output(struct session *session);
/* Makes session->timeline, with no source yet, if the report has a use for one. */
void session_make_timeline(struct session *session);
/* Shows the report all the events of a file. */
void session_run_timeline(struct session *session);
/* fail(), unless @result, from running the timeline, is 0 or more. */
void session_check_events(int result);

/* scope.c: checks what the options name, and starts the watch on it. */
void scope_check(const struct options *options);
void scope_start(struct session *session);

/* Each leaves session->totals. */
void live_run(struct session *session);
void replay_run(struct session *session);
/* Or does nothing, and returns false, if the input is not a uproctrace file. */
bool upt_run(struct session *session);

/* replay.c */
/* fail(), in the words for an error of st_recording_open(). */
_Noreturn void replay_fail(const char *path, int err);
/* Opens and begins the output, which must not be the input. */
void replay_open_output(struct session *session);

#endif /* CLI_SESSION_STATE_H */
