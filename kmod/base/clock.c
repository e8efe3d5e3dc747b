// SPDX-License-Identifier: GPL-2.0
/*
 * The module's clock: the CPU's cycle counter while the kernel trusts it, since
 * that takes a fifth of the instructions, and the kernel's monotonic clock
 * otherwise. It runs on without a jump when it changes from one to the other.
 *
 * Locking:  choice_lock orders changes. Readers take none: the offset of the
 *           source not in use is written first, and then the choice.
 */
#include <linux/suspend.h>

#include "base/clock.h"

struct st_clock st_clock __read_mostly;
static DEFINE_MUTEX(choice_lock);
static bool suspending;

/* Picks the source anew. The kernel can lose faith in the counter at any time. */
void st_clock_check(void)
{
	unsigned long flags;
	unsigned int khz;

	mutex_lock(&choice_lock);
	khz = suspending ? 0 : st_arch_cycles_khz();
	if (!!khz != st_clock.by_cycles) {
		local_irq_save(flags);
		if (khz) {
			st_clock.scale = div_u64((u64)NSEC_PER_MSEC << 32, khz);
			st_clock.cycles_offset += st_now() - st_now_by_cycles();
		} else {
			st_clock.kernel_offset = st_now() - ktime_get_mono_fast_ns();
		}
		/* The offset before the choice that makes st_now() use it. */
		smp_store_release(&st_clock.by_cycles, khz);
		local_irq_restore(flags);
	}
	mutex_unlock(&choice_lock);
}

/* Suspend resets the counter. */
static int on_power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	mutex_lock(&choice_lock);
	suspending = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		     event == PM_RESTORE_PREPARE;
	mutex_unlock(&choice_lock);
	st_clock_check();
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = on_power_event };

int st_clock_init(void)
{
	st_clock_check();
	return register_pm_notifier(&power_notifier);
}

void st_clock_exit(void)
{
	unregister_pm_notifier(&power_notifier);
}
