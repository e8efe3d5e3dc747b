/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_CLOCK_H
#define ST_CLOCK_H

#include <linux/math64.h>
#include <linux/ktime.h>

#include "arch.h"

struct st_clock {
	u64 scale;		/* nanoseconds a cycle, times 2^32; 0 if cycles are not used */
	u64 cycles_offset;
	u64 kernel_offset;
};

extern struct st_clock st_clock;

static __always_inline u64 st_clock_from_cycles(u64 scale)
{
	return mul_u64_u64_shr(st_arch_cycles(), scale, 32) + READ_ONCE(st_clock.cycles_offset);
}

/* Nanoseconds, in any context. Two CPUs can disagree by a few. */
static __always_inline u64 st_now(void)
{
	u64 scale = READ_ONCE(st_clock.scale);

	if (likely(scale))
		return st_clock_from_cycles(scale);
	return ktime_get_mono_fast_ns() + READ_ONCE(st_clock.kernel_offset);
}

void st_clock_check(void);
int st_clock_init(void);
void st_clock_exit(void);

#endif /* ST_CLOCK_H */
