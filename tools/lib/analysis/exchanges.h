/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Requests and their answers, told by the turns of sending and receiving on each connection.
 * No payload is read, so requests that are sent before the last was answered count as one.
 *
 * Give st_exchanges_visit() the events of a run with ST_EVENTS_CALLS, and then call
 * st_exchanges_end(). Functions return 0 or -ENOMEM, or what "take" returned.
 */
#ifndef ST_ANALYSIS_EXCHANGES_H
#define ST_ANALYSIS_EXCHANGES_H

#include <systrace/timeline.h>

#include "util/containers.h"

/* Times are on the events' clock. */
struct st_exchange {
	uint64_t begin;		/* a client began to send the request, or a server had read its first part */
	uint64_t answered;	/* the first part of the answer had moved; 0 if none has */
	uint64_t end;		/* its last part had; without an answer, when the request was last added to */
	uint32_t file;		/* an id of the connection */
	uint32_t first_tid, last_tid;
	bool served;		/* the watched end is the server's */
};

struct st_exchanges {
	/* Set these, and zero the rest. One without an answer is given only if its connection is still open. */
	int (*take)(const struct st_exchange *exchange, void *data);
	void *data;

	struct st_map open;	/* by connection */
};

int st_exchanges_visit(struct st_exchanges *exchanges, const struct systrace_timeline *timeline,
		       const struct systrace_event *event);
/* Gives those that are under way, and frees everything. */
int st_exchanges_end(struct st_exchanges *exchanges);

#endif /* ST_ANALYSIS_EXCHANGES_H */
