/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_CALL_H
#define ST_MODEL_CALL_H

#include "base/arch.h"
#include "base/tally.h"
#include "model/thread.h"
#include "peek/nr.h"

/* A call's key is its number, with these. */
#define ST_KEY_COMPAT	BIT(31)
#define ST_KEY_OP_SHIFT	20

/* What a call's end takes, besides counting it. The fast path does all but the last. */
enum st_call_step {
	ST_STEP_READ	= 1 << 0,	/* add the result to the bytes of its first descriptor */
	ST_STEP_WRITE	= 1 << 1,
	ST_STEP_DETAIL	= 1 << 2,
	ST_STEP_RECORD	= 1 << 3,	/* one record, with nothing copied from the task */
	ST_STEP_GENERAL	= 1 << 4,	/* anything else */
};

#define ST_STEP_BYTES (ST_STEP_READ | ST_STEP_WRITE)
/* The fast path records at least this many arguments of a call that has one of those. */
#define ST_TRANSFER_ARGS 3

/* For ST_COLLECT_DETAIL. */
struct st_call_detail {
	u64 squares[2];
	u64 off_cpu_ns;
	struct st_tally *counts;
	struct st_tally *last_bins;	/* the block that the last duration fell in */
	const struct st_rule *rule;
	u32 nr;				/* st_call_nr() */
	u16 data_room;			/* as in struct st_call_event */
	u8 args;			/* how many to record */
	u8 files;			/* a bit for each enum st_use that its entry sets */
	bool streamed;			/* it gets a record, if it passes the filters */
	bool filtered;			/* there are such */
	bool at_entry;			/* its record needs something noted at its entry */
	bool needs_task;		/* or something that only task work can get */
};

/* One thread's totals for one syscall, in one cache line. */
struct st_call {
	struct st_call *next;
	u32 key;
	u8 io;			/* enum st_io_class */
	u8 fd[2];		/* which word of the registers, from 1; 0 if none */
	u8 steps : 5;		/* enum st_call_step */
	u8 op : 2;		/* epoll_ctl's */
	u8 compat : 1;
	u64 calls;
	u64 errors;
	u64 total_ns;
	u64 min_ns;
	u64 max_ns;
	struct st_call_detail *detail;
};

static inline u32 st_call_key(u32 nr, bool compat, unsigned int op)
{
	return (nr ^ (compat ? ST_KEY_COMPAT : 0)) + (op << ST_KEY_OP_SHIFT);
}

/* A number outside the tables can have another call's key, but is then in another bucket. */
static inline unsigned int st_call_bucket(u32 nr, bool compat, unsigned int op)
{
	return (nr + op + (compat ? ST_CALL_BUCKETS / 2 : 0)) % ST_CALL_BUCKETS;
}

static inline u32 st_call_nr(const struct st_call *call)
{
	return (call->key ^ (call->compat ? ST_KEY_COMPAT : 0)) - (call->op << ST_KEY_OP_SHIFT);
}

/* Entries are only ever added, at the head, so any context can walk them. */
#define st_thread_for_each_call(call, i, thread)				\
	for (i = 0; i < ST_CALL_BUCKETS; i++)					\
		for (call = READ_ONCE((thread)->calls[i]); call; call = call->next)

static inline struct st_call *st_call_find(struct st_thread *thread, u32 nr, bool compat,
						    unsigned int op)
{
	struct st_call *call;

	for (call = thread->calls[st_call_bucket(nr, compat, op)]; call; call = call->next)
		if (likely(call->key == st_call_key(nr, compat, op)))
			return call;
	return NULL;
}

void st_calls_free(struct st_thread *thread);

/*
 * For a call that has ended. "last_bins" must hold its duration's bin. Returns the part
 * of the duration that it was off the CPU.
 */
static inline u64 st_call_add_duration(struct st_thread *thread, struct st_call_detail *detail,
				       u32 bin, u64 ns)
{
	u64 off_cpu = thread->call_off_cpu;

	detail->last_bins->counts[bin % ST_TALLY_KEYS]++;
	st_arch_add_square(detail->squares, ns);
	if (unlikely(off_cpu)) {
		off_cpu = min(off_cpu, ns);
		detail->off_cpu_ns += off_cpu;
		thread->call_off_cpu = 0;
	}
	return off_cpu;
}

u64 st_call_add_unusual(struct st_thread *thread, struct st_call_detail *detail, long ret, u64 ns);

/* The same for any duration, and with its errno. */
static inline u64 st_call_add_detail(struct st_thread *thread, struct st_call_detail *detail, long ret, u64 ns)
{
	u32 bin = st_tally_bin(ns);

	if (!IS_ERR_VALUE(ret) && likely(st_tally_holds(detail->last_bins, bin)))
		return st_call_add_duration(thread, detail, bin, ns);
	return st_call_add_unusual(thread, detail, ret, ns);
}

/* Pages on the whole machine, while any watch collects them. Calls take differences. */
extern atomic_t st_pages_written_back;
extern atomic_t st_pages_kswapd_freed;

#endif /* ST_MODEL_CALL_H */
