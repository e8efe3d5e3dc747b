// SPDX-License-Identifier: GPL-2.0
/*
 * Who ends a wait. That tells what a poll was for, and lets a reader follow one
 * thread's wait into the thread that it waited for.
 *
 * sched_waking runs in the waker, unlike sched_wakeup. It can come before the task
 * has left the CPU, so it only takes a note.
 *
 * Context:  any, under the woken task's pi_lock.
 */
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/netdevice.h>
#include <linux/sched/task_stack.h>

#include "base/arch.h"
#include "peek/nr.h"
#include "probe/probes.h"
#include "probe/wait.h"
#include "stream/stream.h"

/* The packet that this CPU's network softirq is delivering. */
struct packet {
	const struct task_struct *task;		/* under which it runs; NULL if none */
	u8 reason;
	bool loopback;
};

static DEFINE_PER_CPU(struct packet, packets);

static u8 protocol_of(const struct sk_buff *skb)
{
	if (skb->protocol == htons(ETH_P_IP) && skb_headlen(skb) >= sizeof(struct iphdr))
		return ((const struct iphdr *)skb->data)->protocol;
	if (skb->protocol == htons(ETH_P_IPV6) && skb_headlen(skb) >= sizeof(struct ipv6hdr))
		return ((const struct ipv6hdr *)skb->data)->nexthdr;
	return 0;
}

void st_on_packet(void *unused, struct sk_buff *skb)
{
	u8 protocol = protocol_of(skb);
	struct packet *packet;

	st_probe_guard();
	packet = this_cpu_ptr(&packets);
	packet->task = current;
	packet->loopback = skb->dev->flags & IFF_LOOPBACK;
	packet->reason = protocol == IPPROTO_TCP ? ST_REASON_TCP :
			 protocol == IPPROTO_UDP ? ST_REASON_UDP : ST_REASON_NET_OTHER;
}

void st_on_softirq_exit(void *unused, unsigned int vector)
{
	this_cpu_write(packets.task, NULL);
}

/* What the descriptors of the current task's syscall would make of a poll. */
static noinline enum st_reason reason_of_my_call(void)
{
	const struct pt_regs *regs = task_pt_regs(current);
	bool compat = st_arch_call_compat(current);
	const struct st_nr *nr = st_nr_of(st_arch_call_nr(regs), compat);
	enum st_reason reason = ST_REASON_POLL, other;
	unsigned long args[6];
	struct file *file;
	unsigned int i;

	if (current->flags & (PF_IO_WORKER | PF_EXITING))
		return reason;
	st_arch_args(regs, compat, args);
	if (nr->flags & ST_NR_MULTIPLEXED)
		nr = st_nr_inner(nr, args, true);
	for (i = 0; i < 2 && nr->fd[i] && !st_reason_net(reason); i++) {
		file = st_file_of_fd(args[nr->fd[i] - 1]);
		other = file ? st_poll_reason(st_file_medium(file)) : ST_REASON_POLL;
		if (other != ST_REASON_POLL)
			reason = other;
	}
	return reason;
}

static enum st_waker identify(const struct packet *packet)
{
	bool kernel = current->flags & PF_KTHREAD;

	if (in_hardirq() || in_nmi())
		return ST_WAKER_INTERRUPT;
	if (packet->task == current && softirq_count())
		return packet->loopback && !kernel ? ST_WAKER_LOOPBACK : ST_WAKER_NETWORK;
	if (in_serving_softirq())
		return ST_WAKER_INTERRUPT;
	return kernel ? ST_WAKER_KERNEL : ST_WAKER_TASK;
}

/* The current task is telling its parent that it has ended. make awaits that in a poll. */
static bool is_ending_child_of(const struct task_struct *task)
{
	return current->exit_state && rcu_access_pointer(current->real_parent) == task;
}

static enum st_reason poll_outcome(const struct st_task *t, const struct packet *packet)
{
	if (t->waker == ST_WAKER_LOOPBACK || t->waker == ST_WAKER_NETWORK)
		return packet->reason;
	if (t->waker != ST_WAKER_TASK)
		return ST_REASON_POLL;
	return is_ending_child_of(t->task) ? ST_REASON_CHILD : reason_of_my_call();
}

/* A task that is still on its CPU may be just about to. */
static bool may_be_polling(const struct st_task *t)
{
	u8 reason = READ_ONCE(t->reason);

	return reason == ST_REASON_POLL || reason == ST_REASON_ONCPU || reason == ST_REASON_SIGNAL;
}

static noinline void note_waker(struct st_task *t)
{
	const struct packet *packet;
	struct st_thread *thread;

	packet = this_cpu_ptr(&packets);
	t->waker = identify(packet);
	if (may_be_polling(t))
		t->woken_by = poll_outcome(t, packet);

	st_task_for_each_thread(thread, t) {
		if (!(thread->events & ST_EVENTS_STATE))
			continue;
		if (t->waker == ST_WAKER_INTERRUPT || t->waker == ST_WAKER_NETWORK)
			thread->stream->waker_tid = 0;
		else
			thread->stream->waker_tid = task_pid_nr_ns(current, thread->watch->ns);
	}
}

void st_on_waking(void *unused, struct task_struct *task)
{
	struct st_task *t = st_task_find(task);
	struct st_thread *thread;

	if (!t)
		return;
	thread = st_dereference(t->threads);
	if (may_be_polling(t) || (thread && (thread->events || rcu_access_pointer(thread->next))))
		note_waker(t);
}
