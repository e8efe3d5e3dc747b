/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_PLAN_H
#define ST_PROBE_PLAN_H

#include "model/call.h"

/* NULL without memory, which is counted. */
struct st_call *st_call_create(struct st_thread *thread, u32 nr, bool compat, unsigned int op);

#endif /* ST_PROBE_PLAN_H */
