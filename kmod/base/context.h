/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where code runs decides what it may do. Functions that serve several
 * contexts are told which, because the kernel cannot always say.
 */
#ifndef ST_BASE_CONTEXT_H
#define ST_BASE_CONTEXT_H

#include <linux/kconfig.h>
#include <linux/rcupdate.h>

enum st_ctx {
	ST_CTX_LOCKED,	/* a probe under someone's lock, such as a run queue's */
	ST_CTX_PROBE,	/* a probe in a task that holds no raw lock; preemption is off */
	ST_CTX_RCU,	/* preemptible, in an RCU read section */
	ST_CTX_SLEEP,
};

/* May it take a spinlock_t, and so allocate or walk a path? On PREEMPT_RT those sleep. */
static inline bool st_ctx_may_lock(enum st_ctx ctx)
{
	return ctx > (IS_ENABLED(CONFIG_PREEMPT_RT) ? ST_CTX_PROBE : ST_CTX_LOCKED);
}

/* Probes are RCU readers by having preemption off; others take rcu_read_lock(). */
#define st_dereference(p) rcu_dereference_check(p, rcu_read_lock_sched_held())

#endif /* ST_BASE_CONTEXT_H */
