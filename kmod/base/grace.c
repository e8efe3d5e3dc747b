// SPDX-License-Identifier: GPL-2.0
/*
 * Waiting for an RCU grace period beside a monopolised CPU. A normal one never ends while
 * that CPU's softirq thread is starved. An expedited one does, but it interrupts isolated
 * CPUs, and on a large machine it can need a starved worker. So the normal one gets a
 * while, and after that whichever ends first will do.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched/isolation.h>
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>

#include "base/grace.h"
#include "base/work.h"

static bool stuck;

static void await_normal(struct work_struct *work)
{
	synchronize_rcu();
	WRITE_ONCE(stuck, false);
}

static DECLARE_WORK(awaiter, await_normal);

static void unpin(struct work_struct *work)
{
	flush_work(&awaiter);
	module_put(THIS_MODULE);
}

static DECLARE_WORK(unpinner, unpin);

void st_grace_guard_unloading(void)
{
	if (READ_ONCE(stuck) && try_module_get(THIS_MODULE) && !queue_work(st_workqueue, &unpinner))
		module_put(THIS_MODULE);
}

static unsigned long patience(void)
{
	if (READ_ONCE(stuck))
		return 0;
	return housekeeping_enabled(HK_TYPE_DOMAIN) || housekeeping_enabled(HK_TYPE_TICK) ? 5 * HZ : HZ / 4;
}

void st_grace_wait(unsigned long cookie)
{
	unsigned long hurry_at = jiffies + patience();
	bool hurried = false;

	while (!poll_state_synchronize_rcu(cookie)) {
		if (!hurried && time_after_eq(jiffies, hurry_at)) {
			hurried = true;
			start_poll_synchronize_rcu_expedited();
			if (!xchg(&stuck, true))
				queue_work(st_workqueue, &awaiter);
		}
		/* A timer of the other kind needs a softirq, and could be moved to the starved CPU. */
		usleep_range(2000, 4000);
	}
}

static int wait_for(bool (*has_ended)(unsigned long cookie), unsigned long cookie)
{
	unsigned long give_up_at = jiffies + 10 * HZ;

	while (!has_ended(cookie)) {
		if (fatal_signal_pending(current))
			return -EINTR;
		if (time_after(jiffies, give_up_at)) {
			pr_err("cannot attach probes while grace periods stand still: is a real-time task starving a CPU?\n");
			return -ETIMEDOUT;
		}
		usleep_range(2000, 4000);
	}
	return 0;
}

int st_grace_wait_to_attach(unsigned long cookie)
{
	st_grace_wait(cookie);
	return wait_for(st_grace_lets_probes_attach, cookie);
}

static bool tracepoint_grace_has_ended(unsigned long cookie)
{
	return st_tracepoint_grace_has_ended(cookie);
}

int st_grace_wait_for_tracepoints(void)
{
	return wait_for(tracepoint_grace_has_ended, st_tracepoint_grace_cookie());
}
