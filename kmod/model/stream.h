/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_STREAM_H
#define ST_MODEL_STREAM_H

#include "uapi/systrace.h"

struct st_row;

/* A thread's records that may have to wait, in the order in which they are written. */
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
	u16 data_room;			/* the most that its DATA records can take */
	u16 facts;			/* enum st_call_facts */
	u8 flags;			/* enum st_call_flags */
	u8 arg_count;
	bool paged;			/* "pages" is not all zero */
	bool execed;			/* "entry" holds the path of an exec that succeeded */
	u8 entry_cut;			/* a bit for each capture */
	s16 entry_length[ST_CAPTURES];	/* -1 if it could not be read */
	struct st_call_pages pages;
	u8 entry[ST_ENTRY_BYTES];
	struct st_call_waits waits;	/* the scheduler's; stale if the call has not been off the CPU */
};

static inline void st_call_waits_add(struct st_call_waits *waits, bool first, u8 reason, u64 ns)
{
	unsigned int i;

	if (first)
		memset(waits->ns, 0, sizeof(waits->ns));
	for (i = 0; i < ST_WAITED_REASONS; i++) {
		if (!waits->ns[i] || waits->reasons[i] == reason) {
			waits->reasons[i] = reason;
			waits->ns[i] += ns;
			return;
		}
	}
}

/* A wait that has ended, and is to have a stack. */
struct st_wanted_stack {
	u64 since;
	u64 until;			/* 0 if there is none */
	unsigned long place;		/* stands for the task's user registers */
	u8 flags;			/* enum st_wait_stack_flags */
};

/* What a thread keeps for its stream. Only its task touches it, but where noted. */
struct st_stream {
	u32 jobs;			/* a bit for each enum st_job to be done */
	bool lossless;
	u32 sequence;			/* these four are the scheduler's */
	u32 waker_tid;
	u32 neighbour;			/* who has had the CPU longest during this wait for one */
	u64 neighbour_ns;
	u64 told_pending;		/* the reader's: the call that it last reported */
	u64 told_blocked;		/* likewise, the wait whose stack it last took */
	u64 told_stall;			/* and the last that it reported as a stall */
	struct st_wanted_stack wanted;	/* the scheduler's, until the task is back on a CPU */
	struct {			/* the last time that it gave its stack as a waker */
		u64 at, mark;
	} woke;
	struct st_call_event call;

	unsigned long code_pages;	/* the process's, when a mapping call began */
	unsigned long maps_start;
	unsigned long maps_end;
	bool maps_cleared;		/* there is nothing in that range to unmap */
	u8 begin_flags;
	u8 exit_flags;
	u32 creator_tid;
	u32 old_tid;
	u32 exit_status;
	u64 exec_at;
	u64 exit_at;
	struct st_rec_signal signal;
};

#endif /* ST_MODEL_STREAM_H */
