/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_TRANSFER_H
#define ST_TRANSFER_H

#include "io/calls.h"
#include "io/row.h"

/* What a call came to, for its record. */
struct st_outcome {
	u8 flags;		/* enum st_call_flags */
	u8 opened;		/* a bit for each enum st_held that now holds a new descriptor */
	u64 off_cpu;
	u64 bytes;		/* with ST_CALL_BYTES */
};

/* Counts one request, made in any way. "ret" is the bytes moved or a negative errno. */
void st_transfer_add(struct st_thread *thread, struct st_row *row, enum st_op op, long ret,
		     u64 begin, u64 ns);

void st_transfer_count(struct st_thread *thread, const struct st_call *call,
		       const struct pt_regs *regs, long ret, u64 ns, struct st_outcome *outcome);

/* The op and direction of a call of this class, as far as its entry shows. */
u8 st_transfer_flags(enum st_io_class io);

#endif /* ST_TRANSFER_H */
