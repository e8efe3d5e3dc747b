/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_BASE_GRACE_H
#define ST_BASE_GRACE_H

#include <linux/rcupdate.h>

#include "base/compat.h"

/* As cond_synchronize_rcu(), for a cookie from start_poll_synchronize_rcu(). */
void st_grace_wait(unsigned long cookie);

/*
 * Waits until the kernel would attach a probe without a wait of its own, which cannot be killed.
 * The cookie is from the last detaching. Returns 0, -EINTR or -ETIMEDOUT.
 */
int st_grace_wait_to_attach(unsigned long cookie);
/* The same for the tracepoints' SRCU, which a worker drives on whichever CPU its timer fired. Nothing hurries that. */
int st_grace_wait_for_tracepoints(void);

static inline void st_synchronize_rcu(void)
{
	st_grace_wait(start_poll_synchronize_rcu());
}

/*
 * Unloading waits for a normal grace period, and cannot be killed. If those are stuck, this
 * makes the module busy until they end again.
 */
void st_grace_guard_unloading(void);

#endif /* ST_BASE_GRACE_H */
