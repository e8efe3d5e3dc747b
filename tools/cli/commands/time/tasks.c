// SPDX-License-Identifier: GPL-2.0
/* The list of threads, and the flags that shape it. */
#include "report.h"

GETTER(bucket, struct systrace_thread, time_bucket_cell(row->bucket_ns, query->column->index, row->lifetime_ns))
GETTER(usage, struct systrace_thread,
	time_usage(query->context, &row->usage, row->bucket_ns[ST_BUCKET_ONCPU], query->column->index))
GETTER(reasons, struct systrace_thread, time_reasons(query->json, row))

#define BUCKET_COLUMN(id, name, ...)								\
	{ name "_ns", #id, COLUMN_TIME | COLUMN_SPARSE | COLUMN_OPTIONAL, BUCKET_HELP(name), get_bucket, \
	  .index = ST_BUCKET_##id },

static const struct column columns[] = {
	{ "process", NULL, COLUMN_ID, PROCESS_HELP, column_process_id, offsetof(struct systrace_thread, process) },
	{ "tid", "TID", COLUMN_ID, "the thread", FIELD(struct systrace_thread, tid) },
	{ "pid", "PID", COLUMN_ID, "its process", FIELD(struct systrace_thread, pid) },
	{ "ppid", NULL, COLUMN_ID, "that process's parent", FIELD(struct systrace_thread, ppid) },
	{ "comm", "COMMAND", COLUMN_TEXT, "the thread's last name", FIELD(struct systrace_thread, comm) },
	{ "lifetime_ns", "LIFETIME", COLUMN_TIME, "the sum of its buckets",
	  FIELD(struct systrace_thread, lifetime_ns) },
	ST_BUCKET_LIST(BUCKET_COLUMN)
	{ "reasons", NULL, COLUMN_TEXT, "nanoseconds by reason", get_reasons },
	{ "idle_ns", "IDLE", COLUMN_TIME | COLUMN_SPARSE | COLUMN_OPTIONAL, TIME_IDLE_HELP,
	  FIELD(struct systrace_thread, idle_ns) },
	TIME_USAGE_COLUMNS(get_usage, NULL, NULL),
	{ "cgroup", NULL, COLUMN_TEXT, "its last cgroup", FIELD(struct systrace_thread, cgroup) },
	{ "container", NULL, COLUMN_TEXT, "that cgroup's container", FIELD(struct systrace_thread, container) },
};

static bool omits(const struct query *query)
{
	return query->column->get == get_reasons && !query->json;
}

const struct layout time_tasks = { "tasks", COLUMNS(columns), omits };

static const struct sort_key sort_keys[] = {
	{ "lifetime", "lifetime_ns" }, { "command", "comm" }, { "tid", "tid" }, BUCKET_SORT_KEYS("kwait_ns")
};

void time_take_flag(struct time_view *view, const struct options *options, int id)
{
	view->verbose |= id == 'v';
	view->milliseconds |= id == 'm';
	if (id == 's')
		view->sort = column_by_key(&time_tasks, option_row(options, sort_keys)->key);
}

static int by_column(const void *left, const void *right, void *column)
{
	const struct systrace_thread *a = *(const struct systrace_thread *const *)left;
	const struct systrace_thread *b = *(const struct systrace_thread *const *)right;

	return column_compare(column, a, b, NULL) ?: ST_COMPARE(a->tid, b->tid) ?: ST_COMPARE(a, b);
}

const struct systrace_thread **time_sort_tasks(const struct time_view *view)
{
	size_t count = view->totals->threads.count;
	const struct systrace_thread **tasks = must(calloc(count + 1, sizeof(void *)));
	const struct column *column = view->sort ?: column_by_key(&time_tasks, "lifetime_ns");

	for (size_t i = 0; i < count; i++)
		tasks[i] = &view->totals->threads.items[i];
	qsort_r(tasks, count, sizeof(void *), by_column, (void *)column);
	return tasks;
}

void time_add_thread(struct systrace_thread *sum, const struct systrace_thread *thread)
{
	sum->lifetime_ns += thread->lifetime_ns;
	sum->idle_ns += thread->idle_ns;
	st_usage_add(&sum->usage, &thread->usage);
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		sum->bucket_ns[bucket] += thread->bucket_ns[bucket];
	for (int reason = 0; reason < ST_REASONS; reason++) {
		sum->reason_ns[reason] += thread->reason_ns[reason];
		sum->idle_reason_ns[reason] += thread->idle_reason_ns[reason];
	}
}

struct systrace_thread time_total(const struct systrace_totals *totals)
{
	struct systrace_thread total = {};

	st_array_for_each(thread, &totals->threads)
		time_add_thread(&total, thread);
	return total;
}

struct cell time_reasons(struct json *json, const struct systrace_thread *thread)
{
	struct pairs pairs = pairs_begin(json);

	for (int reason = 0; reason < ST_REASONS; reason++)
		if (thread->reason_ns[reason])
			pairs_add(&pairs, st_reason_key(reason), thread->reason_ns[reason]);
	return pairs_end(&pairs);
}

void time_print_tasks(const struct time_view *view)
{
	struct table table = time_table(view, &time_tasks, "Threads");
	const struct systrace_thread **tasks = time_sort_tasks(view);

	table.limit = view->options->limit;
	table_begin(&table);
	for (size_t i = 0; tasks[i]; i++)
		table_add(&table, tasks[i]);
	table_end(&table);
	free(tasks);
}
