/* SPDX-License-Identifier: GPL-2.0 */
/* The watch of <systrace/watch.h> from inside. */
#ifndef ST_WATCH_H
#define ST_WATCH_H

#include <systrace/watch.h>

#include "device/device.h"

/* The exit status of a child that never reached its exec. */
#define ST_CHILD_GAVE_UP 125

/* Descriptors are -1 while they are not open. */
struct st_child {
	pid_t pid;		/* 0 if there is none */
	int pidfd;
	int channel;		/* a byte lets it go; it answers only if it cannot exec */
	bool setup_failed;	/* it was not the exec that failed */
	uint64_t ended_at;	/* on CLOCK_MONOTONIC, or 0 */
};

struct systrace_watch {
	struct st_device device;	/* systrace_watch_start() opens it, if nobody has */
	struct st_child child;
	struct st_rings *rings;		/* of the timeline or a recorder, while that exists */
	struct systrace_timeline *timeline;
	struct st_sampler *sampler;	/* optional, and the watch's to free: for ST_EVENTS_STACKS */
	int events_error;		/* why the timeline could not read them */
	bool started, over;
	bool only_dying;		/* the command left nothing running */
};

/* A size for each ring. @roomy is for events that cannot wait for the reader. */
uint32_t st_watch_ring_size(const struct systrace_watch *watch, const struct st_config *config,
			    bool roomy);
/* Totals with the times and losses, but without rows, which take long to read if they are many. */
int st_watch_summary(struct systrace_watch *watch, struct systrace_totals **totals);
/* Stops the watch, and takes no events. A signal handler may call it. */
int st_watch_halt(struct systrace_watch *watch);
/* Runs the timeline, if there is one, over what the rings hold. */
int st_watch_pump(struct systrace_watch *watch);

#endif /* ST_WATCH_H */
