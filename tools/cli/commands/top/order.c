// SPDX-License-Identifier: GPL-2.0
/* Which thread stands for a process, and which rows come first. */
#include <string.h>

#include "top.h"

/* Above the urgency of any bucket. */
#define NOT_IDLE 100

/* Without the module's marks most idle waits are unknown, so only those of kernel threads are left out. */
static bool leaves_idle_out(const struct top *top, enum st_bucket bucket)
{
	return !top->idle && (top->now->marks_idle || bucket == ST_BUCKET_KWAIT);
}

static bool is_left_out(const struct top *top, const struct systrace_thread *thread)
{
	return top_is_idle(thread) && leaves_idle_out(top, st_reason_bucket(thread->reason));
}

int top_urgency(const struct top *top, const struct systrace_thread *thread)
{
	if (thread->reason == ST_REASON_ENDED)
		return 0;
	return bucket_info[st_reason_bucket(thread->reason)].urgency + (is_left_out(top, thread) ? 0 : NOT_IDLE);
}

static uint64_t ranked_ns(const struct top *top, const struct top_row *row, enum st_bucket bucket)
{
	return row->bucket_ns[bucket] - (leaves_idle_out(top, bucket) ? row->idle_ns[bucket] : 0);
}

static struct cell get_busy(const struct query *query)
{
	uint64_t ns = 0;

	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		ns += bucket_info[bucket].busy ? ranked_ns(query->context, query->row, bucket) : 0;
	return cell_uint(ns);
}

GETTER(bucket, struct top_row, cell_uint(ranked_ns(query->context, row, query->column->index)))
GETTER(blocked, struct top_row, cell_known(row->threads && row->thread->reason != ST_REASON_ONCPU &&
					   !is_left_out(query->context, row->thread),
					   top_state_ns(query->context, row->thread)))

#define BUCKET_RANK(id, name, ...) { name "_ns", NULL, COLUMN_TIME, .get = get_bucket, .index = ST_BUCKET_##id },

/* These take the place of the columns with their keys, whose values do not depend on --idle. */
static const struct column ranks[] = {
	ST_BUCKET_LIST(BUCKET_RANK)
	{ "busy_ns", NULL, COLUMN_TIME, .get = get_busy },
	{ "blocked_ns", NULL, COLUMN_TIME, .get = get_blocked },
};

const struct sort_key top_sort_keys[TOP_SORTS] = {
	{ "busy", "busy_ns" }, { "io", "bytes" }, { "blocked", "blocked_ns" }, { "pid", "tid" },
	{ "command", "comm" }, BUCKET_SORT_KEYS("kwait_ns")
};

struct order {
	const struct column *column;
	const struct top *top;
};

/* Among equal amounts, idle rows come after the others, and kernel threads last. */
static int standing(const struct top *top, const struct top_row *row)
{
	return row->process->flags & ST_PROCESS_KERNEL ? 2 : is_left_out(top, row->thread);
}

static int by_order(const void *left, const void *right, void *data)
{
	const struct top_row *a = left, *b = right;
	const struct order *order = data;

	return column_compare(order->column, a, b, order->top) ?:
	       (column_is_amount(order->column) ? standing(order->top, a) - standing(order->top, b) : 0) ?:
	       ST_COMPARE(a->id, b->id);
}

void top_sort(struct top *top)
{
	const char *key = top_sort_keys[top->sort].key;
	struct order order = { column_by_key(&top_layout, key), top };

	for (size_t i = 0; i < ARRAY_SIZE(ranks); i++)
		if (!strcmp(ranks[i].key, key))
			order.column = &ranks[i];
	if (top->rows.count)
		qsort_r(top->rows.items, top->rows.count, sizeof(struct top_row), by_order, &order);
}
