// SPDX-License-Identifier: GPL-2.0
/*
 * The user stacks of waits. A stack does not change while its thread is blocked, so it is taken
 * when the wait's length is known. The switch back to the task comes before its memory is mapped,
 * and mainline can give task work only to the current task. So that switch raises an interrupt,
 * which arrives once the task runs, and copies the stack straight into the ring.
 *
 * Context:  interrupts off, but for st_stack_while_blocked(). Nothing waits for room.
 */
#include <linux/irq_work.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "base/arch.h"
#include "base/clock.h"
#include "stream/stack.h"
#include "stream/wait_stack.h"

/* The wake-ups of one release come closer together than this. */
#define BROADCAST_NS (200 * NSEC_PER_USEC)

static DEFINE_PER_CPU(struct irq_work, interrupts);

static u64 waited(const struct st_thread *thread, u8 reason, bool idle)
{
	u8 slot = st_reasons[reason].idle_slot;
	u64 idle_ns = slot ? thread->idle_ns[slot - 1] : 0;

	return idle && slot ? idle_ns : thread->reason_ns[reason] - idle_ns;
}

/* For a wait of "ns" that comes after "before" of its kind. */
static bool is_due(const struct st_watch *watch, u64 before, u64 ns, u8 *flags)
{
	bool crosses = (before ^ (before + ns)) >= watch->wait_period_ns;

	*flags = crosses ? 0 : ST_WAIT_FIRST;
	return crosses || !before;
}

static bool has_stack(const struct task_struct *task)
{
	return READ_ONCE(task->mm) && !(task->flags & (PF_KTHREAD | ST_PF_WORKER | PF_EXITING));
}

static unsigned long place_of(struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);

	return instruction_pointer(regs) + rol64(user_stack_pointer(regs), 32);
}

/* Writes the current task's stack, unless the record is to do without. */
static bool write_own(const struct st_thread *mine, struct st_rec_wait_stack wait)
{
	size_t size = sizeof(wait), most = mine->watch->wait_stack_size;
	struct st_rec_wait_stack *record;
	struct st_slot slot;

	if (READ_ONCE(mine->watch->sealed))
		return false;
	record = st_ring_reserve(mine->watch, &slot, size + sizeof(struct st_rec_stack) + most, ST_ROOM_BULK);
	if (!record) {
		st_ring_drop(mine->watch, ST_LOSS_STACKS);
		return false;
	}
	*record = wait;
	record->h.type = ST_REC_WAIT_STACK;
	record->h.tid = mine->tid;
	record->pid = mine->group->pid;
	if (!(wait.h.flags & ST_WAIT_AGAIN))
		size += st_pack_stack(ST_USER_NOW(false), (void *)(record + 1), task_pt_regs(current), most);
	st_ring_commit(&slot, &record->h, size, st_now());
	return true;
}

void st_stack_after_wait(const struct st_task *t, struct st_thread *thread, u8 reason, bool idle, u64 now)
{
	u64 since = max(t->since, thread->begin), all = waited(thread, reason, idle), ns = min(now - since, all);
	struct st_wanted_stack *wanted = &thread->stream->wanted;
	u8 flags;

	if (now <= since || !is_due(thread->watch, all - ns, ns, &flags) || !has_stack(t->task))
		return;
	if (wanted->until)
		st_watch_lose(thread->watch, ST_LOSS_STACKS, 1);
	*wanted = (struct st_wanted_stack){ since, now, place_of(t->task), flags };
}

void st_stack_when_running(void)
{
	irq_work_queue(this_cpu_ptr(&interrupts));
}

static void on_interrupt(struct irq_work *work)
{
	struct st_task *t = st_task_find(current);
	struct st_wanted_stack *wanted;
	struct st_thread *thread;

	if (!t)
		return;
	st_task_for_each_thread(thread, t) {
		wanted = thread->events & ST_EVENTS_STACKS ? &thread->stream->wanted : NULL;
		if (!wanted || !wanted->until)
			continue;
		/* A slow interrupt may find the task back in its own code. */
		if (wanted->place == place_of(current) && has_stack(current))
			write_own(thread, (struct st_rec_wait_stack){
				.h.flags = wanted->flags, .waiter_tid = thread->tid,
				.since = wanted->since, .until = wanted->until,
			});
		else
			st_watch_lose(thread->watch, ST_LOSS_STACKS, 1);
		wanted->until = 0;
	}
}

void st_stack_of_waker(const struct st_task *t, const struct st_thread *thread, struct st_thread *mine)
{
	const struct st_row *lock = thread->waiting ? thread->uses[ST_USE_WAIT] : NULL;
	u8 reason = READ_ONCE(t->reason), bucket = reason < ST_REASONS ? st_reasons[reason].bucket : 0, flags;
	u64 since = max(t->since, thread->begin), now, mark;
	struct st_rec_wait_stack wait;
	bool again;

	if ((bucket != ST_BUCKET_ULOCK && bucket != ST_BUCKET_KLOCK) || !lock || !has_stack(current))
		return;
	now = max(st_now(), since);
	if (!is_due(thread->watch, waited(thread, reason, t->idleness != ST_IDLE_NEVER), now - since, &flags))
		return;
	mark = place_of(current) ^ lock->key.id;
	again = mark == mine->stream->woke.mark && now - mine->stream->woke.at < BROADCAST_NS;
	flags |= ST_WAIT_WAKER | (again ? ST_WAIT_AGAIN : 0);
	wait = (struct st_rec_wait_stack){ .h.flags = flags, .waiter_tid = thread->tid, .since = since, .until = now };
	if (write_own(mine, wait)) {
		mine->stream->woke.mark = mark;
		mine->stream->woke.at = st_now();
	}
}

/* When the wait that it is in began, or 0. */
static u64 blocked_since(const struct st_thread *thread)
{
	const struct st_task *t;
	u64 since = 0;
	u8 reason;

	rcu_read_lock();
	t = READ_ONCE(thread->task);
	/* Pairs with the scheduler's probes, which write "since" first. */
	reason = t ? smp_load_acquire(&t->reason) : ST_REASON_ENDED;
	if (reason != ST_REASON_ENDED && st_reason_blocked(reason))
		since = max(READ_ONCE(t->since), thread->begin);
	rcu_read_unlock();
	return since;
}

static void write_from_outside(const struct st_writer *writer, u64 since, u64 now)
{
	struct st_thread *thread = writer->thread;
	struct st_rec_wait_stack record = {
		{ .type = ST_REC_WAIT_STACK, .flags = ST_WAIT_PENDING }, thread->group->pid, thread->tid, since, now
	};
	size_t size = thread->watch->wait_stack_size;
	struct st_rec_stack *stack = kvmalloc(sizeof(*stack) + size, GFP_KERNEL | __GFP_NOWARN);
	struct pt_regs regs;

	if (stack && st_peek_regs(writer->user.task, &regs)) {
		size = st_pack_stack(&writer->user, stack, &regs, size);
		if (stack->length && blocked_since(thread) == since &&
		    st_write(writer, &record.h, sizeof(record), stack, size))
			thread->stream->told_blocked = since;
	}
	kvfree(stack);
}

void st_stack_while_blocked(struct st_thread *thread, u64 now)
{
	struct st_writer writer = { thread, { NULL, ST_CTX_SLEEP }, ST_FULL_FAIL };
	u64 since = blocked_since(thread);

	if (!since || since + thread->watch->wait_period_ns > now || thread->stream->told_blocked == since ||
	    st_ring_wants_reader(raw_cpu_ptr(thread->watch->rings)))
		return;
	writer.user.task = st_thread_get_task(thread);
	if (!writer.user.task)
		return;
	if (has_stack(writer.user.task))
		write_from_outside(&writer, since, now);
	put_task_struct(writer.user.task);
}

int st_wait_stacks_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(interrupts, cpu) = IRQ_WORK_INIT_HARD(on_interrupt);
	return 0;
}

void st_wait_stacks_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(&interrupts, cpu));
}
