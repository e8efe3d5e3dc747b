/* SPDX-License-Identifier: GPL-2.0 */
/* One raw perf_event record, as an event. */
#ifndef ST_PERF_RECORD_H
#define ST_PERF_RECORD_H

#include <linux/perf_event.h>
#include <systrace/timeline.h>

/*
 * The record must be whole and 8-aligned, and the event's strings point into it.
 * Returns 1, or 0 for a record that is not sideband, or -EBADMSG.
 */
int st_perf_decode(const struct systrace_perf_config *config,
		   const struct perf_event_header *record, struct systrace_event *event);

#endif /* ST_PERF_RECORD_H */
