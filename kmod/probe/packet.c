// SPDX-License-Identifier: GPL-2.0
/*
 * Which kind of socket a packet wakes a task for. Packets are announced in batches, before any of
 * them is delivered, so the socket's own tracepoints come first. Where there is none, as for UDP
 * before 6.3, the batch's headers decide.
 *
 * Context:  the network softirq. The socket is only peeked at.
 */
#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <net/sock.h>

#include "peek/socket.h"
#include "probe/packet.h"
#include "probe/probes.h"

#define MOST_VLAN_TAGS 2

DEFINE_PER_CPU(struct st_delivery, st_deliveries);

static u8 protocol_of(const struct sk_buff *skb)
{
	__be16 type = skb->protocol;
	unsigned int at = 0;
	const u8 *protocol;
	struct vlan_hdr tag;
	u8 copy;

	for (; eth_type_vlan(type) && at < MOST_VLAN_TAGS * VLAN_HLEN; at += VLAN_HLEN) {
		if (skb_copy_bits(skb, at, &tag, VLAN_HLEN))
			return 0;
		type = tag.h_vlan_encapsulated_proto;
	}
	if (type == htons(ETH_P_IP))
		at += offsetof(struct iphdr, protocol);
	else if (type == htons(ETH_P_IPV6))
		at += offsetof(struct ipv6hdr, nexthdr);
	else
		return 0;
	protocol = skb_header_pointer(skb, at, 1, &copy);
	return protocol ? *protocol : 0;
}

void st_on_packet(void *unused, struct sk_buff *skb)
{
	struct st_delivery *delivery;
	u8 protocol;

	st_probe_guard();
	delivery = this_cpu_ptr(&st_deliveries);
	if (delivery->task != current)
		*delivery = (struct st_delivery){ .task = current };
	delivery->sk = NULL;
	delivery->loopback = skb->dev->flags & IFF_LOOPBACK;
	if (ST_HAVE_DATA_READY)
		return;
	protocol = protocol_of(skb);
	delivery->tcp |= protocol == IPPROTO_TCP;
	delivery->udp |= protocol == IPPROTO_UDP;
}

void st_on_softirq_exit(void *unused, unsigned int vector)
{
	this_cpu_write(st_deliveries.task, NULL);
}

void st_on_socket(void *unused, const struct sock *sk)
{
	st_probe_guard();
	if (st_delivery())
		__this_cpu_write(st_deliveries.sk, sk);
}

void st_on_tcp_packet(void *unused, ST_TCP_PROBE_ARGS)
{
	st_on_socket(unused, sk);
}

void st_on_tcp_state(void *unused, const struct sock *sk, const int from, const int to)
{
	st_on_socket(unused, sk);
}

/* TCP holds its socket's lock until it has done with the packet. */
static bool is_being_served(const struct sock *sk)
{
	spinlock_t copy;	/* never taken */

	if (sizeof(copy) == sizeof(u32))
		return st_peek_any(&sk->sk_lock.slock, sizeof(u32));
	return !copy_from_kernel_nofault(&copy, &sk->sk_lock.slock, sizeof(copy)) && spin_is_locked(&copy);
}

const struct sock *st_delivery_socket(const struct st_delivery *delivery)
{
	const struct sock *sk = delivery->sk;

	return sk && (ST_HAVE_DATA_READY || is_being_served(sk)) ? sk : NULL;
}
