/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_LIFECYCLE_H
#define ST_PROBE_LIFECYCLE_H

#include "model/task.h"

void st_task_died(struct st_task *t, u64 now);

#endif /* ST_PROBE_LIFECYCLE_H */
