/* SPDX-License-Identifier: GPL-2.0 */
/* Which long waits call for a save, and which belong to one that has been made. docs/flight.md has the rules. */
#ifndef ST_FLIGHT_INCIDENT_H
#define ST_FLIGHT_INCIDENT_H

#include "totals/saved.h"

/* Set the first two, and zero the rest. Functions that return int give 0 or -ENOMEM. */
struct st_incidents {
	uint64_t stall_ns, keep_ns;
	uint64_t deadline;		/* for the next save; 0 if no stall awaits one */

	/* Private. */
	ST_ARRAY(struct st_member) members;
	struct st_map latest;		/* by tid: the index of its last, plus one */
};

/* In time order. */
int st_incidents_take(struct st_incidents *incidents, const struct st_rec_stall *stall);
/* When the first stall that awaits a save began, or UINT64_MAX. */
uint64_t st_incidents_since(const struct st_incidents *incidents);
/* Whether the save is to be made now: its stalls have ended, or have had their time to. */
bool st_incidents_due(const struct st_incidents *incidents, uint64_t now);
/* A save ends at @now. Gives the stalls that awaited it, the likeliest cause first. */
int st_incidents_close(struct st_incidents *incidents, uint64_t now, struct st_stalls *stalls);
/* Forgets those that no later stall can belong with. */
int st_incidents_tidy(struct st_incidents *incidents, uint64_t now);
void st_incidents_free(struct st_incidents *incidents);

#endif /* ST_FLIGHT_INCIDENT_H */
