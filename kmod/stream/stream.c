// SPDX-License-Identifier: GPL-2.0
/*
 * Writing a thread's records without losing them. A probe cannot wait, so what
 * does not fit, or needs locks or user memory, becomes a job for task work. That
 * runs before the task is back in user mode, and there waits for the reader. A
 * thread thus has at most one job of each kind, and its records stay in order.
 *
 * Without task work a job is done in the probe, as far as it can be, and the rest
 * is counted as lost.
 *
 * Teardown: a task that sleeps in a job holds a reference to the watch, and marks
 *           its thread busy. Stopping the watch wakes it, and it writes no more.
 */
#include <linux/sched/signal.h>

#include "base/clock.h"
#include "base/pool.h"
#include "io/name.h"
#include "stream/call.h"
#include "stream/maps.h"
#include "stream/process.h"
#include "watch/defer.h"

#define KILLED_WAIT (2 * HZ)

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

static bool about_a_call(u8 type)
{
	return type >= ST_REC_NAME && type <= ST_REC_PAGES;
}

/* Returns false if the writer is not to wait, or has to give up. */
static bool wait_for_room(const struct st_writer *writer, const struct st_ring *ring)
{
	struct st_watch *watch = writer->thread->watch;

	if (writer->when_full != ST_FULL_WAIT)
		return false;
	/* Not counted as load, and no obstacle to suspend. */
	if (!wait_event_state(watch->writers,
			      st_watch_stopped(watch) || !st_ring_wants_reader(ring),
			      (TASK_KILLABLE | TASK_NOLOAD | TASK_FREEZABLE)))
		return true;
	/* A task that is being killed still gets a moment to tell of its last call. */
	return wait_event_idle_timeout(watch->writers, st_watch_stopped(watch) ||
				       !st_ring_wants_reader(ring), KILLED_WAIT);
}

void *st_put_begin(const struct st_writer *writer, struct st_slot *slot, size_t size,
		   enum st_room room)
{
	struct st_watch *watch = writer->thread->watch;
	bool stopped;
	void *to;

	do {
		/* Stopping waits for this, before it writes to the rings itself. */
		rcu_read_lock();
		stopped = st_watch_stopped(watch);
		to = stopped ? NULL : st_ring_reserve(watch, slot, size, room);
		/* Interrupts are now off, which holds up a grace period as well. */
		rcu_read_unlock();
	} while (!to && !stopped && wait_for_room(writer, slot->ring));
	return to;
}

bool st_put(const struct st_writer *writer, struct st_record *record, size_t size,
	    const void *tail, size_t tail_size)
{
	enum st_room room = about_a_call(record->type) || tail ? ST_ROOM_BULK : ST_ROOM_URGENT;
	struct st_watch *watch = writer->thread->watch;
	size_t whole = ALIGN(size + tail_size, 8);
	struct st_slot slot;
	u8 *to = st_put_begin(writer, &slot, whole, room);

	if (!to) {
		/* A call and what comes with it are one loss, which its writer counts. */
		if (writer->when_full != ST_FULL_FAIL && !about_a_call(record->type) &&
		    !st_watch_stopped(watch))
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

/* Tells the reader a row's name, unless it has it. */
bool st_put_name(const struct st_writer *writer, struct st_row *row)
{
	struct st_rec_name record = { .h.type = ST_REC_NAME };
	const char *text;
	size_t length;

	if (!row || READ_ONCE(row->announced) || !row->id)
		return true;
	WRITE_ONCE(row->announced, true);
	text = st_row_text(row, &length);
	record.file = row->id;
	record.fd = row->fd;
	record.type = row->type;
	record.family = row->family;
	record.length = length;
	if (st_put(writer, &record.h, sizeof(record), text, length))
		return true;
	WRITE_ONCE(row->announced, false);
	return false;
}

static void run_jobs(struct st_thread *thread, struct task_struct *task, enum st_ctx ctx)
{
	struct st_stream *stream = thread->stream;
	struct st_writer writer = {
		.thread = thread,
		.user = { .task = task, .ctx = ctx },
		.when_full = ctx == ST_CTX_SLEEP && stream->lossless ? ST_FULL_WAIT : ST_FULL_DROP,
	};
	unsigned int job;

	while (stream->jobs) {
		job = __ffs(stream->jobs);
		jobs[job].run(&writer);
		stream->jobs &= ~BIT(job);
	}
}

void st_post(struct st_thread *thread, enum st_job job, enum st_ctx ctx)
{
	struct st_task *t = READ_ONCE(thread->task);
	struct st_stream *stream = thread->stream;
	struct st_writer writer = {
		.thread = thread,
		.user.ctx = ctx,
		.when_full = stream->lossless ? ST_FULL_FAIL : ST_FULL_DROP,
	};

	if (!t)
		return;
	writer.user.task = t->task;
	if (jobs[job].quick && !stream->jobs && (jobs[job].run(&writer) || !stream->lossless))
		return;
	stream->jobs |= BIT(job);
	if (!st_defer(t, ST_DEFER_PINNED))
		run_jobs(thread, t->task, ctx);
}

static struct st_thread *claim_jobs(struct st_task *t)
{
	struct st_thread *thread;

	rcu_read_lock();
	st_task_for_each_thread(thread, t) {
		if (thread->stream && thread->stream->jobs) {
			WRITE_ONCE(thread->busy, true);
			st_watch_get(thread->watch);
			break;
		}
	}
	rcu_read_unlock();
	return thread;
}

/* In the task's task work. */
void st_stream_run(struct st_task *t)
{
	struct st_thread *thread;
	struct st_watch *watch;

	while ((thread = claim_jobs(t))) {
		watch = thread->watch;
		run_jobs(thread, current, ST_CTX_SLEEP);
		/* The last touch: the reaper may now retire the thread. */
		smp_store_release(&thread->busy, false);
		st_watch_put(watch);
	}
}
