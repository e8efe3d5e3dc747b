/* SPDX-License-Identifier: GPL-2.0 */
/* The locks that a history's threads waited on, with who waited and who held them. */
#ifndef ST_ANALYSIS_LOCKS_H
#define ST_ANALYSIS_LOCKS_H

#include "analysis/profile.h"

struct st_lock {
	const char *kind;		/* "mutex", "condition", "file" and so on */
	const struct st_history_file *file;	/* NULL if it is many futexes, or none is known */
	const struct st_history_process *process;	/* of its first waiter */
	uint64_t wait_ns, idle_ns, waits, max_ns;
	uint64_t read_ns;		/* the part whose holder was read from the lock */
	uint64_t unknown_ns;		/* the part whose holder is not known */
	uint32_t tag;			/* of its weights */
};

/* Set "history" and "stacks" in both profiles, and zero the rest. */
struct st_locks {
	struct st_profile waiters, holders;

	ST_ARRAY(struct st_lock) ranked;
};

/* @totals are those that the history was settled with. Returns 0 or -ENOMEM. */
int st_locks_find(struct st_locks *locks, const struct systrace_totals *totals);
void st_locks_free(struct st_locks *locks);

#endif /* ST_ANALYSIS_LOCKS_H */
