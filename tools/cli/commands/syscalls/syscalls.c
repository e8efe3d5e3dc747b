// SPDX-License-Identifier: GPL-2.0
/* systrace syscalls: the module's totals for each call, with no event stream. */
#include <string.h>

#include "args/who.h"
#include "base/fail.h"
#include "base/units.h"
#include "print/cells.h"
#include "session/session.h"
#include "syscalls.h"

#define USUAL_ROWS 40
#define USUAL_THREAD_ROWS 200

enum { FLAG_PER_THREAD = FLAG_LONG, FLAG_SORT, FLAG_PROCNAME, FLAG_TID };

enum order { BY_TIME, BY_CPU, BY_CALLS, BY_ERRORS, BY_MAX, BY_NAME };

static const char *const order_names[] = { "time", "cpu", "calls", "errors", "max", "name" };

struct settings {
	bool per_thread;
	enum order order;
	struct st_call_set calls;
	struct who who;
};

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
	return row->latency.total_ns > row->off_cpu_ns ? row->latency.total_ns - row->off_cpu_ns : 0;
}

static uint64_t weight_of(const struct row *row, enum order order)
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
		   const struct settings *settings, bool per_thread)
{
	st_array_for_each(total, &profile->calls) {
		enum st_call_abi abi = st_call_abi(profile->machine, total->compat);

		if (total->calls && st_call_set_has(&settings->calls, abi, total->nr) &&
		    who_has(&settings->who, total->tid, comm_of(total->thread, total->process),
			    total->process->comm))
			add_total(rows, total, abi, per_thread);
	}
	st_dict_for_each(entry, &rows->index) {
		struct row *row = entry->value;
		uint64_t *sum = must(st_dict_value(&rows->threads, &row->key,
						   offsetof(struct row_key, name), sizeof(*sum)));

		row->weight = weight_of(row, settings->order);
		row->thread_weight = sum;
		if (settings->order != BY_MAX)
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

static void print(struct output *out, const struct st_profile *profile,
		  const struct settings *settings, bool per_thread, size_t limit)
{
	size_t skipped = per_thread ? 0 : THREAD_COLUMNS;
	struct rows rows = {};
	struct table *table;

	gather(&rows, profile, settings, per_thread);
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
	print_rows_left(out, rows.sorted.count, limit);
	free_rows(&rows);
}

void syscalls_print(struct output *out, const struct st_profile *profile,
		    const struct st_call_set *calls)
{
	struct settings settings = {};

	if (calls)
		settings.calls = *calls;
	print(out, profile, &settings, false, SIZE_MAX);
}

void syscalls_choose(struct st_call_set *calls, const char *list)
{
	const char *bad;

	if (st_call_set_add(calls, list, &bad))
		fail("-e: no syscall or class is called '%s'\n  give a list such as: -e read,%%file",
		     safe(must(strndup(bad, strcspn(bad, ",")))));
}

static void parse(struct options *options, struct settings *settings)
{
	int id;

	while ((id = options_next(options))) {
		switch (id) {
		case 'e':
			syscalls_choose(&settings->calls, options->value);
			break;
		case FLAG_PER_THREAD:
			settings->per_thread = true;
			break;
		case FLAG_SORT:
			settings->order = option_choice(options, order_names, ARRAY_SIZE(order_names));
			break;
		case FLAG_PROCNAME:
			who_add_names(&settings->who, options);
			break;
		default:
			who_add_tids(&settings->who, options);
		}
	}
}

static int run(int argc, char **argv)
{
	struct settings settings = {};
	struct options options;
	struct session session = {
		.options = &options,
		.config.collect = ST_COLLECT_CALLS | ST_COLLECT_DETAIL,
		.optional_collect = ST_COLLECT_DETAIL,
	};

	options_begin(&options, &syscalls_command, argc, argv);
	parse(&options, &settings);
	session_run(&session);
	if (!settings.per_thread || options.format != FORMAT_CSV)
		print(&session.out, session.profile, &settings, false,
		      options_limit(&options, USUAL_ROWS));
	if (settings.per_thread)
		print(&session.out, session.profile, &settings, true,
		      options_limit(&options, USUAL_THREAD_ROWS));
	who_free(&settings.who);
	return session_finish(&session);
}

static const struct flag flags[] = {
	{ FLAG_PER_THREAD, "per-thread", NULL, "also a row for each thread and call" },
	{ 'e', "expr", "CALLS", "only these calls: names, globs and classes such as %file" },
	{ FLAG_PROCNAME, "procname", "NAMES", WHO_PROCNAME_HELP },
	{ FLAG_TID, "tid", "TIDS", WHO_TID_HELP },
	{ FLAG_SORT, "sort", "KEY", "time (the default), cpu, calls, errors, max or name" },
	{}
};

const struct command syscalls_command = {
	.name = "syscalls",
	.summary = "Which calls, how often, how slow, which errors?",
	.description =
		"Counts each syscall and its errors by errno, and shows how long it took on\n"
		"the wall clock and on a CPU. The kernel keeps the totals, so no call is missed\n"
		"at any rate. Percentiles are estimates, within an eighth of their value.\n",
	.examples =
		"systrace syscalls make\n"
		"systrace syscalls --per-thread -p 812 -d 10\n"
		"systrace syscalls -a -d 5 --sort errors\n",
	.takes = TAKES_REPORT | TAKES_CSV | TAKES_LIMIT,
	.flags = flags,
	.run = run,
};
