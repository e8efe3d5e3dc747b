/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_CONTROL_REAP_H
#define ST_CONTROL_REAP_H

#include "model/watch.h"

/* Runs the reaper in a second, or now. It goes on while there is a watch. */
void st_reap_start(void);
void st_reap_now(void);
/* For ST_IOC_FORGET. */
int st_reap_before(struct st_watch *watch, u64 time);
void st_reap_cancel(void);

#endif /* ST_CONTROL_REAP_H */
