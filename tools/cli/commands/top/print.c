// SPDX-License-Identifier: GPL-2.0
/* Plain snapshots, and the page about one process. */
#include <string.h>
#include <sys/param.h>

#include "base/fail.h"
#include "base/units.h"
#include "calls.h"
#include "names.h"
#include "top.h"

#define BAR_WIDTH	10
#define PAGE_ROWS	20

/* Three cells. */
static void print_state(const struct top *top, struct table *table, const struct st_thread *thread)
{
	bool alive = thread->tid && thread->reason != ST_REASON_ENDED;

	if (alive)
		cell_format(table, "%s%s", top_state_is_older(thread) ? ">" : "",
			    human_time(top_state_ns(top, thread)).text);
	else
		cell_null(table);
	cell_text(table, top_state(thread));
	cell_text(table, top_object(thread));
}

#define STATE_COLUMNS							\
	{ NULL, "FOR", COLUMN_TEXT, COLUMN_RIGHT },			\
	{ "state", "NOW", COLUMN_TEXT },				\
	{ "on", "ON", COLUMN_TEXT, COLUMN_CUT | COLUMN_OPTIONAL }
#define BUCKET_COLUMN(id, name) { name "_ns", NULL, COLUMN_TIME },

static void print_row(const struct top *top, struct table *table, const struct top_row *row)
{
	char bar[BAR_WIDTH + 1];

	top_bar(row, bar, BAR_WIDTH);
	cell_uint(table, row->process->pid);
	if (top->by_thread)
		cell_uint(table, row->id);
	else
		cell_null(table);
	cell_text(table, row->comm);
	cell_uint(table, row->threads);
	cell_share(table, row->bucket_ns[ST_BUCKET_ONCPU], top->interval_ns);
	cell_text(table, bar);
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		cell_uint(table, row->bucket_ns[bucket]);
	cell_uint(table, row->read_bytes);
	cell_uint(table, row->write_bytes);
	cell_uint(table, top_rate(top, row->read_bytes));
	cell_uint(table, top_rate(top, row->write_bytes));
	cell_uint(table, top_state_ns(top, row->thread));
	print_state(top, table, row->thread);
}

void top_print(const struct top *top, struct output *out, size_t limit)
{
	static const struct column columns[] = {
		{ "pid", "PID", COLUMN_ID },
		{ "tid", "TID", COLUMN_ID, COLUMN_OPTIONAL },
		{ "comm", "COMMAND", COLUMN_TEXT },
		{ "threads", NULL, COLUMN_COUNT },
		{ NULL, "CPU", COLUMN_SHARE },
		{ NULL, "TIME", COLUMN_TEXT },
		ST_BUCKET_LIST(BUCKET_COLUMN)
		{ "read_bytes", NULL, COLUMN_SIZE },
		{ "write_bytes", NULL, COLUMN_SIZE },
		{ NULL, "READ/s", COLUMN_SIZE, COLUMN_SPARSE | COLUMN_OPTIONAL },
		{ NULL, "WRITE/s", COLUMN_SIZE, COLUMN_SPARSE | COLUMN_OPTIONAL },
		{ "state_ns", NULL, COLUMN_TIME },
		STATE_COLUMNS,
	};
	struct json *json = out->format == FORMAT_JSON ? output_json(out) : NULL;
	struct table *table;

	if (json) {
		json_begin_object(json, NULL);
		json_uint(json, "time_ns", top->now->wall_ns);
		json_uint(json, "interval_ns", top->interval_ns);
	} else if (!top->before) {
		fputs("TIME:", out->file);
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			fprintf(out->file, "  %c %s", top_letters[bucket], st_bucket_name(bucket));
		fputc('\n', out->file);
		out->spaced = true;
	}
	output_heading(out, "At %s, over the last %s: %s thread%s", human_time(top->now->wall_ns).text,
		       human_time(top->interval_ns).text, human_count(top->total.threads).text,
		       top->total.threads == 1 ? "" : "s");
	table = table_begin(out, "rows", columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < MIN(limit, top->rows.count); i++)
		print_row(top, table, &top->rows.items[i]);
	table_end(table);
	if (json)
		json_end(json);
	else
		output_rest(out, top->rows.count, limit);
}

static struct table *section(struct output *out, const char *title, const struct column *columns,
			     size_t count)
{
	struct table *table = table_begin(out, NULL, columns, count);

	output_heading(out, "%s", title);
	table_indent(table, 2);
	return table;
}

static void print_threads(const struct top *top, struct output *out,
			  const struct st_process *process)
{
	static const struct column columns[] = {
		{ NULL, "TID", COLUMN_ID },
		{ NULL, "COMMAND", COLUMN_TEXT },
		{ NULL, "ON CPU", COLUMN_TIME, COLUMN_SPARSE },
		STATE_COLUMNS,
	};
	struct table *table = section(out, "Threads", columns, ARRAY_SIZE(columns));

	st_array_for_each(thread, &top->now->threads) {
		if (thread->process != process)
			continue;
		cell_uint(table, thread->tid);
		cell_text(table, thread->comm);
		cell_uint(table, thread->bucket_ns[ST_BUCKET_ONCPU]);
		print_state(top, table, thread);
	}
	table_end(table);
}

static void end_section(struct output *out, struct table *table, size_t count)
{
	table_end(table);
	if (!count)
		fputs("  none yet\n", out->file);
	if (count > PAGE_ROWS)
		fprintf(out->file, "  and %s more\n", human_count(count - PAGE_ROWS).text);
}

static int by_file_time(const void *left, const void *right)
{
	const struct st_file *a = left, *b = right;

	return ST_COMPARE(MAX(b->io.io_ns, b->io.wait_ns), MAX(a->io.io_ns, a->io.wait_ns)) ?:
	       strcmp(a->name, b->name);
}

static void print_files(const struct top *top, struct output *out, const struct st_process *process)
{
	static const struct column columns[] = {
		{ NULL, "READ", COLUMN_SIZE, COLUMN_SPARSE },
		{ NULL, "WRITTEN", COLUMN_SIZE, COLUMN_SPARSE },
		{ NULL, "SYNCS", COLUMN_COUNT, COLUMN_SPARSE | COLUMN_OPTIONAL },
		{ NULL, "ERRORS", COLUMN_COUNT, COLUMN_SPARSE | COLUMN_OPTIONAL },
		{ NULL, "WAITED", COLUMN_TIME, COLUMN_SPARSE },
		{ NULL, "NAME", COLUMN_TEXT, COLUMN_CUT },
	};
	struct table *table = section(out, "Files", columns, ARRAY_SIZE(columns));

	ST_ARRAY(struct st_file) files = {};

	st_array_for_each(file, &top->now->files)
		if (file->process == process && file->type != ST_TYPE_STACK)
			*must(st_array_push(&files)) = *file;
	st_array_sort(&files, by_file_time);
	for (size_t i = 0; i < MIN(files.count, PAGE_ROWS); i++) {
		const struct st_file *file = &files.items[i];

		cell_uint(table, file->io.read_bytes);
		cell_uint(table, file->io.write_bytes);
		cell_uint(table, file->io.syncs);
		cell_uint(table, file->io.errors);
		cell_uint(table, file->io.wait_ns);
		cell_text(table, file->name);
	}
	end_section(out, table, files.count);
	st_array_free(&files);
}

struct call {
	const char *name;
	uint64_t calls, errors, total_ns, max_ns;
};

static int by_call_time(const void *left, const void *right)
{
	const struct call *a = left, *b = right;

	return ST_COMPARE(b->total_ns, a->total_ns) ?: strcmp(a->name, b->name);
}

static void add_call(struct st_dict *by_name, const struct st_call_total *total, uint16_t machine)
{
	char buffer[ST_CALL_NAME_MAX];
	const char *name = st_call_name(st_call_abi(machine, total->compat), total->nr, total->op,
					buffer);
	struct call *call = must(st_dict_value(by_name, name, strlen(name), sizeof(*call)));

	call->calls += total->calls;
	call->errors += total->errors;
	call->total_ns += total->total_ns;
	call->max_ns = MAX(call->max_ns, total->max_ns);
}

static void print_calls(const struct top *top, struct output *out, const struct st_process *process)
{
	static const struct column columns[] = {
		{ NULL, "CALLS", COLUMN_COUNT },
		{ NULL, "ERRORS", COLUMN_COUNT, COLUMN_SPARSE },
		{ NULL, "TOTAL", COLUMN_TIME },
		{ NULL, "LONGEST", COLUMN_TIME },
		{ NULL, "NAME", COLUMN_TEXT },
	};
	struct table *table = section(out, "Calls", columns, ARRAY_SIZE(columns));

	ST_ARRAY(struct call) calls = {};
	struct st_dict by_name = {};

	st_array_for_each(total, &top->now->calls)
		if (total->process == process)
			add_call(&by_name, total, top->now->machine);
	st_dict_for_each(entry, &by_name) {
		struct call *call = must(st_array_push(&calls));

		*call = *(const struct call *)entry->value;
		call->name = entry->key;
	}
	st_array_sort(&calls, by_call_time);
	for (size_t i = 0; i < MIN(calls.count, PAGE_ROWS); i++) {
		cell_uint(table, calls.items[i].calls);
		cell_uint(table, calls.items[i].errors);
		cell_uint(table, calls.items[i].total_ns);
		cell_uint(table, calls.items[i].max_ns);
		cell_text(table, calls.items[i].name);
	}
	end_section(out, table, calls.count);
	st_array_free(&calls);
	st_dict_free(&by_name);
}

void top_print_process(const struct top *top, struct output *out, const struct st_process *process)
{
	output_heading(out, "%s (pid %u), in the %s watched", safe(process->comm), process->pid,
		       human_time(top->now->wall_ns).text);
	print_threads(top, out, process);
	print_files(top, out, process);
	print_calls(top, out, process);
}
