/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_TRANSFER_H
#define ST_PROBE_TRANSFER_H

#include "stream/call.h"

/* Counts one request, made in any way. "ret" is the bytes moved or a negative errno. */
void st_transfer_add(struct st_thread *thread, struct st_row *row, enum st_op op, long ret,
		     u64 begin, u64 ns);

void st_transfer_count(struct st_thread *thread, const struct st_call *call,
		       const struct pt_regs *regs, long ret, u64 ns, struct st_outcome *outcome);

/* Counts an io_uring or AIO request, and records it. */
void st_async_end(struct st_thread *thread, const struct st_async *async);

#endif /* ST_PROBE_TRANSFER_H */
