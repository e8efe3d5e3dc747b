/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between x86-64 and arm64. */
#ifndef ST_BASE_ARCH_H
#define ST_BASE_ARCH_H

#include <linux/compat.h>
#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

#include "base/compat.h"

#if defined(CONFIG_X86_64)

#include <asm/tsc.h>

#define ST_HAVE_FAULT_PROBES 1
#define ST_HAVE_CYCLES 1

/* The call that a task's user registers show it to be in, or -1. */
static inline int st_arch_call_nr(const struct pt_regs *regs)
{
	return regs->orig_ax;
}

/* Whether that number is from the 32-bit table. */
static inline bool st_arch_call_compat(const struct task_struct *task)
{
	return task->thread_info.status & TS_COMPAT;
}

/* Where an argument is kept. It is still there when the call ends. */
static inline unsigned int st_arch_arg_offset(bool compat, unsigned int i)
{
#define ST_REG(name) offsetof(struct pt_regs, name)
	static const u8 offsets[2][6] = {
		{ ST_REG(di), ST_REG(si), ST_REG(dx), ST_REG(r10), ST_REG(r8), ST_REG(r9) },
		{ ST_REG(bx), ST_REG(cx), ST_REG(dx), ST_REG(si), ST_REG(di), ST_REG(bp) },
	};
#undef ST_REG

	return offsets[compat][i];
}

/* Copies the registers in DWARF's order. Returns their number. */
static inline unsigned int st_arch_dwarf_regs(const struct pt_regs *r, bool *compat, u64 *out)
{
	const u64 wide[] = { r->ax, r->dx, r->cx, r->bx, r->si, r->di, r->bp, r->sp, r->r8,
			     r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15, r->ip };
	const u64 narrow[] = { r->ax, r->cx, r->dx, r->bx, r->sp, r->bp, r->si, r->di, r->ip };

	*compat = r->cs == __USER32_CS;
	if (*compat) {
		memcpy(out, narrow, sizeof(narrow));
		return ARRAY_SIZE(narrow);
	}
	memcpy(out, wide, sizeof(wide));
	return ARRAY_SIZE(wide);
}

/*
 * The cycle counter times scale / 2^32. This and the next are in assembly because a
 * 128-bit type makes the compiler realign the stack, in probes that need none.
 */
static inline u64 st_arch_scaled_cycles(const u64 *scale)
{
	u64 low, high;

	asm volatile("rdtsc; shl $32, %1; or %1, %0; mulq %2; shrd $32, %1, %0"
		     : "=&a"(low), "=&d"(high) : "m"(*scale) : "cc");
	return low;
}

/* "sum" has 128 bits, the low half first. */
static inline void st_arch_add_square(u64 *sum, u64 value)
{
	u64 high;

	asm("mulq %2; addq %2, %0; adcq %3, %1"
	    : "+m"(sum[0]), "+m"(sum[1]), "+a"(value), "=d"(high) : : "cc");
}

/* Whether the kernel keeps its own time by the counter. */
static inline bool st_arch_cycles_are_clocksource(void)
{
	struct system_time_snapshot snapshot;
	u64 before = rdtsc_ordered();

	ktime_get_snapshot_id(CLOCK_MONOTONIC, &snapshot);
	return snapshot.cycles >= before && snapshot.cycles <= rdtsc_ordered();
}

/* The counter's rate if the kernel trusts it across CPUs and idle states, else 0. */
static inline unsigned int st_arch_cycles_khz(void)
{
	bool steady = boot_cpu_has(X86_FEATURE_CONSTANT_TSC) &&
		      boot_cpu_has(X86_FEATURE_NONSTOP_TSC);

	if (!boot_cpu_has(X86_FEATURE_TSC) || check_tsc_unstable())
		return 0;
	return steady || st_arch_cycles_are_clocksource() ? tsc_khz : 0;
}

#elif defined(CONFIG_ARM64)

#define ST_HAVE_FAULT_PROBES 0
#define ST_HAVE_CYCLES 0

static inline int st_arch_call_nr(const struct pt_regs *regs)
{
	return regs->syscallno;
}

static inline bool st_arch_call_compat(const struct task_struct *task)
{
	return test_bit(TIF_32BIT, &task->thread_info.flags);
}

static inline unsigned int st_arch_arg_offset(bool compat, unsigned int i)
{
	return i ? offsetof(struct pt_regs, regs) + i * sizeof(u64) :
		   offsetof(struct pt_regs, orig_x0);
}

static inline unsigned int st_arch_dwarf_regs(const struct pt_regs *r, bool *compat, u64 *out)
{
	*compat = compat_user_mode(r);
	memcpy(out, r->regs, sizeof(r->regs));
	out[31] = r->sp;
	out[32] = r->pc;
	return 33;
}

/* The kernel's clock is used as it is: it knows the counter's errata. */
static inline u64 st_arch_scaled_cycles(const u64 *scale)
{
	return 0;
}

static inline void st_arch_add_square(u64 *sum, u64 value)
{
	sum[0] += value * value;
	sum[1] += mul_u64_u64_shr(value, value, 64) + (sum[0] < value * value);
}

static inline unsigned int st_arch_cycles_khz(void)
{
	return 0;
}

#else
#error "systrace supports x86-64 and arm64"
#endif

static inline unsigned long st_arch_reg(const struct pt_regs *regs, unsigned int offset)
{
	return *(const unsigned long *)((const char *)regs + offset);
}

static inline unsigned long st_arch_arg(const struct pt_regs *regs, bool compat,
						 unsigned int i)
{
	unsigned long value = st_arch_reg(regs, st_arch_arg_offset(compat, i));

	return compat ? (u32)value : value;
}

static inline void st_arch_args(const struct pt_regs *regs, bool compat,
					 unsigned long *args)
{
	unsigned int i;

#pragma GCC unroll 6
	for (i = 0; i < 6; i++)
		args[i] = st_arch_arg(regs, compat, i);
}

#endif /* ST_BASE_ARCH_H */
