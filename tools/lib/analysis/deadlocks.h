/* SPDX-License-Identifier: GPL-2.0 */
/* Cycles of threads that each wait, with no deadline, for a lock that the next one holds. */
#ifndef ST_ANALYSIS_DEADLOCKS_H
#define ST_ANALYSIS_DEADLOCKS_H

#include "totals/totals.h"

struct st_deadlocked {
	const struct systrace_thread *thread, *holder;
	size_t cycle;		/* from 1 */
};

/* One cycle after another. A thread is in one at most. */
struct st_deadlocks {
	struct st_deadlocked *items;
	size_t count, room;
	uint64_t unexamined;	/* stuck threads whose locks were not looked at */
};

/* As of the end of the run; none for a window that ends before those waits began. Returns 0 or -ENOMEM. */
int st_deadlocks_find(struct st_deadlocks *deadlocks, const struct systrace_totals *totals);

#endif /* ST_ANALYSIS_DEADLOCKS_H */
