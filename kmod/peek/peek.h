/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading kernel objects that may be freed meanwhile, where no lock or
 * reference can be taken. A peek never faults and never writes. It can return
 * rubbish, so a peeked pointer is only ever peeked through or compared.
 */
#ifndef ST_PEEK_PEEK_H
#define ST_PEEK_PEEK_H

#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "base/compat.h"

/* For an address that was once a kernel object's. Gives 0 if it is no longer mapped. */
static __always_inline unsigned long st_peek_stale(const void *from, size_t size)
{
	u64 v64;
	u32 v32;
	u16 v16;
	u8 v8;

	switch (size) {
	case 1:
		__get_kernel_nofault(&v8, from, u8, fault);
		return v8;
	case 2:
		__get_kernel_nofault(&v16, from, u16, fault);
		return v16;
	case 4:
		__get_kernel_nofault(&v32, from, u32, fault);
		return v32;
	default:
		__get_kernel_nofault(&v64, from, u64, fault);
		return v64;
	}
fault:
	return 0;
}

/* The top of the address space has pages that trap in their own ways. */
static __always_inline bool st_peekable(const void *address)
{
	return (unsigned long)address >= PAGE_OFFSET && (unsigned long)address < -(unsigned long)SZ_16M;
}

/* For any address. */
static __always_inline unsigned long st_peek_any(const void *from, size_t size)
{
	return st_peekable(from) ? st_peek_stale(from, size) : 0;
}

/* The value of an lvalue of at most 8 bytes, or 0. */
#define st_peek(field) ((__force typeof(field))st_peek_any(&(field), sizeof(field)))
/* The same, for a member of a struct that st_peekable() has passed. */
#define st_peek_member(field) ((__force typeof(field))st_peek_stale((const void *)&(field), sizeof(field)))
#define st_peek_rcu(field) ((typeof(*(field)) __force __kernel *)st_peek(field))

/* Copies the user registers of a task that is not running. Its stack may be gone. */
static inline bool st_peek_regs(struct task_struct *task, struct pt_regs *regs)
{
	return READ_ONCE(task->stack) &&
	       !copy_from_kernel_nofault(regs, task_pt_regs(task), sizeof(*regs));
}

#endif /* ST_PEEK_PEEK_H */
