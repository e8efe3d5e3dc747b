// SPDX-License-Identifier: GPL-2.0
#include "syscalls.h"

#include <sys/param.h>

/* A thread's row bears the name that it had last, which may be from a later exec. */
static const char *comm_of(const struct systrace_thread *thread, const struct systrace_process *process)
{
	return thread && thread->process == process ? thread->comm : process->comm;
}

static struct cell if_detailed(const struct query *query, uint64_t value)
{
	return cell_known(((const struct systrace_totals *)query->context)->collect & ST_COLLECT_DETAIL, value);
}

GETTER(comm, struct syscall_row, cell_text(comm_of(row->key.thread, row->key.process)))
GETTER(name, struct syscall_row, cell_text(row->key.name))
GETTER(oncpu, struct syscall_row, if_detailed(query, excess(row->latency.total_ns, row->off_cpu_ns)))
GETTER(deviation, struct syscall_row, if_detailed(query, latency_deviation(&row->latency)))

#define CALL_COLUMNS(row)											\
	{ "name", "SYSCALL", COLUMN_TEXT, "the call", get_name },						\
	{ "calls", "CALLS", COLUMN_COUNT, "how often it was made", FIELD(row, latency.count) },			\
	{ "errors", "ERRORS", COLUMN_COUNT | COLUMN_SPARSE, "how often it failed", FIELD(row, errors) },	\
	{ "total_ns", "WALL", COLUMN_TIME, "the time in all of them", FIELD(row, latency.total_ns) },		\
	{ "oncpu_ns", "ON-CPU", COLUMN_TIME, "the part of that spent running", get_oncpu },			\
	{ "min_ns", "MIN", COLUMN_TIME, LATENCY(row, MIN), .terminal = 100 },					\
	{ "mean_ns", "MEAN", COLUMN_TIME, LATENCY(row, MEAN) },							\
	{ "max_ns", "MAX", COLUMN_TIME, LATENCY(row, MAX) },							\
	{ "deviation_ns", "DEVIATION", COLUMN_TIME, LATENCY_HELP_DEVIATION, get_deviation, .terminal = 120 },	\
	{ "p50_ns", NULL, COLUMN_TIME, LATENCY(row, P50) },							\
	{ "p99_ns", "P99", COLUMN_TIME, LATENCY(row, P99) },							\
	{ "errnos", "ERRNOS", COLUMN_TEXT | COLUMN_OPTIONAL, ERRNOS(row) }

static const struct column call_columns[] = { CALL_COLUMNS(struct syscall_row) };
static const struct column thread_columns[] = {
	PROCESS_COLUMNS(struct syscall_row, key.process, 0, 140),
	{ "tid", "TID", COLUMN_ID, "the thread", FIELD(struct syscall_row, key.tid) },
	{ "comm", "COMMAND", COLUMN_TEXT, "its name", get_comm },
	CALL_COLUMNS(struct syscall_row)
};

const struct layout syscalls_layout = { "syscalls", COLUMNS(call_columns) };
const struct layout syscalls_thread_layout = { "threads", COLUMNS(thread_columns) };

static int heaviest_first(const void *left, const void *right)
{
	const struct syscall_row *a = left, *b = right;

	return ST_COMPARE(*b->thread_weight, *a->thread_weight) ?:
	       ST_COMPARE((uintptr_t)a->key.process, (uintptr_t)b->key.process) ?:
	       ST_COMPARE(a->key.tid, b->key.tid) ?:
	       ST_COMPARE(b->weight, a->weight) ?: strcmp(a->key.name, b->key.name);
}

static void add_total(struct syscall_rows *rows, const struct systrace_call_total *total, enum st_call_abi abi,
		      bool per_thread)
{
	char name[ST_CALL_NAME_MAX];
	struct syscall_key key;
	struct syscall_row *row;

	memset(&key, 0, sizeof(key));
	if (per_thread) {
		key.process = total->process;
		key.thread = total->thread;
		key.tid = total->tid;
	}
	snprintf(key.name, sizeof(key.name), "%s", total->nr == ST_NR_OVERFLOW && !total->tid ?
		 ST_OVERFLOW_NAME : st_call_name(abi, total->nr, total->op, name));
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

static enum who_match match(const struct systrace_totals *totals, const struct syscalls_view *view,
			    const struct systrace_call_total *total)
{
	const struct systrace_process *process = total->process;
	const struct systrace_thread *thread = total->thread;

	if (!total->calls || (view->process && process != view->process) ||
	    !st_call_set_has(&view->calls, st_call_abi(totals->machine, total->compat), total->nr))
		return WHO_NEVER;
	return who_had(&view->who, &(struct who_span){
		.process = process->key, .pid = process->pid, .tid = total->tid,
		.first = thread ? thread->begin : 0,
		.last = thread ? thread->begin + thread->lifetime_ns : UINT64_MAX,
		.thread_name = comm_of(thread, process), .process_name = process->comm,
	});
}

uint64_t syscalls_renamed(const struct systrace_totals *totals, const struct syscalls_view *view)
{
	uint64_t count = 0;

	st_array_for_each(total, &totals->calls)
		count += match(totals, view, total) == WHO_AT_TIMES;
	return count;
}

struct syscall_rows syscalls_gather(const struct systrace_totals *totals, const struct syscalls_view *view)
{
	const struct column *order = column_by_key(&syscalls_layout, view->order ?: "total_ns");
	struct syscall_rows rows = {};

	st_array_for_each(total, &totals->calls) {
		if (match(totals, view, total))
			add_total(&rows, total, st_call_abi(totals->machine, total->compat), view->per_thread);
	}
	st_dict_for_each(entry, &rows.index) {
		struct syscall_row *row = entry->value;
		uint64_t *sum = must(st_dict_value(&rows.threads, &row->key, offsetof(struct syscall_key, name),
						   sizeof(*sum)));

		row->weight = column_number(order, row, totals);
		row->thread_weight = sum;
		*sum = strcmp(order->key, "max_ns") ? *sum + row->weight : MAX(*sum, row->weight);
		*must(st_array_push(&rows.sorted)) = *row;
	}
	st_array_sort(&rows.sorted, heaviest_first);
	return rows;
}

void syscalls_free(struct syscall_rows *rows)
{
	st_array_for_each(row, &rows->sorted) {
		latency_free(&row->latency);
		st_array_free(&row->errnos);
	}
	st_array_free(&rows->sorted);
	st_dict_free(&rows->index);
	st_dict_free(&rows->threads);
}

void syscalls_print(struct output *out, const struct options *options, const struct systrace_totals *totals,
		    const struct syscalls_view *view, size_t limit)
{
	struct table table = { view->per_thread ? &syscalls_thread_layout : &syscalls_layout, out, options,
			       totals, limit };
	struct syscall_rows rows = syscalls_gather(totals, view);

	if (view->per_thread)
		output_heading(out, "By thread");
	else
		output_heading(out, "%s calls, of which %s failed, took %s", human_count(rows.calls).text,
			       human_count(rows.errors).text, human_time(rows.total_ns).text);
	table_print(&table, rows.sorted.items, rows.sorted.count);
	syscalls_free(&rows);
}

void syscalls_choose(struct st_call_set *calls, const char *list)
{
	const char *bad;

	if (!strncasecmp(list, "trace=", strlen("trace=")) || !strncasecmp(list, "t=", strlen("t=")))
		list = strchr(list, '=') + 1;
	if (st_call_set_add(calls, list, &bad))
		fail("-e: no syscall or class is called '%s'\n  give a list such as: -e read,%%file",
		     safe(must(strndup(bad, strcspn(bad, ",")))));
}
