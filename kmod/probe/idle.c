// SPDX-License-Identifier: GPL-2.0
/*
 * Tells a wait for work from being held up, by what the wait's beginning shows. waker.c
 * has the signs of its end, and docs/services.md each rule and where it errs.
 *
 * Context:  as for wait.c. No rule uses a syscall probe, so every watch gets the same answer.
 */
#include <uapi/linux/futex.h>
#include <linux/sched/signal.h>

#include "base/arch.h"
#include "peek/file.h"
#include "peek/user.h"
#include "probe/idle.h"

/* A lock that is made of a condition looks again this soon. Python's GIL does so after 5 ms. */
#define SHORT_DEADLINE_NS (8 * NSEC_PER_MSEC)

enum { FUTEX_ADDRESS, FUTEX_OPERATION, FUTEX_VALUE, FUTEX_DEADLINE };

/* A join expects the id of the thread whose end will clear that word. */
static bool is_join(const struct st_task *t, const unsigned long *args)
{
	struct pid_namespace *ns = task_active_pid_ns(t->task);
	struct task_struct *other;
	bool joins;

	rcu_read_lock();
	other = ns ? pid_task(find_pid_ns((u32)args[FUTEX_VALUE], ns), PIDTYPE_PID) : NULL;
	joins = other && same_thread_group(other, t->task) &&
		(unsigned long)READ_ONCE(other->clear_child_tid) == args[FUTEX_ADDRESS];
	rcu_read_unlock();
	return joins;
}

static bool ends_soon(const struct st_task *t, const unsigned long *args)
{
	struct __kernel_timespec deadline;
	u64 now;

	if (!args[FUTEX_DEADLINE] || t->task != current || st_arch_call_compat(current) ||
	    !st_user_read(ST_USER_NOW(false), &deadline, args[FUTEX_DEADLINE], sizeof(deadline)))
		return false;
	now = args[FUTEX_OPERATION] & FUTEX_CLOCK_REALTIME ? ktime_get_real_fast_ns() : ktime_get_mono_fast_ns();
	return (u64)deadline.tv_sec * NSEC_PER_SEC + deadline.tv_nsec < now + SHORT_DEADLINE_NS;
}

static enum st_idleness of_futex(const struct st_task *t, const struct st_nr *nr, const unsigned long *args)
{
	unsigned int command = args[FUTEX_OPERATION] & FUTEX_CMD_MASK;
	bool bitset = command == FUTEX_WAIT_BITSET;

	if (!(nr->flags & ST_NR_FUTEX_COMMAND) || (command != FUTEX_WAIT && !bitset))
		return ST_IDLE_NEVER;
	if (!(args[FUTEX_OPERATION] & FUTEX_PRIVATE_FLAG))
		return is_join(t, args) ? ST_IDLE_ALWAYS : ST_IDLE_NEVER;
	if (!st_futex_is_condition(bitset, args[FUTEX_VALUE]) || (bitset && ends_soon(t, args)))
		return ST_IDLE_NEVER;
	return ST_IDLE_CONDITION;
}

static enum st_idleness of_pipe(const struct st_task *t)
{
	/* It was waiting before it was watched, so nothing is known to be on its way. */
	if (t->task != current)
		return ST_IDLE_ALWAYS;
	return list_empty(&current->children) && get_nr_threads(current) == 1 ? ST_IDLE_NEVER : ST_IDLE_PIPE;
}

enum st_idleness st_idleness_of_read(struct st_task *t, enum st_medium medium, struct file *file)
{
	const struct sock *sk;

	if (medium == ST_ON_PIPE)
		return of_pipe(t);
	if (medium == ST_ON_TTY)
		return ST_IDLE_ALWAYS;
	sk = st_sock_of(file);
	if (!st_sock_serves(sk))
		return ST_IDLE_NEVER;
	st_turn_note_request(&t->request, sk);
	t->read_request = true;
	return ST_IDLE_ALWAYS;
}

static enum st_idleness of_stream(struct st_task *t, const struct st_idle_signs *signs)
{
	if (!signs->file)
		return ST_IDLE_NEVER;
	if (signs->nr->wait == ST_WAIT_READ)
		return st_idleness_of_read(t, st_file_medium(signs->file), signs->file);
	/* An accept. */
	return signs->nr->io == ST_IO_OPEN ? ST_IDLE_ALWAYS : ST_IDLE_NEVER;
}

static enum st_idleness of_poll(const struct st_idle_signs *signs)
{
	bool inet = signs->polled == ST_ON_TCP || signs->polled == ST_ON_UDP;

	if (signs->nr->io == ST_IO_URING)
		return ST_IDLE_RING;
	if ((inet || signs->polled == ST_ON_UNIX) && !st_sock_serves(st_sock_of(signs->file)))
		return ST_IDLE_NEVER;
	return ST_IDLE_LOOP;
}

enum st_idleness st_idleness_of(struct st_task *t, const struct st_idle_signs *signs)
{
	if (signs->reason == ST_REASON_CHILD || signs->reason == ST_REASON_IDLE)
		return ST_IDLE_ALWAYS;
	if (!signs->nr)
		return ST_IDLE_NEVER;
	switch (signs->reason) {
	case ST_REASON_SLEEP:
	case ST_REASON_SIGNAL:
		return ST_IDLE_TIMER;
	case ST_REASON_FUTEX:
		return of_futex(t, signs->nr, signs->args);
	case ST_REASON_POLL:
		return of_poll(signs);
	case ST_REASON_PIPE:
	case ST_REASON_TTY:
	case ST_REASON_TCP:
	case ST_REASON_UDP:
	case ST_REASON_UNIX:
		return of_stream(t, signs);
	case ST_REASON_UWAIT_OTHER:
		/* Such as an eventfd or inotify. */
		return signs->nr->wait == ST_WAIT_READ && signs->file && st_file_type(signs->file) == ST_TYPE_ANON ?
		       ST_IDLE_CONDITION : ST_IDLE_NEVER;
	default:
		return ST_IDLE_NEVER;
	}
}
