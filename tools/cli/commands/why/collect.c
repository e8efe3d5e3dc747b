// SPDX-License-Identifier: GPL-2.0
/* Gets a history from a session. */
#include <sys/sysinfo.h>
#include <systrace/timeline.h>

#include "history.h"
#include "session/session.h"

#define RING_MOST	(16U << 20)
#define RING_LEAST	(1U << 20)
#define RINGS_IN_ALL	(256U << 20)

/* The scheduler cannot wait for a reader, so a state that finds its ring full is dropped. */
static uint32_t roomy_ring_size(void)
{
	uint64_t cpus = get_nprocs_conf();
	uint32_t size = RING_MOST;

	while (size > RING_LEAST && size * cpus > RINGS_IN_ALL)
		size /= 2;
	return size;
}

static void on_event(struct session *session, const struct systrace_event *event)
{
	history_visit(session->data, event);
}

/* A recording that was cut has events after its last totals, or has no totals at all. */
static void cover_events(struct st_profile *profile, const struct history *history,
			 const struct systrace_info *info)
{
	if (profile->stopped || history->last_time <= profile->end)
		return;
	if (!profile->begin) {
		profile->begin = info->begin;
		profile->begin_realtime = info->begin_realtime;
		profile->scope = info->scope;
	}
	profile->end = history->last_time;
	profile->wall_ns = st_profile_offset(profile, profile->end);
}

void history_collect(struct history *history, struct session *session, const struct options *options)
{
	session->options = options;
	session->config.ring_size = roomy_ring_size();
	session->config.collect |= ST_COLLECT_TIME;
	session->config.events |= ST_EVENTS_PROCESS | ST_EVENTS_STATE;
	if (!session->event) {
		session->event = on_event;
		session->data = history;
	}
	session_run(session);
	cover_events(session->profile, history, systrace_timeline_info(session->timeline));
	history_settle(history, session->profile);
}
