/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_TRANSFER_H
#define ST_PROBE_TRANSFER_H

#include <linux/socket.h>

#include "model/row.h"
#include "stream/call.h"

/* Counts one request, made in any way. "ret" is the bytes moved or a negative errno. */
void st_transfer_add(struct st_thread *thread, struct st_row *row, enum st_op op, long ret,
		     u64 begin, u64 ns);

/* Which argument of a receive has its flags. */
static inline unsigned int st_transfer_flags_arg(enum st_io_class io)
{
	return io == ST_IO_RECVMSG ? 2 : 3;
}

/* For a 64-bit call with ST_STEP_READ: whether its result is the bytes that it took. */
static inline bool st_transfer_read_all(const struct st_call *call, const struct pt_regs *regs)
{
	return likely(call->io == ST_IO_READ) ||
	       !(st_arch_arg(regs, false, st_transfer_flags_arg(call->io)) & (MSG_PEEK | MSG_TRUNC));
}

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
