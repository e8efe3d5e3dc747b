// SPDX-License-Identifier: GPL-2.0
/*
 * Writing a thread's records without losing them. A probe cannot wait, so what
 * does not fit, or needs locks, becomes a job for task work. That
 * runs before the task is back in user mode, and there waits for the reader. A
 * thread thus has at most one job of each kind, and its records stay in order.
 *
 * If task work cannot be had, as in a kernel thread, a job is done in the probe as
 * far as it can be, and the rest is counted as lost.
 */
#include <linux/sched/signal.h>

#include "base/clock.h"
#include "base/pool.h"
#include "model/defer.h"
#include "model/row.h"
#include "stream/call.h"
#include "stream/maps.h"
#include "stream/process.h"

static const struct job {
	bool (*run)(const struct st_writer *writer);
	bool quick;	/* one small record, which any context can write */
} jobs[ST_JOBS] = {
	[ST_JOB_BEGIN]	= { st_write_begin, true },
	[ST_JOB_EXEC]	= { st_write_exec, true },
	[ST_JOB_TEXT]	= { st_write_texts },
	[ST_JOB_RENAME]	= { st_write_rename, true },
	[ST_JOB_CALL]	= { st_write_own_call },
	[ST_JOB_MAPS]	= { st_write_maps },
	[ST_JOB_SIGNAL]	= { st_write_signal, true },
	[ST_JOB_EXIT]	= { st_write_exit, true },
};

int st_stream_create(struct st_thread *thread, struct task_struct *task, enum st_ctx ctx)
{
	const struct st_watch *watch = thread->watch;
	pid_t pid;
	u32 i;

	if (!watch->events)
		return 0;
	pid = task_tgid_nr_ns(task, watch->ns);
	for (i = 0; i < watch->muted_count; i++)
		if (watch->muted[i] == pid)
			return 0;
	thread->stream = st_alloc(sizeof(*thread->stream), ctx);
	if (!thread->stream)
		return -ENOMEM;
	/* The reader would wait for itself. */
	thread->stream->lossless = !(watch->flags & ST_WATCH_LOSSY) &&
				   task_tgid(task) != watch->opener;
	return 0;
}

/* For the records that are written with a call's. */
static bool about_a_call(u8 type)
{
	return type == ST_REC_NAME || type == ST_REC_STACK;
}

void *st_write_reserve_preemptible(const struct st_writer *writer, struct st_slot *slot, size_t size,
				   enum st_room room)
{
	struct st_watch *watch = writer->thread->watch;
	struct st_hold *hold = writer->hold;
	bool sealed;
	void *to;

	do {
		if (hold && st_hold_hurried(hold) && room == ST_ROOM_BULK)
			room = ST_ROOM_HURRIED;
		/* Stopping waits for this, before it writes to the rings itself. */
		rcu_read_lock();
		sealed = READ_ONCE(watch->sealed);
		to = sealed ? NULL : st_ring_reserve(watch, slot, size, room);
		/* Interrupts are now off, which holds up a grace period as well. */
		rcu_read_unlock();
	} while (!to && !sealed && hold && st_hold_wait(watch, hold, slot->ring));
	return to;
}

bool st_write(const struct st_writer *writer, struct st_record *record, size_t size,
	    const void *tail, size_t tail_size)
{
	enum st_room room = about_a_call(record->type) || tail ? ST_ROOM_BULK : ST_ROOM_URGENT;
	struct st_watch *watch = writer->thread->watch;
	size_t whole = ALIGN(size + tail_size, 8);
	struct st_slot slot;
	u8 *to = st_write_reserve(writer, &slot, whole, room);

	if (!to) {
		/* A call and what comes with it are one loss, which its writer counts. */
		if (writer->when_full != ST_FULL_FAIL && !about_a_call(record->type))
			st_ring_drop(watch, ST_LOSS_PROCESS_EVENTS);
		return false;
	}
	record->tid = writer->thread->tid;
	*(u64 *)(to + whole - 8) = 0;
	memcpy(to, record, size);
	if (tail_size)
		memcpy(to + size, tail, tail_size);
	st_ring_commit(&slot, (struct st_record *)to, whole, st_now());
	return true;
}

bool st_write_new_name(const struct st_writer *writer, struct st_row *row)
{
	struct st_rec_name record = { .h.type = ST_REC_NAME };
	const struct st_name *name;
	const char *text;
	size_t length;

	if (!row->id)
		return true;
	WRITE_ONCE(row->announced, true);
	name = st_row_name(row);
	text = st_name_text(row, name, &length);
	record.h.flags = row->flags & ST_FILE_SERVER;
	record.inode = row->family ? row->key.file.inode : 0;
	record.file = row->id;
	record.fd = row->key.fd;
	record.type = row->type;
	record.family = row->family;
	record.length = length;
	if (st_write(writer, &record.h, sizeof(record), text, length + (name ? name->location_size : 0)))
		return true;
	WRITE_ONCE(row->announced, false);
	return false;
}

void st_run_jobs(struct st_thread *thread, enum st_ctx ctx)
{
	struct st_stream *stream = thread->stream;
	struct st_hold hold = {};
	struct st_writer writer = {
		.thread = thread,
		.user = { .task = current, .ctx = ctx },
		.when_full = ST_FULL_DROP,
		.hold = ctx == ST_CTX_SLEEP && stream->lossless ? &hold : NULL,
	};
	unsigned int job;

	while (stream->jobs) {
		job = __ffs(stream->jobs);
		jobs[job].run(&writer);
		stream->jobs &= ~BIT(job);
	}
	st_hold_end(thread->watch, &hold);
}

void st_post(struct st_thread *thread, enum st_job job, enum st_ctx ctx)
{
	struct st_task *t = READ_ONCE(thread->task);
	struct st_stream *stream = thread->stream;
	bool waits = st_stream_waits(thread);
	struct st_writer writer = {
		.thread = thread,
		.user.ctx = ctx,
		.when_full = waits ? ST_FULL_FAIL : ST_FULL_DROP,
	};

	if (!t)
		return;
	writer.user.task = t->task;
	if (jobs[job].quick && !stream->jobs && (jobs[job].run(&writer) || !waits))
		return;
	stream->jobs |= BIT(job);
	/* A newborn that cannot be given task work keeps its job for st_stream_resume(). */
	if (!st_defer(t, ST_DEFER_RECORDS) && t->task == current)
		st_run_jobs(thread, ctx);
}

/* In a probe of a task that has jobs: sees to it that task work is queued for them. */
void st_stream_resume(struct st_task *t, struct st_thread *thread)
{
	if (!t->in_tracer && thread->stream->jobs == BIT(ST_JOB_BEGIN))
		st_defer(t, ST_DEFER_RECORDS);
}

/* The watch has stopped, and the thread is unlinked. */
void st_stream_abandon(struct st_thread *thread)
{
	if (thread->stream && READ_ONCE(thread->stream->jobs) & BIT(ST_JOB_BEGIN) &&
	    !READ_ONCE(thread->busy))
		st_watch_lose(thread->watch, ST_LOSS_PROCESS_EVENTS, 1);
}
