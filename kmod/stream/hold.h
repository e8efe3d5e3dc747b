/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_HOLD_H
#define ST_STREAM_HOLD_H

#include "stream/ring.h"

/* One thread's waiting, over one run of its jobs. Start from zero. */
struct st_hold {
	bool begun;
	bool signalled;		/* it has a signal to take, so it waits only a moment more */
	bool cut;		/* it waits no more */
	unsigned long patience;	/* what is left of that moment, in jiffies */
};

/* Whether a full ring would hold anybody now. */
static inline bool st_holds_allowed(const struct st_watch *watch)
{
	return !READ_ONCE(watch->holds.stalled) && !READ_ONCE(watch->holds.over);
}

/* Whether the thread may use the room that is kept for those that cannot wait longer. */
static inline bool st_hold_hurried(const struct st_hold *hold)
{
	return hold->signalled || hold->cut;
}

/* For a ring that had no room. Returns whether to try again. */
bool st_hold_wait(struct st_watch *watch, struct st_hold *hold, const struct st_ring *ring);
void st_hold_end(struct st_watch *watch, const struct st_hold *hold);

void st_holds_init(struct st_watch *watch);
/* The reader calls: it may have made room. */
void st_holds_wake(struct st_watch *watch);
/* Lets every thread go, for good. */
void st_holds_stop(struct st_watch *watch);
/* After that: waits a moment for their last records. Returns how many have yet to write them. */
unsigned int st_holds_drain(struct st_watch *watch);
void st_holds_destroy(struct st_watch *watch);

#endif /* ST_STREAM_HOLD_H */
