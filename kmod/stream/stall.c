// SPDX-License-Identifier: GPL-2.0
/*
 * Records for long waits. Only the kernel can tell whether one that goes on is a wait for
 * work. Which of them matter, and which belong together, is for the reader to say.
 */
#include "peek/socket.h"
#include "stream/stall.h"

/* Neither end has an address, so neither is known to be the one that asks. */
static bool is_socket_pair(const struct st_row *row)
{
	const struct st_name *name = row && row->family == AF_UNIX ? st_row_name(row) : NULL;

	return name && name->sum == ST_SUM_OF_NO_PATH;
}

static bool write_stall(const struct st_writer *writer, struct st_rec_stall record, const struct st_row *row)
{
	const struct st_thread *thread = writer->thread;

	if (READ_ONCE(thread->process)->flags & ST_PROCESS_KERNEL)
		return true;
	record.h.type = ST_REC_STALL;
	record.h.flags |= record.since == thread->begin && st_reason_blocked(record.reason) ? ST_STALL_EARLIER : 0;
	record.h.flags |= is_socket_pair(row) ? ST_STALL_PAIR : 0;
	record.object = row ? row->key.id : 0;
	record.file = row ? row->id : 0;
	record.pid = thread->group->pid;
	memcpy(record.comm, thread->comm, sizeof(record.comm));
	return st_write(writer, &record.h, sizeof(record), NULL, 0);
}

void st_stall_ended(struct st_thread *thread, struct st_change change, const struct st_row *row, u64 ns)
{
	const struct st_writer writer = { thread, { current, ST_CTX_LOCKED }, ST_FULL_DROP };
	const struct st_rec_stall record = {
		.h.flags = change.idle ? ST_STALL_IDLE : 0,
		.since = thread->mark - ns, .until = thread->mark, .reason = change.ended,
	};

	if (!change.idle || READ_ONCE(thread->stream->told_stall) == record.since)
		write_stall(&writer, record, row);
}

void st_stall_while_held(struct st_thread *thread, u64 now)
{
	const struct st_writer writer = { thread, { NULL, ST_CTX_SLEEP }, ST_FULL_FAIL };
	struct st_rec_stall record = { .h.flags = ST_STALL_PENDING, .until = now };
	const struct st_row *row = NULL;
	const struct st_task *t;
	bool held;

	rcu_read_lock();
	t = READ_ONCE(thread->task);
	/* Pairs with the scheduler's probes, which move the mark first. */
	record.reason = t ? smp_load_acquire(&t->reason) : ST_REASON_ONCPU;
	record.since = READ_ONCE(thread->mark);
	held = record.reason != ST_REASON_ONCPU && now - min(now, record.since) >= thread->watch->stall_ns &&
	       record.since != thread->stream->told_stall;
	if (held && st_reason_blocked(record.reason)) {
		held = !st_reasons[record.reason].idle_slot || !st_task_idle(t);
		row = READ_ONCE(thread->waiting) ? READ_ONCE(thread->uses[ST_USE_WAIT]) : NULL;
	}
	rcu_read_unlock();
	/* Those signs are of this wait only if it still lasts after them. */
	smp_rmb();
	if (held && READ_ONCE(thread->mark) == record.since && write_stall(&writer, record, row))
		WRITE_ONCE(thread->stream->told_stall, record.since);
}
