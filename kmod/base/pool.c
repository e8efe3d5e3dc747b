// SPDX-License-Identifier: GPL-2.0
/*
 * Memory for probes. Where kmalloc() is not allowed, or fails, objects come from
 * a small stock on each CPU, which a worker keeps filled.
 *
 * Context:  any but NMI.
 * Locking:  a stock's raw lock is innermost. Other CPUs take it only to refill.
 * Teardown: after every user, so nothing can queue the worker again.
 */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "base/gauge.h"
#include "base/limits.h"
#include "base/pool.h"
#include "base/work.h"

#define CLASSES 8	/* 64 to ST_POOL_MAX bytes, in powers of two */

/* At three quarters, still a row and a name for each thread that one cgroup move adopts. */
static const u8 depth[CLASSES] = { 128, 48, 128, 24, 24, 2, 2, 2 };

struct stock {
	raw_spinlock_t lock;
	bool low;
	unsigned int count[CLASSES];
	void *first[CLASSES];		/* linked through their first word */
};

static DEFINE_PER_CPU(struct stock, stocks);
static DEFINE_PER_CPU(u64, serials);
DEFINE_PER_CPU(unsigned int, st_pool_entered);
static struct st_gauge in_use;
static atomic_long_t fixed;
static int hotplug_state;
static bool running;

static void refill_all(struct work_struct *work);
static ST_DEFINE_KICK(refill_kick, refill_all);

static unsigned int class_of(size_t size)
{
	return fls((size - 1) >> 6);
}

static long bytes_of(unsigned int class)
{
	return 64L << class;
}

static unsigned long limit_bytes(void)
{
	return (unsigned long)READ_ONCE(st_limits.memory_mb) << 20;
}

static void ask_for_refill(struct stock *stock)
{
	WRITE_ONCE(stock->low, true);
	st_kick(&refill_kick);
}

static void *pop(struct stock *stock, unsigned int class)
{
	unsigned long flags;
	void **object;

	raw_spin_lock_irqsave(&stock->lock, flags);
	object = stock->first[class];
	if (object) {
		stock->first[class] = *object;
		stock->count[class]--;
	}
	raw_spin_unlock_irqrestore(&stock->lock, flags);
	return object;
}

static void push(struct stock *stock, unsigned int class, void **object)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&stock->lock, flags);
	*object = stock->first[class];
	stock->first[class] = object;
	stock->count[class]++;
	raw_spin_unlock_irqrestore(&stock->lock, flags);
}

void *st_alloc(size_t size, enum st_ctx ctx)
{
	gfp_t gfp = (ctx == ST_CTX_SLEEP ? GFP_KERNEL : GFP_NOWAIT) | __GFP_NOWARN;
	unsigned int class = class_of(size), in_probe = ctx == ST_CTX_PROBE;
	struct stock *stock;
	void *object;

	if (class >= CLASSES || !st_gauge_take(&in_use, bytes_of(class), limit_bytes()))
		return NULL;
	if (st_ctx_may_lock(ctx)) {
		this_cpu_add(st_pool_entered, in_probe);
		object = kzalloc(bytes_of(class), gfp);
		this_cpu_sub(st_pool_entered, in_probe);
		if (object)
			return object;
	}

	stock = raw_cpu_ptr(&stocks);
	object = pop(stock, class);
	if (READ_ONCE(stock->count[class]) < depth[class] * 3 / 4)
		ask_for_refill(stock);
	if (!object) {
		st_gauge_add(&in_use, -bytes_of(class), limit_bytes());
		return NULL;
	}
	return memset(object, 0, size);
}

void st_free(const void *object, size_t size, enum st_ctx ctx)
{
	unsigned int class = class_of(size), in_probe = ctx == ST_CTX_PROBE;
	struct stock *stock;

	if (!object)
		return;
	st_gauge_add(&in_use, -bytes_of(class), limit_bytes());
	if (st_ctx_may_lock(ctx)) {
		this_cpu_add(st_pool_entered, in_probe);
		kfree(object);
		this_cpu_sub(st_pool_entered, in_probe);
		return;
	}
	stock = raw_cpu_ptr(&stocks);
	push(stock, class, (void **)object);
	if (READ_ONCE(stock->count[class]) > depth[class] * 4)
		ask_for_refill(stock);
}

static void trim(struct stock *stock, unsigned int class, unsigned int keep)
{
	while (READ_ONCE(stock->count[class]) > keep)
		kfree(pop(stock, class));
}

static void refill(unsigned int cpu)
{
	struct stock *stock = per_cpu_ptr(&stocks, cpu);
	unsigned int class;
	void *object;

	WRITE_ONCE(stock->low, false);
	for (class = 0; class < CLASSES; class++) {
		trim(stock, class, depth[class]);
		while (READ_ONCE(stock->count[class]) < depth[class]) {
			object = kmalloc_node(bytes_of(class), GFP_KERNEL | __GFP_NOWARN,
					      cpu_to_node(cpu));
			if (!object)
				break;
			push(stock, class, object);
		}
	}
}

static void refill_all(struct work_struct *work)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (READ_ONCE(per_cpu(stocks, cpu).low))
			refill(cpu);
}

bool st_pool_nearly_spent(void)
{
	return st_gauge_read(&in_use) >= (long)(limit_bytes() / 8 * 7);
}

bool st_pool_low(void)
{
	return raw_cpu_read(stocks.low);
}

/* Whether this CPU has half of its rows and names left, so that an extra can be spared. */
bool st_pool_can_spare(void)
{
	unsigned int class;

	for (class = 0; class <= class_of(256); class++)
		if (raw_cpu_read(stocks.count[class]) < depth[class] / 2)
			return false;
	return true;
}

/* Lets a task that drains this CPU's stock pay for it, since it may starve the worker. */
void st_pool_refill(void)
{
	if (st_pool_low())
		refill(raw_smp_processor_id());
}

void st_pool_count_fixed(long bytes)
{
	atomic_long_add(bytes, &fixed);
}

u64 st_pool_bytes(void)
{
	unsigned int class;
	u64 stock = 0;

	for (class = 0; class < CLASSES; class++)
		stock += depth[class] * bytes_of(class);
	return st_gauge_settle(&in_use) + atomic_long_read(&fixed) +
	       stock * num_online_cpus();
}

/*
 * Under the lock of the module's parameters. What CPUs had not yet reported under a
 * large limit would otherwise turn up later, and could take all of a small one.
 */
void st_pool_recount(void)
{
	if (running)
		st_gauge_settle(&in_use);
}

static void set_running(bool value)
{
	kernel_param_lock(THIS_MODULE);
	running = value;
	kernel_param_unlock(THIS_MODULE);
}

u64 st_serial(void)
{
	unsigned int cpu = get_cpu();
	u64 serial = this_cpu_inc_return(serials) * nr_cpu_ids + cpu;

	put_cpu();
	return serial;
}

static int cpu_up_callback(unsigned int cpu)
{
	refill(cpu);
	return 0;
}

int st_pool_init(void)
{
	unsigned int cpu;
	int err;

	for_each_possible_cpu(cpu)
		raw_spin_lock_init(&per_cpu_ptr(&stocks, cpu)->lock);
	err = st_gauge_init(&in_use);
	if (err)
		return err;
	/*
	 * A state whose callback runs on the caller's CPU, not on the one that it is about.
	 * Older kernels never call it for the CPUs that are up already.
	 */
	hotplug_state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "systrace:prepare",
						  cpu_up_callback, NULL);
	if (hotplug_state < 0) {
		st_gauge_destroy(&in_use);
		return hotplug_state;
	}
	for_each_online_cpu(cpu)
		refill(cpu);
	set_running(true);
	return 0;
}

void st_pool_exit(void)
{
	unsigned int cpu, class;
	s64 leaked;

	set_running(false);
	cpuhp_remove_state_nocalls(hotplug_state);
	st_kick_flush(&refill_kick);
	for_each_possible_cpu(cpu)
		for (class = 0; class < CLASSES; class++)
			trim(per_cpu_ptr(&stocks, cpu), class, 0);
	leaked = st_gauge_settle(&in_use);
	WARN(leaked, "systrace: %lld bytes were never freed\n", leaked);
	st_gauge_destroy(&in_use);
}
