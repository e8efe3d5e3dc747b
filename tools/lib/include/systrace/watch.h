/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A live watch on a command, some processes, a cgroup or the whole machine.
 *
 *	watch = systrace_watch_new();
 *	pid = systrace_watch_fork(watch, argv, NULL, NULL);	only for a command
 *	systrace_watch_start(watch, &config);
 *	systrace_watch_feed(watch, timeline);			only for events
 *	systrace_watch_exec(watch);				only for a command
 *	while (systrace_watch_wait(watch, NULL, 0, -1) == SYSTRACE_LATER)
 *		;
 *	systrace_watch_stop(watch);
 *	systrace_watch_totals(watch, &totals);
 *	systrace_watch_close(watch);
 *
 * Watching needs CAP_SYS_ADMIN, outside any user namespace. A watch is for one thread
 * at a time. Functions that return int give a negative errno on failure, and -EINVAL
 * when called out of that order. The library installs no signal handler.
 */
#ifndef SYSTRACE_WATCH_H
#define SYSTRACE_WATCH_H

#include <poll.h>
#include <sys/types.h>

#include "systrace.h"
#include "timeline.h"
#include "totals.h"

struct systrace_watch;

/* NULL for lack of memory. */
struct systrace_watch *systrace_watch_new(void);
/*
 * Frees it at any stage, and unloads the module if this library loaded it and nobody
 * else uses it. Its timeline, its totals and a running command outlast it. Takes NULL.
 */
void systrace_watch_close(struct systrace_watch *watch);

/* Runs in the child, just before the exec. Returns 0, or a negative errno to give up. */
typedef int systrace_setup_fn(void *data);

/*
 * Forks a child that waits for systrace_watch_exec(), and then runs argv, which is
 * looked up in PATH. "setup" may be NULL. Returns the pid. The caller must reap it,
 * whatever fails later: a child that does not get to its exec exits with 125.
 */
pid_t systrace_watch_fork(struct systrace_watch *watch, char *const *argv, systrace_setup_fn *setup,
			  void *data);

/*
 * Loads the module if need be, and starts watching. The caller sets config->size, and
 * need not keep what config points to. These fields have defaults, if they are 0:
 *
 *	pids		with ST_SCOPE_COMMAND, the forked child
 *	ring_size	what suits the events and the number of CPUs
 *	muted		this process, whose own events would never let the rings empty
 *
 * With events, a full ring holds the watched threads until the next wait, unless
 * max_hold_ns or ST_WATCH_LOSSY is set.
 *
 * -EACCES or -EPERM: no privilege. -ENOENT: no module was found. -ENOEXEC: it is for
 * another kernel. -EPROTO: for another ABI. -ESRCH: a pid does not exist. -E2BIG: a
 * field that this library or the module does not know is set.
 */
int systrace_watch_start(struct systrace_watch *watch, const struct st_config *config);

/*
 * Makes the events a primary source of the timeline, which waiting and stopping then run.
 * Either may be freed first. If the events cannot be read, the watch stops, and its
 * totals have a loss.
 */
int systrace_watch_feed(struct systrace_watch *watch, struct systrace_timeline *timeline);

/* Lets the child go on. Returns 0 once it has execed, or what "setup" or the exec failed with. */
int systrace_watch_exec(struct systrace_watch *watch);

/*
 * Waits until there are events, one of "fds" is ready as for poll(), a signal is
 * handled or the time is up; a negative timeout is none. Then runs the timeline.
 *
 * Returns SYSTRACE_END if the run is over: the command has ended, or all the watched
 * processes have, or the watch was stopped. Otherwise returns SYSTRACE_LATER, maybe
 * early, or what a callback of the timeline failed with.
 */
int systrace_watch_wait(struct systrace_watch *watch, struct pollfd *fds, size_t count,
			int64_t timeout_ns);

/* Freezes the totals, and runs the timeline over the last events. It sends no signal. */
int systrace_watch_stop(struct systrace_watch *watch);

/* The totals so far, before or after the stop. The caller frees them. */
int systrace_watch_totals(struct systrace_watch *watch, struct systrace_totals **totals);

#endif /* SYSTRACE_WATCH_H */
