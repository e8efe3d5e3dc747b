// SPDX-License-Identifier: GPL-2.0
/* Adding up counters. They may come from a damaged file, so sums wrap. */
#include <errno.h>
#include <string.h>

#include "totals/totals.h"

/* These structs hold nothing but 64-bit counters. */
static void add_counters(void *sum, const void *more, size_t size)
{
	for (size_t i = 0; i < size / sizeof(__u64); i++)
		((__u64 *)sum)[i] += ((const __u64 *)more)[i];
}

void st_io_add(struct st_io *sum, const struct st_io *io)
{
	add_counters(sum, io, sizeof(*sum));
}

void st_file_pages_add(struct st_file_pages *sum, const struct st_file_pages *pages)
{
	add_counters(sum, pages, sizeof(*sum));
}

void st_usage_add(struct st_usage *sum, const struct st_usage *usage)
{
	add_counters(sum, usage, sizeof(*sum));
}

void st_usage_subtract(struct st_usage *sum, const struct st_usage *usage)
{
	for (size_t i = 0; i < sizeof(*sum) / sizeof(__u64); i++)
		((__u64 *)sum)[i] -= ((const __u64 *)usage)[i];
}

int st_counts_add(struct systrace_counts *sum, const struct systrace_counts *counts)
{
	size_t at = 0;

	st_array_for_each(bin, counts) {
		while (at < sum->count && sum->items[at].key < bin->key)
			at++;
		if (at == sum->count || sum->items[at].key != bin->key) {
			if (!st_array_push(sum))
				return -ENOMEM;
			memmove(&sum->items[at + 1], &sum->items[at],
				(sum->count - 1 - at) * sizeof(*bin));
			sum->items[at] = (struct st_count){ .key = bin->key };
		}
		sum->items[at].count += bin->count;
	}
	return 0;
}

int st_waits_add(struct systrace_waits *sum, const struct st_reason_waits *waits)
{
	size_t at = 0;

	while (at < sum->count && sum->items[at].reason < waits->reason)
		at++;
	if (at == sum->count || sum->items[at].reason != waits->reason) {
		if (!st_array_push(sum))
			return -ENOMEM;
		memmove(&sum->items[at + 1], &sum->items[at], (sum->count - 1 - at) * sizeof(*waits));
		sum->items[at] = (struct st_reason_waits){ .reason = waits->reason };
	}
	sum->items[at].waits += waits->waits;
	sum->items[at].wait_ns += waits->wait_ns;
	return 0;
}

void st_usage_split(const struct st_usage *usage, uint64_t *user_ns, uint64_t *sys_ns)
{
	uint64_t cpu = usage->cpu_ns > 0 ? usage->cpu_ns : 0;
	uint64_t user = usage->user_ticks_ns > 0 ? usage->user_ticks_ns : 0;
	uint64_t sys = usage->sys_ticks_ns > 0 ? usage->sys_ticks_ns : 0;

	*sys_ns = sys ? (__uint128_t)cpu * sys / (user + sys) : 0;
	*user_ns = cpu - *sys_ns;
}
