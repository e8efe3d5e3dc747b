// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "top.h"

/* Ids are reused, so a thread is known by its beginning too. */
struct identity {
	uint64_t process, begin, tid;
};

static struct identity identify(const struct systrace_thread *thread)
{
	return (struct identity){ thread->process->key, thread->begin, thread->tid };
}

uint64_t top_rate(const struct top *top, uint64_t amount)
{
	return top->interval_ns ? (__uint128_t)amount * NS_PER_S / top->interval_ns : 0;
}

static int urgency(const struct systrace_thread *thread)
{
	return thread->reason == ST_REASON_ENDED ? 0 : bucket_info[st_reason_bucket(thread->reason)].urgency;
}

static void add_row(struct top_row *sum, const struct top_row *row)
{
	if (!sum->thread || urgency(row->thread) > urgency(sum->thread))
		sum->thread = row->thread;
	sum->threads += row->threads;
	sum->lifetime_ns += row->lifetime_ns;
	sum->idle_ns += row->idle_ns;
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		sum->bucket_ns[bucket] += row->bucket_ns[bucket];
}

static struct top_row thread_row(const struct systrace_thread *now, const struct systrace_thread *before)
{
	struct top_row row = {
		.process = now->process, .thread = now, .comm = now->comm, .id = now->tid,
		.threads = now->tid && now->reason != ST_REASON_ENDED,
		.idle_ns = excess(now->reason_ns[ST_REASON_IDLE], before->reason_ns[ST_REASON_IDLE]),
	};

	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		row.bucket_ns[bucket] = excess(now->bucket_ns[bucket], before->bucket_ns[bucket]);
		row.lifetime_ns += row.bucket_ns[bucket];
	}
	return row;
}

/* The earlier time of the threads that were since folded into the overflow row, which is not new. */
static struct systrace_thread folded_before(const struct st_dict *earlier)
{
	struct systrace_thread sum = {};

	st_dict_for_each(entry, earlier) {
		const struct systrace_thread *gone = entry->value;

		for (int bucket = 0; gone && bucket < ST_BUCKETS; bucket++)
			sum.bucket_ns[bucket] += gone->bucket_ns[bucket];
	}
	return sum;
}

static struct systrace_thread claim(struct st_dict *earlier, const struct systrace_thread *thread)
{
	struct identity key = identify(thread);
	struct st_dict_entry *entry = must(st_dict_add(earlier, &key, sizeof(key)));
	const struct systrace_thread *before = entry->value;

	entry->value = NULL;
	return before ? *before : (struct systrace_thread){};
}

static uint64_t place_of(const struct top *top, const struct systrace_process *process, uint32_t tid)
{
	return (uint64_t)process->id << 32 | (top->by_thread ? tid : 0);
}

static void add_threads(struct top *top, struct st_map *places)
{
	struct st_dict earlier = {};

	for (size_t i = 0; top->before && i < top->before->threads.count; i++) {
		struct identity key = identify(&top->before->threads.items[i]);

		must(st_dict_add(&earlier, &key, sizeof(key)))->value = &top->before->threads.items[i];
	}
	st_array_for_each(thread, &top->now->threads) {
		struct systrace_thread before = thread->process->id ? claim(&earlier, thread) :
								folded_before(&earlier);
		struct top_row row = thread_row(thread, &before);
		const struct systrace_process *process = thread->process;
		void **place;

		if (!row.threads && !row.lifetime_ns)
			continue;
		place = must(st_map_slot(places, place_of(top, process, thread->tid)));
		if (!*place) {
			*must(st_array_push(&top->rows)) = (struct top_row){
				.process = process, .id = top->by_thread ? thread->tid : process->pid,
				.comm = top->by_thread ? thread->comm : process->comm,
			};
			*place = (void *)top->rows.count;
		}
		add_row(&top->rows.items[(size_t)*place - 1], &row);
		add_row(&top->total, &row);
	}
	st_dict_free(&earlier);
}

static void add_io(struct top *top, const struct st_map *places)
{
	st_array_for_each(use, &top->now->uses) {
		const struct st_file_use *was = top->before ? st_totals_find_use(top->before, use->id) : NULL;
		size_t place = (size_t)st_map_get(places, place_of(top, use->file->process, use->tid));
		uint64_t read = excess(use->io.read_bytes, was ? was->io.read_bytes : 0);
		uint64_t written = excess(use->io.write_bytes, was ? was->io.write_bytes : 0);

		/* The overflow row grows by old bytes as files are folded into it, so it has no rate. */
		if (!place || !use->file->process->id)
			continue;
		top->rows.items[place - 1].read_bytes += read;
		top->rows.items[place - 1].write_bytes += written;
		top->total.read_bytes += read;
		top->total.write_bytes += written;
	}
}

struct order {
	const struct column *column;
	const struct top *top;
};

/* Among equal amounts, kernel threads come last. */
static int by_order(const void *left, const void *right, void *data)
{
	const struct top_row *a = left, *b = right;
	const struct order *order = data;

	return column_compare(order->column, a, b, order->top) ?:
	       (column_is_amount(order->column) ? ST_COMPARE(a->process->flags & ST_PROCESS_KERNEL,
							     b->process->flags & ST_PROCESS_KERNEL) : 0) ?:
	       ST_COMPARE(a->id, b->id);
}

static bool passes(const struct top *top, const struct top_row *row)
{
	uint64_t pid;

	return strcasestr(row->comm, top->filter) || strcasestr(row->process->comm, top->filter) ||
	       (parse_count(top->filter, &pid) && (pid == row->id || pid == row->process->pid));
}

void top_build(struct top *top)
{
	struct order order = { column_by_key(&top_layout, top_sort_keys[top->sort].key), top };
	struct st_map places = {};
	size_t kept = 0;

	top->rows.count = 0;
	top->total = (struct top_row){};
	if (!top->now)
		return;
	add_threads(top, &places);
	add_io(top, &places);
	st_map_free(&places);
	st_array_for_each(row, &top->rows)
		if (passes(top, row))
			top->rows.items[kept++] = *row;
	top->rows.count = kept;
	if (kept)
		qsort_r(top->rows.items, kept, sizeof(struct top_row), by_order, &order);
}

void top_advance(struct top *top, struct systrace_totals *totals)
{
	systrace_totals_free(top->before);
	top->before = top->now;
	top->now = totals;
	top->interval_ns = excess(totals->end, top->before ? top->before->end : totals->begin);
	top_build(top);
}

void top_free(struct top *top)
{
	systrace_totals_free(top->before);
	systrace_totals_free(top->now);
	st_array_free(&top->rows);
}
