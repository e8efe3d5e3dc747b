/* SPDX-License-Identifier: GPL-2.0 */
/* Sums over threads and files that no longer have rows of their own. */
#ifndef ST_MODEL_TOTALS_H
#define ST_MODEL_TOTALS_H

#include "uapi/systrace.h"

struct st_row;
struct st_thread;

struct st_totals {
	u64 threads;
	u64 lifetime;
	u64 reason_ns[ST_REASONS];
	u64 idle_ns[ST_REASONS];
	struct st_usage usage;

	u64 calls;
	u64 errors;
	u64 call_ns;
	u64 call_min;
	u64 call_max;
	u64 call_off_cpu;

	u64 rows;
	struct st_io io;
	struct st_file_pages pages;
};

void st_io_add(struct st_io *sum, const struct st_io *io);
void st_usage_add(struct st_usage *sum, const struct st_usage *usage, int sign);
void st_buckets_add(s64 *bucket_ns, const u64 *reason_ns, int sign);

/* A thread's time and calls, but not its rows. */
void st_totals_add_thread(struct st_totals *totals, const struct st_thread *thread, u64 now);
void st_totals_add_row(struct st_totals *totals, const struct st_row *row);

#endif /* ST_MODEL_TOTALS_H */
