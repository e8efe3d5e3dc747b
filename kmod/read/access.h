/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_READ_ACCESS_H
#define ST_READ_ACCESS_H

#include <linux/capability.h>
#include <linux/security.h>

/*
 * Who may open the device or a table: they show what every process does, and its
 * memory. Lockdown for confidentiality forbids tracing, and so forbids this.
 */
static inline int st_may_open(void)
{
	return capable(CAP_SYS_ADMIN) ? security_locked_down(LOCKDOWN_TRACEFS) : -EPERM;
}

#endif /* ST_READ_ACCESS_H */
