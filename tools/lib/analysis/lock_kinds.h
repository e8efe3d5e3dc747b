/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel tells a mutex's futex from a condition's. What a runtime has built on those, only its functions can tell. */
#ifndef ST_ANALYSIS_LOCK_KINDS_H
#define ST_ANALYSIS_LOCK_KINDS_H

#include "stacks/stacks.h"

struct st_lock_kind {
	const char *name;
	enum { ST_AS_MARKED, ST_HOLDS_UP, ST_AWAITS_WORK } waits;	/* whatever the module took them for */
	bool paired;			/* it has two futexes, in one aligned eight bytes */
	bool per_thread;		/* each waiter has a futex of its own */
};

/* For a wait on a futex. NULL if its stack does not tell. */
const struct st_lock_kind *st_lock_kind_of(const struct st_stacks *stacks, uint32_t stack, bool idle);

static inline bool st_lock_wait_is_idle(const struct st_lock_kind *kind, bool marked)
{
	return kind && kind->waits != ST_AS_MARKED ? kind->waits == ST_AWAITS_WORK : marked;
}

#endif /* ST_ANALYSIS_LOCK_KINDS_H */
