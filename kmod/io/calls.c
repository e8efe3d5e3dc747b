// SPDX-License-Identifier: GPL-2.0
/*
 * A thread's table of syscalls. A row is made at the first call of its number, and
 * all that can be decided about such calls is decided then.
 *
 * Context:  the thread's syscall probes.
 */
#include "arch.h"
#include "base/pool.h"
#include "io/calls.h"
#include "stream/call.h"

#define MOST_ODD_CALLS 64

static u8 register_word(bool compat, unsigned int arg)
{
	return arg ? st_arch_arg_offset(compat, arg - 1) / sizeof(long) : 0;
}

static enum st_call_path path_of(const struct st_call *call)
{
	enum st_call_path path = call->io == ST_IO_READ ? ST_PATH_READ :
				 call->io == ST_IO_WRITE ? ST_PATH_WRITE : ST_PATH_COUNT;

	if (!path && (call->io > ST_IO_PLAIN || call->fd[0]))
		return ST_PATH_GENERAL;
	if (!call->detail)
		return path;
	return call->detail->streaming == ST_STREAM_PLAIN && !call->compat ? path | ST_PATH_STREAM :
									     ST_PATH_GENERAL;
}

static void describe(struct st_thread *thread, struct st_call *call, const struct st_nr *nr)
{
	unsigned int fds = 0, i;

	call->io = nr->io;
	if (nr->io >= ST_IO_READ)
		for (i = 0; i < 2 && nr->fd[i]; i++)
			fds |= BIT(nr->fd[i] - 1);
	if (call->detail) {
		call->io = call->io ?: ST_IO_PLAIN;
		fds = st_call_plan(thread, call, nr, fds);
	}
	for (i = 0; i < 2; i++, fds &= fds - 1)
		call->fd[i] = register_word(call->compat, ffs(fds));
	call->path = path_of(call);
}

struct st_call *st_call_create(struct st_thread *thread, u32 nr, bool compat, unsigned int op)
{
	struct st_call **bucket = &thread->calls[nr % ST_CALL_BUCKETS];
	bool detailed = thread->watch->collect & ST_COLLECT_DETAIL;
	struct st_call *call = NULL;

	BUILD_BUG_ON(sizeof(*call) > 64 || sizeof(*call->detail) > 64);
	if (nr < ST_RULE_NR_MAX || thread->odd_calls < MOST_ODD_CALLS)
		call = st_alloc(sizeof(*call), ST_CTX_PROBE);
	if (call && detailed)
		call->detail = st_alloc(sizeof(*call->detail), ST_CTX_PROBE);
	if (!call || (detailed && !call->detail)) {
		st_free(call, sizeof(*call), ST_CTX_PROBE);
		st_watch_lose_memory(thread->watch);
		thread->unseen_exit = true;
		return NULL;
	}
	thread->odd_calls += nr >= ST_RULE_NR_MAX;
	call->key = st_call_key(nr, compat, op);
	call->compat = compat;
	call->op = op;
	call->min_ns = U64_MAX;
	describe(thread, call, st_nr_of(nr, compat));
	call->next = *bucket;
	/* Readers walk the list without a lock. */
	smp_store_release(bucket, call);
	return call;
}

u64 st_call_count_detail(struct st_thread *thread, struct st_call_detail *detail, long ret, u64 ns)
{
	u64 off_cpu = min(thread->call_off_cpu, ns);
	u32 bin = st_tally_bin(ns);

	if (!st_tally_holds(detail->last_bins, bin))
		detail->last_bins = st_tally_block(&detail->counts, bin, ST_CTX_PROBE);
	if (detail->last_bins)
		detail->last_bins->counts[bin % ST_TALLY_KEYS]++;
	if (!detail->last_bins ||
	    (IS_ERR_VALUE(ret) && !st_tally_add(&detail->counts, -ret, 1, ST_CTX_PROBE)))
		st_watch_lose_memory(thread->watch);
	st_arch_add_square(detail->squares, ns);
	detail->off_cpu_ns += off_cpu;
	thread->call_off_cpu = 0;
	return off_cpu;
}

void st_calls_free(struct st_thread *thread)
{
	struct st_call *call, *next;
	unsigned int i;

	for (i = 0; i < ST_CALL_BUCKETS; i++) {
		for (call = thread->calls[i]; call; call = next) {
			next = call->next;
			if (call->detail)
				st_tally_free(call->detail->counts);
			st_free(call->detail, sizeof(*call->detail), ST_CTX_SLEEP);
			st_free(call, sizeof(*call), ST_CTX_SLEEP);
		}
	}
}
