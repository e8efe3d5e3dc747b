/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_CONTROL_WATCH_H
#define ST_CONTROL_WATCH_H

#include "model/watch.h"

struct st_watch *st_watch_create(enum st_scope scope, u32 collect, u32 flags);
int st_watch_start(struct st_watch *watch, const pid_t *pids, unsigned int pid_count);
int st_watch_stop(struct st_watch *watch);
void st_watch_put(struct st_watch *watch);

/* config.c: makes and starts the watch that a program asks for. */
struct st_watch *st_watch_from_user(const struct st_config __user *user);

#endif /* ST_CONTROL_WATCH_H */
