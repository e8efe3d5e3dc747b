// SPDX-License-Identifier: GPL-2.0
/*
 * The module's workqueue. It is unbound, so its work never waits behind a task that
 * monopolises one CPU, and stays off isolated CPUs. For the same reason the irq_work
 * is hard: on PREEMPT_RT the other kind runs in a thread that is bound to its CPU.
 */
#include "base/work.h"

struct workqueue_struct *st_workqueue __read_mostly;

void st_kick_queue_work(struct irq_work *irq)
{
	queue_work(st_workqueue, &container_of(irq, struct st_kick, irq)->work);
}

void st_kick_flush(struct st_kick *kick)
{
	irq_work_sync(&kick->irq);
	flush_work(&kick->work);
}

int st_work_init(void)
{
	st_workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_HIGHPRI, 0);
	return st_workqueue ? 0 : -ENOMEM;
}

void st_work_exit(void)
{
	destroy_workqueue(st_workqueue);
}
