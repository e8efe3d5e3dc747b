/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_CALL_H
#define ST_STREAM_CALL_H

#include "model/call.h"
#include "model/note.h"
#include "model/row.h"
#include "stream/stream.h"

/* What a call came to, for its record. */
struct st_outcome {
	u8 flags;		/* enum st_call_flags */
	u8 opened;		/* a bit for each enum st_use that now has a new descriptor */
	u64 off_cpu;
	u64 bytes;		/* with ST_CALL_BYTES */
};

/* An io_uring or AIO request that has completed. */
struct st_async {
	u32 nr;
	enum st_op op;
	int fd;
	struct st_row *row;
	struct st_request_extent extent;
	long ret;
	long not_moved;		/* the part of "ret" that was peeked at or cut off */
	u64 begin;
	u64 end;
};

void st_call_begin(struct st_thread *thread, const struct st_call *call,
		   const struct pt_regs *regs);
void st_call_note_files(struct st_thread *thread, const struct st_call *call);
void st_call_execed(struct st_thread *thread, const char *path);
void st_call_end(struct st_thread *thread, const struct st_call *call, long ret, u64 ns,
		 const struct st_outcome *outcome);
bool st_async_streams(const struct st_thread *thread, bool aio);
void st_write_async(struct st_thread *thread, const struct st_async *async);

const struct st_rule *st_rule_of(const struct st_watch *watch, u32 nr, bool compat);
bool st_rule_streams(const struct st_watch *watch, const struct st_rule *rule);
bool st_call_passes(const struct st_watch *watch, const struct st_call_event *call);
bool st_write_call(struct st_writer *writer, const struct st_call_event *call,
		   const struct pt_regs *regs, u8 type);
bool st_write_own_call(const struct st_writer *writer);

/* pending.c */
/* @flags are enum st_sync_flags. */
void st_write_pending(struct st_watch *watch, u32 flags);

#endif /* ST_STREAM_CALL_H */
