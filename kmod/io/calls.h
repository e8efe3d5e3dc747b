/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_CALLS_H
#define ST_CALLS_H

#include "arch.h"
#include "base/tally.h"
#include "io/nr.h"
#include "watch/thread.h"

/* A call's key is its number, with these. */
#define ST_KEY_COMPAT	BIT(31)
#define ST_KEY_OP_SHIFT	20

/* The commonest calls have short ways through the probes. */
enum st_call_path {
	ST_PATH_COUNT,
	ST_PATH_READ,
	ST_PATH_WRITE,
	ST_PATH_GENERAL,
	ST_PATH_STREAM,		/* added to one of the first three: it has a plain record too */
};

/* How a call is streamed. */
enum st_call_streaming {
	ST_STREAM_NEVER,
	ST_STREAM_PLAIN,	/* always, and with nothing copied from the task */
	ST_STREAM_CHECKED,
};

/* For ST_COLLECT_DETAIL. */
struct st_call_detail {
	u64 squares[2];
	u64 off_cpu_ns;
	struct st_tally *counts;
	struct st_tally *last_bins;	/* the block that the last duration fell in */
	const struct st_rule *rule;
	u8 streaming;			/* enum st_call_streaming */
	u8 args;
	bool watch_entry;		/* there is more to note at entry than the arguments */
	u64 small_limit;		/* numbers below this get the fixed layout; 0 if none do */
};

/* One thread's totals for one syscall, in one cache line. */
struct st_call {
	struct st_call *next;
	u32 key;
	u8 io;			/* enum st_io_class; never NONE if there is "detail" */
	u8 fd[2];		/* which word of the registers; 0 if none */
	u8 path : 3;		/* enum st_call_path */
	u8 op : 2;		/* epoll_ctl's */
	u8 compat : 1;
	u64 calls;
	u64 errors;
	u64 total_ns;
	u64 min_ns;
	u64 max_ns;
	struct st_call_detail *detail;
};

static __always_inline u32 st_call_key(u32 nr, bool compat, unsigned int op)
{
	return (nr ^ (compat ? ST_KEY_COMPAT : 0)) + (op << ST_KEY_OP_SHIFT);
}

static inline u32 st_call_nr(const struct st_call *call)
{
	return (call->key ^ (call->compat ? ST_KEY_COMPAT : 0)) - (call->op << ST_KEY_OP_SHIFT);
}

/* Rows are only ever added, at the head, so any context can walk them. */
#define st_thread_for_each_call(call, i, thread)				\
	for (i = 0; i < ST_CALL_BUCKETS; i++)					\
		for (call = READ_ONCE((thread)->calls[i]); call; call = call->next)

static __always_inline struct st_call *st_call_find(struct st_thread *thread, u32 nr, bool compat,
						    unsigned int op)
{
	struct st_call *call;

	for (call = thread->calls[nr % ST_CALL_BUCKETS]; call; call = call->next)
		if (likely(call->key == st_call_key(nr, compat, op)))
			return call;
	return NULL;
}

/* NULL without memory, which is counted. */
struct st_call *st_call_create(struct st_thread *thread, u32 nr, bool compat, unsigned int op);
void st_calls_free(struct st_thread *thread);

/* For a call that has ended. Returns the part of its time that it was off the CPU. */
u64 st_call_count_detail(struct st_thread *thread, struct st_call_detail *detail, long ret, u64 ns);

#endif /* ST_CALLS_H */
