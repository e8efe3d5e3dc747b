// SPDX-License-Identifier: GPL-2.0
/*
 * One turn of the caller's loop, and the rule for when a run is over.
 *
 * A command's end is known a moment before its threads' last switches, which belong in
 * the totals. So they get time to finish, but what it left running is not waited for.
 */
#include <sys/param.h>

#include "totals/totals.h"
#include "util/units.h"
#include "watch/watch.h"

#define PUMP_NS		(100 * NS_PER_MS)	/* poll() is silent while the rings hold little */
#define DYING_NS	(5 * NS_PER_MS)		/* until it is asked whether anything still runs */
#define DYING_MAX_NS	(2 * NS_PER_S)
#define NEVER		UINT64_MAX

enum { POLL_DEVICE, POLL_CHILD, OWN_POLLS };

static uint64_t time_left_to_die(const struct systrace_watch *watch)
{
	if (!watch->child.ended_at)
		return NEVER;
	return excess(watch->child.ended_at + (watch->only_dying ? DYING_MAX_NS : DYING_NS),
		      monotonic_ns());
}

static int poll_all(struct systrace_watch *watch, struct pollfd *fds, size_t count, uint64_t ns)
{
	const struct timespec timeout = { (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
	struct pollfd *polls = calloc(OWN_POLLS + count, sizeof(*polls));
	struct st_child *child = &watch->child;
	int err = 0;

	if (!polls)
		return -ENOMEM;
	polls[POLL_DEVICE] = (struct pollfd){ watch->device.fd, POLLIN, 0 };
	polls[POLL_CHILD] = (struct pollfd){ child->ended_at ? -1 : child->pidfd, POLLIN, 0 };
	for (size_t i = 0; i < count; i++)
		polls[OWN_POLLS + i] = (struct pollfd){ fds[i].fd, fds[i].events, 0 };
	if (ppoll(polls, OWN_POLLS + count, ns == NEVER ? NULL : &timeout, NULL) < 0 && errno != EINTR)
		err = -errno;
	for (size_t i = 0; i < count; i++)
		fds[i].revents = polls[OWN_POLLS + i].revents;
	watch->over |= (polls[POLL_DEVICE].revents & (POLLHUP | POLLERR)) != 0;
	if (polls[POLL_CHILD].revents) {
		child->ended_at = monotonic_ns();
		watch->over |= watch->device.config.scope != ST_SCOPE_COMMAND;
	}
	free(polls);
	return err;
}

static int look_for_survivors(struct systrace_watch *watch)
{
	struct systrace_totals *totals;
	void *bytes;
	size_t size;
	int err = st_device_snapshot(&watch->device, ST_SNAPSHOT_WATCH, &bytes, &size);

	if (err)
		return err;
	err = st_totals_parse_brief(bytes, size, &totals);
	free(bytes);
	if (err)
		return err;
	st_array_for_each(process, &totals->processes)
		watch->over |= !process->end &&
			       !(process->flags & (ST_PROCESS_EXITED | ST_PROCESS_REPLACED));
	watch->only_dying = !watch->over;
	systrace_totals_free(totals);
	return 0;
}

int systrace_watch_wait(struct systrace_watch *watch, struct pollfd *fds, size_t count,
			int64_t timeout_ns)
{
	uint64_t ns = MIN(timeout_ns < 0 ? NEVER : (uint64_t)timeout_ns, time_left_to_die(watch));
	int err;

	if (!watch->started || watch->child.channel >= 0)
		return -EINVAL;
	if (watch->device.config.events)
		ns = MIN(ns, PUMP_NS);
	err = poll_all(watch, fds, count, watch->over ? 0 : ns);
	if (!err && !watch->over)
		err = st_watch_pump(watch);
	if (!err && !watch->over && !time_left_to_die(watch)) {
		if (watch->only_dying)
			watch->over = true;
		else
			err = look_for_survivors(watch);
	}
	if (err)
		return err;
	return watch->over ? SYSTRACE_END : SYSTRACE_LATER;
}
