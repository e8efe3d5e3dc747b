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

/* The socket that is being given a packet, if that is known. It is only to be peeked at. */
const struct sock *st_delivery_socket(const struct st_delivery *delivery);

/* What a poll counts as if it is ended now, by a socket that is not known. */
static inline enum st_reason st_delivery_reason(const struct st_delivery *delivery)
{
	return delivery->udp ? ST_REASON_UDP : delivery->tcp ? ST_REASON_TCP : ST_REASON_NET_OTHER;
}

#endif /* ST_PROBE_PACKET_H */
