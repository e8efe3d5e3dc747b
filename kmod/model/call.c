// SPDX-License-Identifier: GPL-2.0
/* A thread's totals by syscall. probe/plan.c makes the entries. */
#include "base/arch.h"
#include "base/pool.h"
#include "model/call.h"

atomic_t st_pages_written_back __cacheline_aligned_in_smp;
atomic_t st_pages_kswapd_freed __cacheline_aligned_in_smp;

u64 st_call_add_unusual(struct st_thread *thread, struct st_call_detail *detail, long ret, u64 ns)
{
	u32 bin = st_tally_bin(ns);

	if (!st_tally_holds(detail->last_bins, bin))
		detail->last_bins = st_tally_block(&detail->counts, bin, ST_CTX_PROBE);
	if (!detail->last_bins ||
	    (IS_ERR_VALUE(ret) && !st_tally_add(&detail->counts, -ret, 1, ST_CTX_PROBE)))
		st_watch_lose_memory(thread->watch);
	if (!detail->last_bins)
		return min(xchg(&thread->call_off_cpu, 0), ns);
	return st_call_add_duration(thread, detail, bin, ns);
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
