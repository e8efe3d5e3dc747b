/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_STREAM_H
#define ST_STREAM_STREAM_H

#include "model/row.h"
#include "model/stream.h"
#include "peek/user.h"
#include "stream/hold.h"

/* What to do with a record that does not fit. */
enum st_when_full { ST_FULL_FAIL, ST_FULL_DROP };

/* Somebody who writes a thread's records: mostly its own task. */
struct st_writer {
	struct st_thread *thread;
	struct st_user user;		/* the task, and the writer's context */
	enum st_when_full when_full;
	struct st_hold *hold;		/* if it first waits for room */
};

/* Fills in the header's tid, size and time. Returns whether the record was written. */
bool st_write(const struct st_writer *writer, struct st_record *record, size_t size,
	    const void *tail, size_t tail_size);
bool st_write_new_name(const struct st_writer *writer, struct st_row *row);

/* Tells the reader a row's name, unless it has it. The row may be NULL. */
static inline bool st_write_name(const struct st_writer *writer, struct st_row *row)
{
	return !row || likely(READ_ONCE(row->announced)) || st_write_new_name(writer, row);
}

void *st_write_reserve_preemptible(const struct st_writer *writer, struct st_slot *slot, size_t size,
				   enum st_room room);

static __always_inline void *st_write_reserve_in_probe(const struct st_writer *writer, struct st_slot *slot,
						       size_t size, enum st_room room)
{
	struct st_watch *watch = writer->thread->watch;

	return READ_ONCE(watch->sealed) ? NULL : st_ring_reserve(watch, slot, size, room);
}

/* As st_ring_reserve(), but waits for room if the writer may. NULL too once the watch is sealed. */
static inline void *st_write_reserve(const struct st_writer *writer, struct st_slot *slot, size_t size,
				     enum st_room room)
{
	if (writer->user.ctx > ST_CTX_PROBE)
		return st_write_reserve_preemptible(writer, slot, size, room);
	return st_write_reserve_in_probe(writer, slot, size, room);
}

/* Does a job for the current task or its newborn child: now if it can, or else in task work. */
void st_post(struct st_thread *thread, enum st_job job, enum st_ctx ctx);
void st_stream_resume(struct st_task *t, struct st_thread *thread);
/* For the current task's thread. */
void st_run_jobs(struct st_thread *thread, enum st_ctx ctx);
void st_stream_abandon(struct st_thread *thread);

/* Whether a record that does not fit is to wait. */
static inline bool st_stream_waits(const struct st_thread *thread)
{
	return thread->stream->lossless && st_holds_allowed(thread->watch);
}

int st_stream_create(struct st_thread *thread, struct task_struct *task, enum st_ctx ctx);

#endif /* ST_STREAM_STREAM_H */
