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
#include <uapi/linux/futex.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "base/arch.h"
#include "peek/nr.h"
#include "probe/packet.h"
#include "probe/probes.h"
#include "probe/wait.h"
#include "stream/stream.h"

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

	if (current->flags & (ST_PF_WORKER | PF_EXITING))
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

static enum st_reason poll_outcome(const struct st_task *t, const struct st_delivery *delivery)
{
	if (t->waker == ST_WAKER_LOOPBACK || t->waker == ST_WAKER_NETWORK)
		return st_delivery_reason(delivery);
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

/*
 * The number that the current task's own records have. The kernel's differs during an exec,
 * and is gone when a process's last thread tells the parent.
 */
static u32 my_tid_in(const struct st_watch *watch)
{
	const struct st_thread *thread = st_thread_find(watch, current);

	return thread ? thread->tid : task_pid_nr_ns(current, watch->ns);
}

static noinline void note_waker(struct st_task *t)
{
	const struct st_delivery *delivery = st_delivery();
	struct st_thread *thread;

	t->waker = identify(delivery);
	if (may_be_polling(t))
		t->woken_by = poll_outcome(t, delivery);
	if (unlikely(t->on_futexes) && t->waker == ST_WAKER_TASK)
		t->futex = futex_of_my_call(t->task);

	st_task_for_each_thread(thread, t) {
		if (!(thread->events & ST_EVENTS_STATE))
			continue;
		if (t->waker == ST_WAKER_INTERRUPT || t->waker == ST_WAKER_NETWORK)
			thread->stream->waker_tid = 0;
		else
			thread->stream->waker_tid = my_tid_in(thread->watch);
	}
}

void st_on_waking(void *unused, struct task_struct *task)
{
	struct st_task *t = st_task_find(task);
	struct st_thread *thread;

	if (!t)
		return;
	thread = st_dereference(t->threads);
	if (may_be_polling(t) || unlikely(t->on_futexes) ||
	    (thread && (thread->events || rcu_access_pointer(thread->next))))
		note_waker(t);
}
