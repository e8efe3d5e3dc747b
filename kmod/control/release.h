/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_CONTROL_RELEASE_H
#define ST_CONTROL_RELEASE_H

#include "model/task.h"

void st_task_put(struct st_task *t);
/* Puts the unhashed tasks. That takes a grace period if there are any, or with "always_wait". */
void st_tasks_release(bool always_wait);
void st_tasks_release_all(void);

#endif /* ST_CONTROL_RELEASE_H */
