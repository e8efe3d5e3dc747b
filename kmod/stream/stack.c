// SPDX-License-Identifier: GPL-2.0
/*
 * User stacks. Distributions build without frame pointers, so the registers and
 * the top of the stack are copied, and userspace unwinds them.
 */
#include <linux/slab.h>

#include "arch.h"
#include "base/clock.h"
#include "stream/stack.h"

/* A probe has nowhere to copy to but the ring itself. */
static bool write_in_place(const struct st_writer *writer, const struct st_rec_stack *head,
			   size_t size)
{
	struct st_rec_stack *record;
	struct st_slot slot;
	size_t length;

	record = st_ring_reserve(writer->thread->watch, &slot, sizeof(*record) + size,
				 ST_ROOM_BULK);
	if (!record)
		return false;
	*record = *head;
	length = round_down(st_user_copy(&writer->user, record->data, head->sp, size), 8);
	record->h.tid = writer->thread->tid;
	record->length = length;
	st_ring_commit(&slot, &record->h, sizeof(*record) + length, st_now());
	return true;
}

bool st_write_stack(const struct st_writer *writer, const struct pt_regs *regs, size_t size)
{
	struct st_rec_stack record = {
		.h.type = ST_REC_STACK,
		.ip = instruction_pointer((struct pt_regs *)regs),
		.sp = user_stack_pointer((struct pt_regs *)regs),
	};
	bool compat, written;
	void *copy;

	record.reg_count = st_arch_dwarf_regs(regs, &compat, record.regs);
	record.h.flags = compat ? ST_STACK_COMPAT : 0;
	if (writer->user.ctx != ST_CTX_SLEEP)
		return write_in_place(writer, &record, round_down(size, 8));

	copy = kvmalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (copy)
		record.length = st_user_copy(&writer->user, copy, record.sp, size);
	else
		st_watch_lose(writer->thread->watch, ST_LOSS_MEMORY, 1);
	written = st_put(writer, &record.h, sizeof(record), copy, record.length);
	kvfree(copy);
	return written;
}
