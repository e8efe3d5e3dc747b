/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_SYSCALL_H
#define ST_PROBE_SYSCALL_H

#include "model/thread.h"

void st_call_abandon(struct st_thread *thread);
void st_calls_disarm(struct st_thread *thread, u64 now);

#endif /* ST_PROBE_SYSCALL_H */
