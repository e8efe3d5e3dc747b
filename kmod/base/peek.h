/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading kernel objects that may be freed meanwhile, where no lock or
 * reference can be taken. A peek never faults and never writes. It can return
 * rubbish, so a peeked pointer is only ever peeked through or compared.
 */
#ifndef ST_PEEK_H
#define ST_PEEK_H

#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#define ST_PEEK_AS(type, from) ({				\
	__label__ fault, done;					\
	type __value;						\
								\
	__get_kernel_nofault(&__value, from, type, fault);	\
	goto done;						\
fault:	__value = 0;						\
done:	__value;						\
})

/* For an address that was once a kernel object's. Gives 0 if it is no longer mapped. */
static __always_inline unsigned long st_peek_stale(const void *from, size_t size)
{
	switch (size) {
	case 1:
		return ST_PEEK_AS(u8, from);
	case 2:
		return ST_PEEK_AS(u16, from);
	case 4:
		return ST_PEEK_AS(u32, from);
	default:
		return ST_PEEK_AS(u64, from);
	}
}

/* For any address. The top of the address space has pages that trap in their own ways. */
static __always_inline unsigned long st_peek_any(const void *from, size_t size)
{
	if ((unsigned long)from < PAGE_OFFSET || (unsigned long)from >= -(unsigned long)SZ_16M)
		return 0;
	return st_peek_stale(from, size);
}

/* The value of an lvalue of at most 8 bytes, or 0. */
#define st_peek(field) ((__force typeof(field))st_peek_any(&(field), sizeof(field)))
#define st_peek_rcu(field) ((typeof(*(field)) __force __kernel *)st_peek(field))

/* Copies the user registers of a task that is not running. Its stack may be gone. */
static inline bool st_peek_regs(struct task_struct *task, struct pt_regs *regs)
{
	return READ_ONCE(task->stack) &&
	       !copy_from_kernel_nofault(regs, task_pt_regs(task), sizeof(*regs));
}

#endif /* ST_PEEK_H */
