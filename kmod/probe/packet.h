/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_PACKET_H
#define ST_PROBE_PACKET_H

#include <linux/percpu.h>
#include <linux/preempt.h>

#include "peek/classify.h"

/* What this CPU's network softirq is delivering. */
struct st_delivery {
	const struct task_struct *task;		/* under which it runs; NULL if none */
	const struct sock *sk;			/* the last that was seen to be given a packet */
	bool tcp, udp;				/* it has had such a packet */
	bool loopback;
};

DECLARE_PER_CPU(struct st_delivery, st_deliveries);

/* Preemption must be off. NULL outside one. */
static inline const struct st_delivery *st_delivery(void)
{
	const struct st_delivery *delivery = this_cpu_ptr(&st_deliveries);

	return delivery->task == current && softirq_count() ? delivery : NULL;
}

/* What a poll counts as if it is ended now. */
enum st_reason st_delivery_reason(const struct st_delivery *delivery);

#endif /* ST_PROBE_PACKET_H */
