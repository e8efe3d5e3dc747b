/* SPDX-License-Identifier: GPL-2.0 */
/* A run's exchanges, placed in its history: those that were served, and those that were waited for. */
#ifndef ST_ANALYSIS_REQUESTS_H
#define ST_ANALYSIS_REQUESTS_H

#include "analysis/exchanges.h"
#include "analysis/history.h"

/* Times are the history's. */
struct st_request {
	uint64_t begin, answered, end;
	const struct systrace_file_total *connection;
	const struct st_track *first, *last;	/* who moved the request, and the end of the answer */
	bool unanswered;			/* it ends with the history */
};

/* Start from zero. Functions return 0 or -ENOMEM. */
struct st_requests {
	ST_ARRAY(struct st_exchange) exchanges;	/* until they are placed */
	ST_ARRAY(struct st_request) served;	/* the slowest first; none of a hidden track */
	ST_ARRAY(struct st_request) sent;	/* by "answered" */
};

/* For struct st_exchanges. */
int st_requests_take(const struct st_exchange *exchange, void *requests);
/* The history must be settled, with these totals. */
int st_requests_place(struct st_requests *requests, const struct st_history *history,
		      const struct systrace_totals *totals);
/* The request whose answer ended a wait on @file at @time, or NULL. */
const struct st_request *st_requests_answered(const struct st_requests *requests,
					      const struct st_history_file *file, uint64_t time);
void st_requests_free(struct st_requests *requests);

#endif /* ST_ANALYSIS_REQUESTS_H */
