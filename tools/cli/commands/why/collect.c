// SPDX-License-Identifier: GPL-2.0
/* Gets a history from a session. */
#include "history.h"
#include "session/session.h"

static void on_event(struct session *session, const struct systrace_event *event)
{
	history_visit(session->data, event);
}

/* A recording that was cut has events after its last totals, or has no totals at all. */
static void cover_events(struct st_profile *profile, const struct history *history)
{
	if (profile->stopped || history->last_time <= profile->end)
		return;
	profile->end = history->last_time;
	profile->wall_ns = st_profile_offset(profile, profile->end);
}

void history_collect(struct history *history, struct session *session, const struct options *options)
{
	session->options = options;
	/* The scheduler cannot wait for a reader, so a state that finds its ring full is dropped. */
	session->roomy_rings = true;
	session->config.events |= ST_EVENTS_PROCESS | ST_EVENTS_STATE;
	if (!session->event) {
		session->event = on_event;
		session->data = history;
	}
	session_run(session);
	cover_events(session->profile, history);
	history_settle(history, session->profile);
}
