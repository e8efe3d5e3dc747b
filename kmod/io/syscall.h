/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_SYSCALL_H
#define ST_SYSCALL_H

#include "base/tally.h"
#include "io/nr.h"
#include "watch/thread.h"

/* A call's key is its number, with these. */
#define ST_KEY_COMPAT	BIT(31)
#define ST_KEY_OP_SHIFT	20

/* How a call is streamed. */
enum st_call_streaming {
	ST_STREAM_NEVER,
	ST_STREAM_PLAIN,	/* always, and with nothing copied from the task */
	ST_STREAM_CHECKED,
};

/* For ST_COLLECT_DETAIL. */
struct st_call_detail {
	unsigned __int128 squares;
	u64 off_cpu_ns;
	struct st_tally *counts;
	struct st_tally *last_bins;	/* the block that the last duration fell in */
	const struct st_rule *rule;
	const struct st_nr *nr;
	u8 streaming;			/* enum st_call_streaming */
	u8 args;
	bool watch_entry;		/* there is more to note at entry than the arguments */
};

/* One thread's totals for one syscall, in one cache line. */
struct st_call {
	struct st_call *next;
	u32 key;
	u8 io;			/* enum st_io_class; never NONE if there is "detail" */
	u8 fd[2];		/* which word of the registers; 0 if none */
	u8 op : 2;		/* epoll_ctl's */
	u8 compat : 1;
	u64 calls;
	u64 errors;
	u64 total_ns;
	u64 min_ns;
	u64 max_ns;
	struct st_call_detail *detail;
};

static inline u32 st_call_nr(const struct st_call *call)
{
	return (call->key ^ (call->compat ? ST_KEY_COMPAT : 0)) - (call->op << ST_KEY_OP_SHIFT);
}

/* Rows are only ever added, at the head, so any context can walk them. */
#define st_thread_for_each_call(call, i, thread)				\
	for (i = 0; i < ST_CALL_BUCKETS; i++)					\
		for (call = READ_ONCE((thread)->calls[i]); call; call = call->next)

void st_call_abandon(struct st_thread *thread);
void st_calls_disarm(struct st_thread *thread, u64 now);
void st_calls_free(struct st_thread *thread);

#endif /* ST_SYSCALL_H */
