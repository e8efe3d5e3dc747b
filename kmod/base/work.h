/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_BASE_WORK_H
#define ST_BASE_WORK_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

#include "base/compat.h"

/* All of the module's background work runs here. */
extern struct workqueue_struct *st_workqueue;

/* Work that can be queued from any context, even under a run queue's lock. */
struct st_kick {
	struct irq_work irq;
	struct work_struct work;
};

void st_kick_queue_work(struct irq_work *irq);

#define ST_DEFINE_KICK(name, function)					\
	struct st_kick name = {						\
		.irq = IRQ_WORK_INIT_HARD(st_kick_queue_work),		\
		.work = __WORK_INITIALIZER(name.work, function),	\
	}

#define st_kick_init(kick, function) do {				\
	(kick)->irq = IRQ_WORK_INIT_HARD(st_kick_queue_work);		\
	INIT_WORK(&(kick)->work, function);				\
} while (0)

static inline void st_kick(struct st_kick *kick)
{
	irq_work_queue(&kick->irq);
}

/* Waits until what has been asked for is done. */
void st_kick_flush(struct st_kick *kick);

int st_work_init(void);
void st_work_exit(void);

#endif /* ST_BASE_WORK_H */
