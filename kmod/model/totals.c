// SPDX-License-Identifier: GPL-2.0
/* Adding up threads, calls and rows, for the overflow rows and for readers. */
#include "model/call.h"
#include "model/row.h"
#include "model/thread.h"

/* For the structs that are nothing but 64-bit counters. */
static inline void add_counters(void *sum, const void *more, size_t size, int sign)
{
	const s64 *from = more;
	s64 *to = sum;
	size_t i;

#pragma GCC unroll 11
	for (i = 0; i < size / sizeof(*to); i++)
		to[i] += sign * READ_ONCE(from[i]);
}

void st_io_add(struct st_io *sum, const struct st_io *io)
{
	add_counters(sum, io, sizeof(*io), 1);
}

void st_usage_add(struct st_usage *sum, const struct st_usage *usage, int sign)
{
	add_counters(sum, usage, sizeof(*usage), sign);
}

void st_buckets_add(s64 *bucket_ns, const u64 *reason_ns, int sign)
{
	unsigned int i;

	for (i = 0; i < ST_REASONS; i++)
		bucket_ns[st_reasons[i].bucket] += sign * (s64)reason_ns[i];
}

static void add_call(struct st_totals *totals, const struct st_call *call)
{
	if (!call->calls)
		return;
	totals->call_min = totals->calls ? min(totals->call_min, call->min_ns) : call->min_ns;
	totals->call_max = max(totals->call_max, call->max_ns);
	totals->calls += call->calls;
	totals->errors += call->errors;
	totals->call_ns += call->total_ns;
	if (call->detail)
		totals->call_off_cpu += call->detail->off_cpu_ns;
}

void st_totals_add_thread(struct st_totals *totals, const struct st_thread *thread, u64 now)
{
	struct st_thread_view view;
	const struct st_call *call;
	unsigned int i;

	if (st_thread_armed(thread))
		return;
	st_thread_view(thread, now, &view);
	totals->threads++;
	totals->lifetime += view.lifetime;
	add_counters(totals->reason_ns, view.reason_ns, sizeof(view.reason_ns), 1);
	add_counters(totals->idle_ns, view.idle_ns, sizeof(view.idle_ns), 1);
	st_usage_add(&totals->usage, &view.usage, 1);
	st_thread_for_each_call(call, i, thread)
		add_call(totals, call);
}

void st_totals_add_row(struct st_totals *totals, const struct st_row *row)
{
	struct st_file_pages pages = st_row_pages(row);

	totals->rows++;
	st_io_add(&totals->io, &row->io);
	add_counters(&totals->pages, &pages, sizeof(pages), 1);
}
