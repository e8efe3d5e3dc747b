// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "top.h"

/* Ids are reused, so a thread is known by its beginning too. */
struct identity {
	uint64_t process, begin, tid;
};

struct times {
	uint64_t bucket_ns[ST_BUCKETS], idle_ns[ST_BUCKETS];
};

static struct identity identify(const struct systrace_thread *thread)
{
	return (struct identity){ thread->process->key, thread->begin, thread->tid };
}

uint64_t top_rate(const struct top *top, uint64_t amount)
{
	return top->interval_ns ? (__uint128_t)amount * NS_PER_S / top->interval_ns : 0;
}

static void add_row(const struct top *top, struct top_row *sum, const struct top_row *row)
{
	if (!sum->thread || top_urgency(top, row->thread) > top_urgency(top, sum->thread))
		sum->thread = row->thread;
	sum->threads += row->threads;
	sum->lifetime_ns += row->lifetime_ns;
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		sum->bucket_ns[bucket] += row->bucket_ns[bucket];
		sum->idle_ns[bucket] += row->idle_ns[bucket];
	}
}

static void add_times(struct times *sum, const struct systrace_thread *thread)
{
	for (int bucket = 0; thread && bucket < ST_BUCKETS; bucket++)
		sum->bucket_ns[bucket] += thread->bucket_ns[bucket];
	for (int reason = 0; thread && reason < ST_REASONS; reason++)
		sum->idle_ns[st_reason_bucket(reason)] += thread->idle_reason_ns[reason];
}

static struct top_row thread_row(const struct systrace_thread *thread, const struct times *before)
{
	struct top_row row = {
		.process = thread->process, .thread = thread, .comm = thread->comm, .id = thread->tid,
		.threads = thread->tid && thread->reason != ST_REASON_ENDED,
	};
	struct times now = {};

	add_times(&now, thread);
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		row.bucket_ns[bucket] = excess(now.bucket_ns[bucket], before->bucket_ns[bucket]);
		/* A wait's end can show that all of it was idle, also its part in earlier intervals. */
		row.idle_ns[bucket] = MIN(excess(now.idle_ns[bucket], before->idle_ns[bucket]), row.bucket_ns[bucket]);
		row.lifetime_ns += row.bucket_ns[bucket];
	}
	return row;
}

/* The earlier time of the threads that were since folded into the overflow row, which is not new. */
static struct times folded_before(const struct st_dict *earlier)
{
	struct times sum = {};

	st_dict_for_each(entry, earlier)
		add_times(&sum, entry->value);
	return sum;
}

static struct times claim(struct st_dict *earlier, const struct systrace_thread *thread)
{
	struct identity key = identify(thread);
	struct st_dict_entry *entry = must(st_dict_add(earlier, &key, sizeof(key)));
	struct times before = {};

	add_times(&before, entry->value);
	entry->value = NULL;
	return before;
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
		struct times before = thread->process->id ? claim(&earlier, thread) : folded_before(&earlier);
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
		add_row(top, &top->rows.items[(size_t)*place - 1], &row);
		add_row(top, &top->total, &row);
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

/* Many kernel threads wake for a moment each second, only to find nothing to do. */
static bool is_hidden(const struct top *top, const struct top_row *row)
{
	return !top->idle && !top->all_rows && !*top->filter && row->process->flags & ST_PROCESS_KERNEL &&
	       (top_is_idle(row->thread) || !row->threads) && !row->read_bytes && !row->write_bytes &&
	       row->lifetime_ns - top_idle_ns(row) <= top->interval_ns / 100;
}

static bool passes(const struct top *top, const struct top_row *row)
{
	uint64_t pid;

	return strcasestr(row->comm, top->filter) || strcasestr(row->process->comm, top->filter) ||
	       (parse_count(top->filter, &pid) && (pid == row->id || pid == row->process->pid));
}

void top_build(struct top *top)
{
	struct st_map places = {};
	size_t kept = 0;

	top->rows.count = 0;
	top->hidden = 0;
	top->total = (struct top_row){};
	if (!top->now)
		return;
	add_threads(top, &places);
	add_io(top, &places);
	st_map_free(&places);
	st_array_for_each(row, &top->rows) {
		if (is_hidden(top, row))
			top->hidden += row->threads;
		else if (passes(top, row))
			top->rows.items[kept++] = *row;
	}
	top->rows.count = kept;
	top_sort(top);
}

void top_advance(struct top *top, struct systrace_totals *totals)
{
	systrace_totals_free(top->before);
	top->before = top->now;
	top->now = totals;
	top->interval_ns = excess(totals->end, top->before ? top->before->end : st_totals_window_begin(totals));
	top_build(top);
}

void top_free(struct top *top)
{
	systrace_totals_free(top->before);
	systrace_totals_free(top->now);
	st_array_free(&top->rows);
	st_dict_free(&top->ages);
	st_dict_free(&top->symbols);
}
