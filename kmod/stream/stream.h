/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_H
#define ST_STREAM_H

#include "base/user.h"
#include "stream/hold.h"
#include "watch/thread.h"

/* A thread's records that can be held up, in the order in which they are written. */
enum st_job {
	ST_JOB_BEGIN,
	ST_JOB_EXEC,
	ST_JOB_TEXT,
	ST_JOB_RENAME,
	ST_JOB_CALL,
	ST_JOB_MAPS,
	ST_JOB_SIGNAL,
	ST_JOB_EXIT,
	ST_JOBS
};

/* A call, from its entry until its record is written. */
struct st_call_event {
	unsigned long args[7];		/* the last is the result */
	const struct st_rule *rule;
	struct st_row *files[3];	/* as the record's FILE0, FILE1 and FILE_RET */
	u64 begin;
	u64 ns;
	u64 off_cpu;
	u64 bytes;
	u32 nr;
	u32 written_back;		/* the machine's count at its entry */
	u8 flags;			/* enum st_call_flags */
	u8 arg_count;
	bool paged;			/* "pages" is not all zero */
	bool execed;			/* "entry" holds the path of an exec that succeeded */
	u8 entry_cut;			/* a bit for each capture */
	s16 entry_length[ST_CAPTURES];	/* -1 if it could not be read */
	struct st_call_pages pages;
	u8 entry[ST_ENTRY_BYTES];
};

/* What a thread keeps for its stream. Only its task touches it, but where noted. */
struct st_stream {
	u32 jobs;			/* a bit for each enum st_job to be done */
	bool lossless;
	u32 sequence;			/* these two are the scheduler's */
	u32 waker_tid;
	u64 told_pending;		/* the reader's: the call that it last reported */
	struct st_call_event call;

	unsigned long code_pages;	/* the process's, when a mapping call began */
	unsigned long maps_start;
	unsigned long maps_end;
	bool maps_cleared;		/* there is nothing in that range to unmap */
	u8 begin_flags;
	bool exit_last;
	u32 creator_tid;
	u32 old_tid;
	u32 exit_status;
	u64 exec_at;
	u64 exit_at;
	struct st_rec_signal signal;
};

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
bool st_put(const struct st_writer *writer, struct st_record *record, size_t size,
	    const void *tail, size_t tail_size);
bool st_put_name(const struct st_writer *writer, struct st_row *row);

/* As st_ring_reserve(), but waits for room if the writer may. NULL too once the watch is sealed. */
void *st_put_begin(const struct st_writer *writer, struct st_slot *slot, size_t size,
		   enum st_room room);

/* Does a job for the current task or its newborn child: now if it can, or else in task work. */
void st_post(struct st_thread *thread, enum st_job job, enum st_ctx ctx);
void st_stream_resume(struct st_task *t, struct st_thread *thread);
void st_stream_run(struct st_task *t);
void st_stream_abandon(struct st_thread *thread);

/* Whether a record that does not fit is to wait. */
static inline bool st_stream_waits(const struct st_thread *thread)
{
	return thread->stream->lossless && st_holds_allowed(thread->watch);
}

int st_stream_create(struct st_thread *thread, struct task_struct *task, enum st_ctx ctx);

#endif /* ST_STREAM_H */
