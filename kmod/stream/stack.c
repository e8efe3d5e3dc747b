// SPDX-License-Identifier: GPL-2.0
/*
 * User stacks. Distributions build without frame pointers, so the registers and
 * the top of the stack are copied, and userspace unwinds them.
 */
#include <linux/slab.h>

#include "base/arch.h"
#include "peek/vma.h"
#include "stream/stack.h"

/* Pages that the task has never touched are not present, and are copied as zeros. */
static size_t copy_stack(const struct st_user *user, u8 *to, unsigned long sp, size_t size)
{
	const struct vm_area_struct *vma = st_vma_peek(READ_ONCE(user->task->mm), sp);
	unsigned long end = st_peek(vma->vm_end);
	size_t done = 0, length = 0, step;

	while (done < size) {
		step = min(size - done, PAGE_SIZE - offset_in_page(sp + done));
		if (st_user_read(user, to + done, sp + done, step))
			length = done + step;
		else if (sp + done < end)
			memset(to + done, 0, step);
		else
			break;
		done += step;
	}
	return length;
}

static void describe(struct st_rec_stack *record, const struct pt_regs *regs)
{
	bool compat;

	memset(record, 0, sizeof(*record));
	record->h.type = ST_REC_STACK;
	record->ip = instruction_pointer((struct pt_regs *)regs);
	record->sp = user_stack_pointer((struct pt_regs *)regs);
	record->reg_count = st_arch_dwarf_regs(regs, &compat, record->regs);
	record->h.flags = compat ? ST_STACK_COMPAT : 0;
}

size_t st_pack_stack(const struct st_user *user, struct st_rec_stack *to, const struct pt_regs *regs, size_t size)
{
	describe(to, regs);
	to->length = ALIGN_DOWN(copy_stack(user, to->data, to->sp, size), 8);
	to->h.size = sizeof(*to) + to->length;
	return to->h.size;
}

bool st_write_stack(const struct st_writer *writer, const struct pt_regs *regs, size_t size)
{
	void *copy = writer->user.ctx == ST_CTX_SLEEP ? kvmalloc(size, GFP_KERNEL | __GFP_NOWARN) : NULL;
	struct st_rec_stack record;
	bool written;

	describe(&record, regs);
	if (copy)
		record.length = copy_stack(&writer->user, copy, record.sp, size);
	else
		st_watch_lose(writer->thread->watch, ST_LOSS_NO_ROOM, 1);
	written = st_write(writer, &record.h, sizeof(record), copy, record.length);
	if (copy)
		kvfree(copy);
	return written;
}
