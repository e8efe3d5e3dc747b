/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_CONTROL_SCOPE_H
#define ST_CONTROL_SCOPE_H

#include "model/watch.h"

int st_scope_fill(struct st_watch *watch, const pid_t *pids, unsigned int pid_count);
void st_scope_refill(struct st_watch *watch);

#endif /* ST_CONTROL_SCOPE_H */
