/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_TRANSFER_H
#define ST_PROBE_TRANSFER_H

#include "model/row.h"
#include "stream/call.h"

/* Counts one request, made in any way. "ret" is the bytes moved or a negative errno. */
void st_transfer_add(struct st_thread *thread, struct st_row *row, enum st_op op, long ret,
		     u64 begin, u64 ns);

void st_transfer_count(struct st_thread *thread, const struct st_call *call,
		       const struct pt_regs *regs, long ret, u64 ns, struct st_outcome *outcome);

/* For a call that was off the CPU: one such as stat is a request if it waited for its file. */
void st_transfer_count_metadata(struct st_thread *thread, const struct st_call *call, long ret, u64 ns,
				struct st_outcome *outcome);

void st_transfer_check_socket(struct st_thread *thread, struct st_row *row);

/* A connect that failed in the background may have been reported by nothing but a poll. */
static inline void st_transfer_before_close(struct st_thread *thread)
{
	struct st_row *row = thread->uses[ST_USE_FD0];

	if (unlikely(row && row->naming == ST_NAMING_SOCKET))
		st_transfer_check_socket(thread, row);
}

/* Counts an io_uring or AIO request, and records it. */
void st_async_end(struct st_thread *thread, const struct st_async *async);

#endif /* ST_PROBE_TRANSFER_H */
