/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_LIFECYCLE_H
#define ST_LIFECYCLE_H

#include "watch/task.h"

void st_task_died(struct st_task *t, u64 now);

#endif /* ST_LIFECYCLE_H */
