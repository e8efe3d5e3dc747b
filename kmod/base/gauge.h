/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A count that is held against a limit. CPUs add to the shared sum in batches, so it
 * can pass a large limit by a batch for each CPU; a small limit is kept exactly.
 * percpu_counter would do, but a probe could then spin on its lock while a reader
 * visits every CPU.
 */
#ifndef ST_BASE_GAUGE_H
#define ST_BASE_GAUGE_H

#include <linux/atomic.h>
#include <linux/percpu.h>

struct st_gauge {
	atomic_long_t sum;
	atomic_long_t __percpu *batches;
};

/* Without the batches. */
static inline long st_gauge_read(const struct st_gauge *gauge)
{
	return atomic_long_read(&gauge->sum);
}

static inline void st_gauge_add(struct st_gauge *gauge, long amount, unsigned long limit)
{
	atomic_long_t *batch = raw_cpu_ptr(gauge->batches);
	long size = atomic_long_add_return_relaxed(amount, batch);

	if (abs(size) >= min_t(long, limit >> 12, 1 << 20))
		atomic_long_add(atomic_long_xchg_relaxed(batch, 0), &gauge->sum);
}

static inline bool st_gauge_take(struct st_gauge *gauge, long amount, unsigned long limit)
{
	if (st_gauge_read(gauge) + amount > (long)limit)
		return false;
	st_gauge_add(gauge, amount, limit);
	return true;
}

/* Moves every batch to the sum, and returns that. Not for probes. */
static inline long st_gauge_settle(struct st_gauge *gauge)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		atomic_long_add(atomic_long_xchg(per_cpu_ptr(gauge->batches, cpu), 0), &gauge->sum);
	return st_gauge_read(gauge);
}

/* For a zeroed gauge. */
static inline int st_gauge_init(struct st_gauge *gauge)
{
	gauge->batches = alloc_percpu(atomic_long_t);
	return gauge->batches ? 0 : -ENOMEM;
}

static inline void st_gauge_destroy(struct st_gauge *gauge)
{
	free_percpu(gauge->batches);
}

#endif /* ST_BASE_GAUGE_H */
