/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_SCOPE_H
#define ST_SCOPE_H

#include "watch/watch.h"

int st_scope_fill(struct st_watch *watch, const pid_t *pids, unsigned int pid_count);
void st_scope_missed(struct st_watch *watch, int err);
void st_scope_refill(struct st_watch *watch);

#endif /* ST_SCOPE_H */
