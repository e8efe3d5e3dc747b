/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_BASE_CLOCK_H
#define ST_BASE_CLOCK_H

#include <linux/ktime.h>

#include "base/arch.h"

struct st_clock {
	bool by_cycles;
	u64 scale;		/* nanoseconds a cycle, times 2^32 */
	u64 cycles_offset;
	u64 kernel_offset;
};

extern struct st_clock st_clock;

static inline bool st_clock_by_cycles(void)
{
	return ST_HAVE_CYCLES && likely(st_clock.by_cycles);
}

/* For a probe that has seen st_clock_by_cycles(). It calls nothing, which spares a stack frame. */
static inline u64 st_now_by_cycles(void)
{
	return st_arch_scaled_cycles(&st_clock.scale) + st_clock.cycles_offset;
}

/* Nanoseconds, in any context. Two CPUs can disagree by a few. */
static inline u64 st_now(void)
{
	if (st_clock_by_cycles())
		return st_now_by_cycles();
	return ktime_get_mono_fast_ns() + READ_ONCE(st_clock.kernel_offset);
}

void st_clock_check(void);
int st_clock_init(void);
void st_clock_exit(void);

#endif /* ST_BASE_CLOCK_H */
