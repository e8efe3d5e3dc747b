// SPDX-License-Identifier: GPL-2.0
/*
 * Who ends a wait, and through which file. That tells what a poll was for and whether it was
 * a wait for work, and lets a reader follow one thread's wait into the thread that it waited for.
 *
 * sched_waking runs in the waker, unlike sched_wakeup. It can come before the task
 * has left the CPU, so it only takes a note.
 *
 * Context:  any, under the woken task's pi_lock.
 */
#include <uapi/linux/futex.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "base/arch.h"
#include "peek/nr.h"
#include "probe/packet.h"
#include "probe/probes.h"
#include "probe/wait.h"
#include "stream/wait_stack.h"

#define MOST_ANCESTORS 16

/* What the current task's syscall is acting on. */
struct deed {
	enum st_reason reason;		/* that it would give to a poll */
	struct file *file;		/* or NULL */
	bool reads;			/* so it makes room, and brings nothing */
};

static noinline struct deed my_deed(void)
{
	const struct pt_regs *regs = task_pt_regs(current);
	bool compat = st_arch_call_compat(current);
	const struct st_nr *nr = st_nr_of(st_arch_call_nr(regs), compat);
	struct deed deed = { ST_REASON_POLL };
	enum st_reason reason;
	unsigned long args[6];
	struct file *file;
	unsigned int i;

	if (current->flags & (ST_PF_WORKER | PF_EXITING))
		return deed;
	st_arch_args(regs, compat, args);
	if (nr->flags & ST_NR_MULTIPLEXED)
		nr = st_nr_inner(nr, args, true);
	deed.reads = nr->wait == ST_WAIT_READ;
	for (i = 0; i < 2 && nr->fd[i] && !st_reason_net(deed.reason); i++) {
		file = st_file_of_fd(args[nr->fd[i] - 1]);
		reason = file ? st_poll_reason(st_file_medium(file)) : ST_REASON_POLL;
		if (reason != ST_REASON_POLL || (!deed.file && nr->wait == ST_WAIT_WRITE)) {
			deed.reason = reason;
			deed.file = file;
		}
	}
	return deed;
}

/* The futex that the current task is waking, if that is its address in "task" too; else 0. */
static noinline unsigned long futex_of_my_call(const struct task_struct *task)
{
	const struct pt_regs *regs = task_pt_regs(current);
	bool compat = st_arch_call_compat(current);
	const struct st_nr *nr = st_nr_of(st_arch_call_nr(regs), compat);

	if (current->mm != task->mm || current->flags & (ST_PF_WORKER | PF_EXITING) ||
	    nr->wait != ST_WAIT_FUTEX || nr->flags & ST_NR_FUTEX_VECTOR)
		return 0;
	/* That operation wakes the waiters of two. */
	return (st_arch_arg(regs, compat, 1) & FUTEX_CMD_MASK) == FUTEX_WAKE_OP ? 0 :
	       st_arch_arg(regs, compat, 0);
}

static enum st_waker identify(const struct st_delivery *delivery)
{
	bool kernel = current->flags & PF_KTHREAD;

	if (in_hardirq() || in_nmi())
		return ST_WAKER_INTERRUPT;
	if (delivery)
		return delivery->loopback && !kernel ? ST_WAKER_LOOPBACK : ST_WAKER_NETWORK;
	if (in_serving_softirq())
		return ST_WAKER_INTERRUPT;
	return kernel ? ST_WAKER_KERNEL : ST_WAKER_TASK;
}

/* The current task is telling its parent that it has ended. make awaits that in a poll. */
static bool is_ending_child_of(const struct task_struct *task)
{
	const struct task_struct *parent = rcu_access_pointer(current->real_parent);

	/* The pointer is not kept up once a thread has been released. */
	return current->exit_state && st_peek(parent->signal) == task->signal;
}

/* Whether the current task is of that task's process, or descends from it. */
static bool is_family_of(const struct task_struct *task)
{
	const struct task_struct *up = current;
	unsigned int i;

	for (i = 0; i < MOST_ANCESTORS && st_peek(up->pid); i++, up = st_peek_rcu(up->real_parent))
		if (st_peek(up->signal) == task->signal)
			return true;
	return false;
}

static bool has_signal(const struct task_struct *task)
{
	return task->pending.signal.sig[0] | task->signal->shared_pending.signal.sig[0];
}

/* "sk" is the woken task's own end. */
static inline void note_socket(struct st_task *t, const struct sock *sk, bool only_room)
{
	t->ready = st_sock_file(sk);
	t->ending = ST_END_OTHER;
	if (!st_sock_serves(sk)) {
		st_turn_note_answer(&t->answer, sk);
	} else if (!only_room) {
		t->ending = ST_END_REQUEST;
		st_turn_note_request(&t->request, sk);
		t->read_request = false;
	}
}

static void note_packet(struct st_task *t, const struct st_delivery *delivery)
{
	const struct sock *sk = st_delivery_socket(delivery);

	if (sk) {
		t->woken_by = st_poll_reason(st_sock_medium(sk));
		note_socket(t, sk, st_sock_only_acked(sk));
	} else {
		t->woken_by = st_delivery_reason(delivery);
		/* A server's only socket is idle whatever comes. Of several, it may have been a client's. */
		t->ending = t->polled_alone && t->polled != ST_REASON_POLL ? ST_END_NO_SIGN : ST_END_OTHER;
	}
}

static void note_task(struct st_task *t)
{
	struct deed deed = my_deed();
	const struct sock *peer = deed.reason == ST_REASON_UNIX ? st_sock_unix_peer(st_sock_of(deed.file)) : NULL;
	bool family = is_family_of(t->task);

	t->woken_by = is_ending_child_of(t->task) ? ST_REASON_CHILD : deed.reason;
	if (peer) {
		note_socket(t, peer, deed.reads);
		/* Neither end of a socketpair is a server's. */
		if (family && !deed.reads && t->ending == ST_END_OTHER && !st_sock_serves(st_sock_of(deed.file)))
			t->ending = ST_END_FAMILY;
		return;
	}
	if (deed.file && !st_reason_net(deed.reason) && st_file_is_pathless(deed.file))
		t->ready = deed.file;
	if (family && !deed.reads)
		t->ending = ST_END_FAMILY;
	else if ((deed.file && deed.reason != ST_REASON_TTY) || has_signal(t->task))
		t->ending = ST_END_OTHER;
}

static void note_poll_end(struct st_task *t, const struct st_delivery *delivery)
{
	t->woken_by = ST_REASON_POLL;
	t->ending = ST_END_NO_SIGN;
	t->ready = NULL;
	if (t->waker == ST_WAKER_LOOPBACK || t->waker == ST_WAKER_NETWORK)
		note_packet(t, delivery);
	else if (t->waker == ST_WAKER_TASK)
		note_task(t);
}

/*
 * A task that is still on its CPU may be just about to. But on PREEMPT_RT it may as well be spinning
 * for the lock of the socket whose packet has just ended its read.
 */
static bool may_be_polling(const struct st_task *t, u8 reason)
{
	return reason == ST_REASON_POLL || reason == ST_REASON_SIGNAL ||
	       (reason == ST_REASON_ONCPU && st_task_state(t->task) & TASK_INTERRUPTIBLE);
}

static struct st_thread *my_thread_in(const struct st_watch *watch)
{
	struct st_task *me = st_current();
	struct st_thread *thread;

	if (me)
		st_task_for_each_thread(thread, me)
			if (thread->watch == watch && !st_thread_ended(thread))
				return thread;
	return NULL;
}

static void tell_stream(const struct st_task *t, const struct st_thread *thread)
{
	struct st_thread *mine;

	if (t->waker == ST_WAKER_INTERRUPT || t->waker == ST_WAKER_NETWORK) {
		thread->stream->waker_tid = 0;
		return;
	}
	mine = my_thread_in(thread->watch);
	/* The kernel's number differs during an exec, and is gone when a process's last thread tells the parent. */
	thread->stream->waker_tid = mine ? mine->tid : task_pid_nr_ns(current, thread->watch->ns);
	if (mine && unlikely(mine->events & ST_EVENTS_STACKS) && t->waker == ST_WAKER_TASK)
		st_stack_of_waker(t, thread, mine);
}

static noinline void note_waker(struct st_task *t, u8 reason)
{
	const struct st_delivery *delivery = st_delivery();
	struct st_thread *thread;

	t->waker = identify(delivery);
	if (may_be_polling(t, reason))
		note_poll_end(t, delivery);
	else if (t->idleness == ST_IDLE_PIPE)
		t->ending = t->waker == ST_WAKER_TASK && is_family_of(t->task) ? ST_END_FAMILY : ST_END_OTHER;
	if (unlikely(t->on_futexes) && t->waker == ST_WAKER_TASK)
		t->futex = futex_of_my_call(t->task);

	st_task_for_each_thread(thread, t)
		if (thread->events & ST_EVENTS_STATE)
			tell_stream(t, thread);
}

void st_on_waking(void *unused, struct task_struct *task)
{
	struct st_task *t = st_task_find(task);
	struct st_thread *thread;
	u8 reason;

	if (!t)
		return;
	thread = st_dereference(t->threads);
	reason = READ_ONCE(t->reason);
	if (may_be_polling(t, reason) || t->idleness == ST_IDLE_PIPE || unlikely(t->on_futexes) ||
	    (thread && (thread->events || rcu_access_pointer(thread->next))))
		note_waker(t, reason);
}
