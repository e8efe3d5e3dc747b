/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_LIMITS_H
#define ST_LIMITS_H

#include <linux/percpu_counter.h>

struct st_limits {
	unsigned int threads;
	unsigned int files;
	unsigned int memory_mb;
	unsigned int series;
	unsigned int keep_ended;
	unsigned int keep_seconds;
};

extern struct st_limits st_limits;

/*
 * A count held against a limit. CPUs report to the shared sum in batches, so it
 * can pass a large limit by a batch for each CPU; a small limit is kept exactly.
 */
static inline void st_gauge_add(struct percpu_counter *gauge, long amount, unsigned long limit)
{
	unsigned long flags;

	local_irq_save(flags);
	percpu_counter_add_batch(gauge, amount, clamp(limit >> 12, 1UL, 1UL << 20));
	local_irq_restore(flags);
}

static inline bool st_gauge_take(struct percpu_counter *gauge, long amount, unsigned long limit)
{
	if (percpu_counter_read(gauge) + amount > (s64)limit)
		return false;
	st_gauge_add(gauge, amount, limit);
	return true;
}

#endif /* ST_LIMITS_H */
