// SPDX-License-Identifier: GPL-2.0
/* The table of call totals, which "trace" prints too. */
#include <string.h>

#include "base/fail.h"
#include "base/units.h"
#include "print/cells.h"
#include "syscalls.h"

/* A row is a name, and with --per-thread a thread of a process too. */
struct row_key {
	const struct st_process *process;
	const struct st_thread *thread;
	uint32_t tid;
	char name[ST_CALL_NAME_MAX];
};

struct row {
	struct row_key key;
	struct latency latency;
	uint64_t errors, off_cpu_ns;
	struct st_counts errnos;
	uint64_t weight;
	const uint64_t *thread_weight;
};

struct rows {
	struct st_dict index, threads;

	ST_ARRAY(struct row *) sorted;
	uint64_t calls, errors, total_ns;
};

enum { THREAD_COLUMNS = 4 };

static const struct column columns[] = {
	{ "process", NULL, COLUMN_ID },
	{ "pid", "PID", COLUMN_ID },
	{ "tid", "TID", COLUMN_ID },
	{ "comm", "COMMAND", COLUMN_TEXT },
	{ "name", "SYSCALL", COLUMN_TEXT },
	{ "calls", "CALLS", COLUMN_COUNT },
	{ "errors", "ERRORS", COLUMN_COUNT, COLUMN_SPARSE },
	{ "total_ns", "WALL", COLUMN_TIME },
	{ "oncpu_ns", "ON-CPU", COLUMN_TIME },
	{ "min_ns", "MIN", COLUMN_TIME },
	{ "mean_ns", "MEAN", COLUMN_TIME },
	{ "max_ns", "MAX", COLUMN_TIME },
	{ "deviation_ns", "DEVIATION", COLUMN_TIME },
	{ "p50_ns", NULL, COLUMN_TIME },
	{ "p99_ns", "P99", COLUMN_TIME },
	{ "errnos", "ERRNOS", COLUMN_TEXT, COLUMN_OPTIONAL },
};

static const struct spare_column spare_columns[] = {
	{ "PID", 140 }, { "DEVIATION", 120 }, { "MIN", 100 }, {}
};

/* A thread's row bears the name that it had last, which may be from a later exec. */
static const char *comm_of(const struct st_thread *thread, const struct st_process *process)
{
	return thread && thread->process == process ? thread->comm : process->comm;
}

static uint64_t on_cpu_ns(const struct row *row)
{
	return excess(row->latency.total_ns, row->off_cpu_ns);
}

static uint64_t weight_of(const struct row *row, enum syscalls_order order)
{
	const uint64_t weights[] = {
		[BY_TIME] = row->latency.total_ns, [BY_CPU] = on_cpu_ns(row),
		[BY_CALLS] = row->latency.count, [BY_ERRORS] = row->errors,
		[BY_MAX] = row->latency.max_ns, [BY_NAME] = 0,
	};

	return weights[order];
}

static int heaviest_first(const void *left, const void *right)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;

	return ST_COMPARE(*b->thread_weight, *a->thread_weight) ?:
	       ST_COMPARE((uintptr_t)a->key.process, (uintptr_t)b->key.process) ?:
	       ST_COMPARE(a->key.tid, b->key.tid) ?:
	       ST_COMPARE(b->weight, a->weight) ?: strcmp(a->key.name, b->key.name);
}

static void add_total(struct rows *rows, const struct st_call_total *total, enum st_call_abi abi,
		      bool per_thread)
{
	char name[ST_CALL_NAME_MAX];
	struct row_key key;
	struct row *row;

	memset(&key, 0, sizeof(key));
	if (per_thread) {
		key.process = total->process;
		key.thread = total->thread;
		key.tid = total->tid;
	}
	snprintf(key.name, sizeof(key.name), "%s", st_call_name(abi, total->nr, total->op, name));
	row = must(st_dict_value(&rows->index, &key, sizeof(key), sizeof(*row)));
	memcpy(&row->key, &key, sizeof(key));
	row->latency.precision = LATENCY_MODULE;
	latency_add_total(&row->latency, total);
	row->errors += total->errors;
	row->off_cpu_ns += total->off_cpu_ns;
	if (total->errors && st_counts_add(&row->errnos, &total->counts))
		fail_no_memory();
	rows->calls += total->calls;
	rows->errors += total->errors;
	rows->total_ns += total->total_ns;
}

static void gather(struct rows *rows, const struct st_profile *profile,
		   const struct syscalls_view *view, bool per_thread)
{
	st_array_for_each(total, &profile->calls) {
		enum st_call_abi abi = st_call_abi(profile->machine, total->compat);

		if (total->calls && st_call_set_has(&view->calls, abi, total->nr) &&
		    who_has(&view->who, total->tid, comm_of(total->thread, total->process),
			    total->process->comm))
			add_total(rows, total, abi, per_thread);
	}
	st_dict_for_each(entry, &rows->index) {
		struct row *row = entry->value;
		uint64_t *sum = must(st_dict_value(&rows->threads, &row->key,
						   offsetof(struct row_key, name), sizeof(*sum)));

		row->weight = weight_of(row, view->order);
		row->thread_weight = sum;
		if (view->order != BY_MAX)
			*sum += row->weight;
		else if (row->weight > *sum)
			*sum = row->weight;
		*must(st_array_push(&rows->sorted)) = row;
	}
	st_array_sort(&rows->sorted, heaviest_first);
}

static void free_rows(struct rows *rows)
{
	st_array_for_each(row, &rows->sorted) {
		latency_free(&(*row)->latency);
		st_array_free(&(*row)->errnos);
	}
	st_array_free(&rows->sorted);
	st_dict_free(&rows->index);
	st_dict_free(&rows->threads);
}

static void print_row(struct table *table, const struct row *row, bool detailed)
{
	const struct latency *latency = &row->latency;

	if (row->key.process) {
		cell_uint(table, row->key.process->id);
		cell_uint(table, row->key.process->pid);
		cell_uint(table, row->key.tid);
		cell_text(table, comm_of(row->key.thread, row->key.process));
	}
	cell_text(table, row->key.name);
	cell_uint(table, latency->count);
	cell_uint(table, row->errors);
	cell_uint(table, latency->total_ns);
	cell_known(table, detailed, on_cpu_ns(row));
	cell_uint(table, latency->min_ns);
	cell_uint(table, latency_mean(latency));
	cell_uint(table, latency->max_ns);
	cell_known(table, detailed, latency_deviation(latency));
	cell_percentile(table, latency, 50);
	cell_percentile(table, latency, 99);
	cell_errnos(table, &row->errnos);
}

void syscalls_print(struct output *out, const struct st_profile *profile,
		    const struct syscalls_view *view, bool per_thread, size_t limit)
{
	size_t skipped = per_thread ? 0 : THREAD_COLUMNS;
	struct rows rows = {};
	struct table *table;

	gather(&rows, profile, view, per_thread);
	if (per_thread)
		output_heading(out, "By thread");
	else
		output_heading(out, "%s calls, of which %s failed, took %s",
			       human_count(rows.calls).text, human_count(rows.errors).text,
			       human_time(rows.total_ns).text);
	table = table_begin_fitted(out, per_thread ? "threads" : "syscalls", columns + skipped,
				   ARRAY_SIZE(columns) - skipped, spare_columns);
	for (size_t i = 0; i < rows.sorted.count && i < limit; i++)
		print_row(table, rows.sorted.items[i], profile->collect & ST_COLLECT_DETAIL);
	table_end(table);
	output_rest(out, rows.sorted.count, limit);
	free_rows(&rows);
}

void syscalls_choose(struct st_call_set *calls, const char *list)
{
	const char *bad;

	if (st_call_set_add(calls, list, &bad))
		fail("-e: no syscall or class is called '%s'\n  give a list such as: -e read,%%file",
		     safe(must(strndup(bad, strcspn(bad, ",")))));
}
