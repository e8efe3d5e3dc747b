// SPDX-License-Identifier: GPL-2.0
/* The list of threads, and the flags that shape it. */
#include <string.h>

#include "base/fail.h"
#include "names.h"
#include "report.h"

enum { SORT_LIFETIME, SORT_COMMAND, SORT_TID, SORT_BUCKET };

static const char *const sort_keys[] = {
	[SORT_LIFETIME] = "lifetime",
	[SORT_COMMAND] = "command",
	[SORT_TID] = "tid",
	[SORT_BUCKET + ST_BUCKET_ONCPU] = "cpu",
	[SORT_BUCKET + ST_BUCKET_ULOCK] = "ulock",
	[SORT_BUCKET + ST_BUCKET_UWAIT] = "uwait",
	[SORT_BUCKET + ST_BUCKET_KLOCK] = "klock",
	[SORT_BUCKET + ST_BUCKET_KWAIT] = "kwait",
	[SORT_BUCKET + ST_BUCKET_NET] = "net",
	[SORT_BUCKET + ST_BUCKET_DISK] = "disk",
	[SORT_BUCKET + ST_BUCKET_FAULTS] = "faults",
};

const struct flag time_flags[] = {
	{ 'v', "verbose", NULL, "list each thread" },
	{ 'm', "milliseconds", NULL, "show times in milliseconds" },
	{ 's', "sort", "KEY",
	  "sort the threads by lifetime (the default), command, tid, cpu, disk, faults, net, klock, kwait, ulock or uwait" },
	{}
};

void time_take_flag(struct time_view *view, const struct options *options, int id)
{
	view->verbose |= id == 'v';
	view->milliseconds |= id == 'm';
	if (id == 's')
		view->sort = option_choice(options, sort_keys, ARRAY_SIZE(sort_keys));
}

const char *time_bucket_label(enum st_bucket bucket)
{
	static const char *const labels[ST_BUCKETS] = {
		[ST_BUCKET_ONCPU] = "on-cpu",
		[ST_BUCKET_ULOCK] = "userspace locking",
		[ST_BUCKET_UWAIT] = "userspace wait",
		[ST_BUCKET_KLOCK] = "kernel locking",
		[ST_BUCKET_KWAIT] = "kernel wait",
		[ST_BUCKET_NET] = "network i/o",
		[ST_BUCKET_DISK] = "disk i/o",
		[ST_BUCKET_FAULTS] = "page faults",
	};

	return labels[bucket];
}

static int by_key(const void *left, const void *right, void *data)
{
	const struct st_thread *a = *(const struct st_thread *const *)left;
	const struct st_thread *b = *(const struct st_thread *const *)right;
	unsigned int key = *(const unsigned int *)data;
	int order = 0;

	if (key == SORT_LIFETIME)
		order = ST_COMPARE(b->lifetime_ns, a->lifetime_ns);
	else if (key == SORT_COMMAND)
		order = strcmp(a->comm, b->comm);
	else if (key >= SORT_BUCKET)
		order = ST_COMPARE(b->bucket_ns[key - SORT_BUCKET], a->bucket_ns[key - SORT_BUCKET]);
	return order ?: ST_COMPARE(a->tid, b->tid) ?: ST_COMPARE(a, b);
}

const struct st_thread **time_sort_tasks(const struct time_view *view)
{
	size_t count = view->profile->threads.count;
	const struct st_thread **tasks = must(calloc(count + 1, sizeof(void *)));
	unsigned int key = view->sort;

	for (size_t i = 0; i < count; i++)
		tasks[i] = &view->profile->threads.items[i];
	qsort_r(tasks, count, sizeof(void *), by_key, &key);
	return tasks;
}

struct st_thread time_total(const struct st_profile *profile)
{
	struct st_thread total = {};

	st_array_for_each(thread, &profile->threads) {
		total.lifetime_ns += thread->lifetime_ns;
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			total.bucket_ns[bucket] += thread->bucket_ns[bucket];
		for (int reason = 0; reason < ST_REASONS; reason++)
			total.reason_ns[reason] += thread->reason_ns[reason];
	}
	return total;
}

struct table *time_table(const struct time_view *view, const char *key, const char *heading,
			 const struct column *columns, size_t count)
{
	struct table *table;

	output_heading(view->out, "%s", heading);
	table = table_begin(view->out, key, columns, count);
	table_indent(table, 2);
	if (view->milliseconds)
		table_milliseconds(table);
	return table;
}

void time_print_reasons(struct json *json, const char *key, const uint64_t *reason_ns)
{
	json_begin_object(json, key);
	for (int reason = 0; reason < ST_REASONS; reason++)
		if (reason_ns[reason])
			json_uint(json, st_reason_key(reason), reason_ns[reason]);
	json_end(json);
}

static void print_task(struct table *table, const struct st_thread *task, bool reasons)
{
	cell_uint(table, task->process->id);
	cell_uint(table, task->tid);
	cell_uint(table, task->pid);
	cell_uint(table, task->ppid);
	cell_text(table, task->comm);
	cell_uint(table, task->lifetime_ns);
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		if (task->bucket_ns[bucket] > task->lifetime_ns / 2)
			cell_colour(table, COLOUR_BUCKET + bucket);
		cell_uint(table, task->bucket_ns[bucket]);
	}
	if (reasons) {
		time_print_reasons(cell_json(table), NULL, task->reason_ns);
		cell_done(table);
	}
}

#define BUCKET_COLUMN(id, name) { name "_ns", #id, COLUMN_TIME, COLUMN_SPARSE | COLUMN_OPTIONAL },

void time_print_tasks(const struct time_view *view)
{
	static const struct column columns[] = {
		{ "process", NULL, COLUMN_ID },
		{ "tid", "TID", COLUMN_ID },
		{ "pid", "PID", COLUMN_ID },
		{ "ppid", NULL, COLUMN_ID },
		{ "comm", "COMMAND", COLUMN_TEXT },
		{ "lifetime_ns", "LIFETIME", COLUMN_TIME },
		ST_BUCKET_LIST(BUCKET_COLUMN)
		{ "reasons", NULL, COLUMN_TEXT },
	};
	const struct st_thread **tasks = time_sort_tasks(view);
	size_t limit = options_limit(view->options, SIZE_MAX);
	bool reasons = view->out->format == FORMAT_JSON;
	struct table *table = time_table(view, "tasks", "Threads", columns,
					 ARRAY_SIZE(columns) - !reasons);

	for (size_t i = 0; tasks[i] && i < limit; i++)
		print_task(table, tasks[i], reasons);
	table_end(table);
	output_rest(view->out, view->profile->threads.count, limit);
	free(tasks);
}
