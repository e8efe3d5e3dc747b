/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_BASE_GRACE_H
#define ST_BASE_GRACE_H

#include <linux/rcupdate.h>

/* As cond_synchronize_rcu(), for a cookie from start_poll_synchronize_rcu(). */
void st_grace_wait(unsigned long cookie);

static inline void st_synchronize_rcu(void)
{
	st_grace_wait(start_poll_synchronize_rcu());
}

#endif /* ST_BASE_GRACE_H */
