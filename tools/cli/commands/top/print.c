// SPDX-License-Identifier: GPL-2.0
/* Plain snapshots, and the page about one process. */
#include <sys/param.h>

#include "report/deadlocks.h"
#include "top.h"

#define BAR_WIDTH	10
#define NAME_WIDTH_MIN	8
#define PAGE_ROWS	20

static const struct top *top_of(const struct query *query)
{
	return query->context;
}

static struct cell get_bar(const struct query *query)
{
	char *bar = must(malloc(BAR_WIDTH + 1));

	top_bar(query->row, bar, BAR_WIDTH);
	return cell_take(bar);
}

static struct cell get_state_ns(const struct query *query)
{
	const struct systrace_thread *thread = ((const struct top_row *)query->row)->thread;
	uint64_t ns = top_state_ns(top_of(query), thread);

	if (!query->text)
		return cell_uint(ns);
	if (!thread->tid || thread->reason == ST_REASON_ENDED)
		return cell_null();
	return cell_format("%s%s", top_state_is_older(top_of(query), thread) ? ">" : "", human_time(ns).text);
}

static struct cell get_busy(const struct query *query)
{
	const struct top_row *row = query->row;
	uint64_t ns = 0;

	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		ns += bucket_info[bucket].busy ? row->bucket_ns[bucket] - row->idle_ns[bucket] : 0;
	return cell_uint(ns);
}

static struct cell get_state(const struct query *query)
{
	const struct systrace_thread *thread = ((const struct top_row *)query->row)->thread;

	return query->text ? cell_format("%s", top_state_words(thread).text) : cell_text(top_state(thread));
}

/* In data a futex keeps its address, and the symbol has a key of its own. */
static struct cell get_on(const struct query *query)
{
	const struct systrace_thread *thread = ((const struct top_row *)query->row)->thread;
	const struct systrace_file_total *file = top_object(thread);

	if (!query->text && top_symbol(top_of(query), file))
		return cell_text(file->name);
	return cell_text(top_object_name(top_of(query), thread));
}

GETTER(tid, struct top_row, cell_known(top_of(query)->by_thread, row->id))
GETTER(cpu, struct top_row, cell_share(row->bucket_ns[ST_BUCKET_ONCPU], top_of(query)->interval_ns))
GETTER(rate, uint64_t, cell_uint(top_rate(top_of(query), *row)))
GETTER(idle_ns, struct top_row, cell_uint(top_idle_ns(row)))
GETTER(idle, struct top_row, cell_bool(top_is_idle(row->thread)))
GETTER(symbol, struct top_row, cell_text(top_symbol(top_of(query), top_object(row->thread))))
GETTER(bytes, struct top_row, cell_uint(row->read_bytes + row->write_bytes))
GETTER(busy_kwait, struct top_row, cell_uint(row->bucket_ns[ST_BUCKET_KWAIT] - row->idle_ns[ST_BUCKET_KWAIT]))
GETTER(blocked, struct top_row, cell_known(row->threads && row->thread->reason != ST_REASON_ONCPU &&
					   !top_is_idle(row->thread),
					   top_state_ns(top_of(query), row->thread)))

#define OF(member) FIELD(struct top_row, member)
#define RATE (COLUMN_SIZE | COLUMN_SPARSE | COLUMN_OPTIONAL | COLUMN_NO_DATA)
#define BUCKET_COLUMN(id, name, ...) { name "_ns", NULL, COLUMN_TIME, BUCKET_HELP(name), OF(bucket_ns[ST_BUCKET_##id]) },
#define STATE_COLUMNS										\
	{ "state_ns", "FOR", COLUMN_TIME, "how long it has been in its state", get_state_ns },	\
	{ "state", "NOW", COLUMN_TEXT, "running, ended, or the reason of its wait", get_state },	\
	{ "on", "ON", COLUMN_TEXT | COLUMN_CUT | COLUMN_OPTIONAL, "what it waits on", get_on,	\
	  .width = NAME_WIDTH_MIN }

static const struct column columns[] = {
	{ "pid", "PID", COLUMN_ID, "the process", column_process_pid, offsetof(struct top_row, process) },
	{ "tid", "TID", COLUMN_ID | COLUMN_OPTIONAL, "the thread, with -t or -p", get_tid },
	{ "comm", "COMMAND", COLUMN_TEXT, "its name", OF(comm) },
	{ "threads", NULL, COLUMN_COUNT, "its living threads", OF(threads) },
	{ "cpu", "CPU", COLUMN_SHARE | COLUMN_NO_DATA, "the share of one CPU that it used", get_cpu },
	{ "bar", "TIME", COLUMN_TEXT | COLUMN_NO_DATA, "its buckets, as letters", get_bar },
	ST_BUCKET_LIST(BUCKET_COLUMN)
	{ "read_bytes", NULL, COLUMN_SIZE, "bytes read in the interval", OF(read_bytes) },
	{ "write_bytes", NULL, COLUMN_SIZE, "bytes written in the interval", OF(write_bytes) },
	{ "read_rate", "READ/s", RATE, "bytes read each second", get_rate,
	  offsetof(struct top_row, read_bytes) },
	{ "write_rate", "WRITE/s", RATE, "bytes written each second", get_rate,
	  offsetof(struct top_row, write_bytes) },
	STATE_COLUMNS,
	{ "idle_ns", NULL, COLUMN_TIME, "the part of its buckets spent waiting for work or children", get_idle_ns },
	{ "idle", NULL, COLUMN_ID, "whether its present wait is such", get_idle },
	{ "symbol", NULL, COLUMN_TEXT, "that of the futex that it waits on", get_symbol },
	{ "bytes", NULL, COLUMN_SIZE | COLUMN_NO_DATA, "bytes read and written", get_bytes },
	{ "busy_ns", NULL, COLUMN_TIME | COLUMN_NO_DATA,
	  "the time running, or held up by the kernel or a disk", get_busy },
	{ "busy_kwait_ns", NULL, COLUMN_TIME | COLUMN_NO_DATA, "kwait without kwait.idle", get_busy_kwait },
	{ "blocked_ns", NULL, COLUMN_TIME | COLUMN_NO_DATA, "state_ns, unless it is running or idle",
	  get_blocked },
};

/* Where names need the room, the rates give way; or the bar, if the order is by I/O. So does a thread's pid. */
static bool omits(const struct query *query)
{
	const struct top *top = top_of(query);
	bool by_io = !strcmp(top_sort_keys[top->sort].name, "io");
	bool spare = query->column->get == (by_io ? get_bar : get_rate) ||
		     (top->by_thread && query->column->get == column_process_pid);

	if (!query->text || !top->narrow || !spare)
		return false;
	st_array_for_each(row, &top->rows)
		if (top_object(row->thread))
			return true;
	return false;
}

const struct layout top_layout = { "rows", COLUMNS(columns), omits };

void top_print(const struct top *top, struct output *out, const struct options *options, size_t limit)
{
	struct json *json = out->format == FORMAT_JSON ? output_json(out) : NULL;
	struct table table = { &top_layout, out, options, top, limit };

	if (json) {
		json_begin_object(json, NULL);
		json_uint(json, "time_ns", st_totals_offset(top->now, top->now->end));
		json_uint(json, "interval_ns", top->interval_ns);
	} else if (!top->before && (!options->columns || columns_chosen(options, "bar"))) {
		fputs("TIME:", out->file);
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			fprintf(out->file, "  %c %s", bucket_info[bucket].letter, st_bucket_name(bucket));
		fprintf(out->file, "\n       %c idle: waiting for work or for children\n", TOP_IDLE_MARK);
		out->spaced = true;
	}
	output_heading(out, "At %s, over the last %s: %s thread%s",
		       human_time(st_totals_offset(top->now, top->now->end)).text,
		       human_time(top->interval_ns).text, human_count(top->total.threads).text,
		       top->total.threads == 1 ? "" : "s");
	table_print(&table, top->rows.items, top->rows.count);
	if (!json && top->hidden)
		fprintf(out->file, "  %sand %s idle kernel thread%s (--idle shows them)%s\n",
			output_colour(out, COLOUR_DIM), human_count(top->hidden).text, top->hidden == 1 ? "" : "s",
			output_colour(out, COLOUR_NONE));
	top_print_deadlocks(top, out);
	if (json)
		json_end(json);
}

static const char *symbol_of(const void *top, const struct systrace_file_total *file)
{
	return top_symbol(top, file);
}

void top_print_deadlocks(const struct top *top, struct output *out)
{
	deadlocks_print(out, top->now, (struct deadlock_sources){ NULL, symbol_of, top });
}

struct listed_file {
	struct st_io io;
	const struct systrace_file_total *file;
};

GETTER(oncpu_in_all, struct top_row, cell_uint(row->thread->bucket_ns[ST_BUCKET_ONCPU]))
GETTER(file, struct listed_file, cell_take(top_whole_name(top_of(query), row->file)))
GETTER(call, struct syscall_row, cell_text(row->key.name))

static const struct column thread_columns[] = {
	{ NULL, "TID", COLUMN_ID, .get = OF(id) },
	{ NULL, "COMMAND", COLUMN_TEXT, .get = OF(comm) },
	{ NULL, "ON CPU", COLUMN_TIME | COLUMN_SPARSE, .get = get_oncpu_in_all },
	STATE_COLUMNS,
};

static const struct column file_columns[] = {
	{ NULL, "READ", COLUMN_SIZE | COLUMN_SPARSE, .get = FIELD(struct listed_file, io.read_bytes) },
	{ NULL, "WRITTEN", COLUMN_SIZE | COLUMN_SPARSE, .get = FIELD(struct listed_file, io.write_bytes) },
	{ NULL, "SYNCS", COLUMN_COUNT | COLUMN_SPARSE | COLUMN_OPTIONAL,
	  .get = FIELD(struct listed_file, io.syncs) },
	{ NULL, "ERRORS", COLUMN_COUNT | COLUMN_SPARSE | COLUMN_OPTIONAL,
	  .get = FIELD(struct listed_file, io.errors) },
	{ NULL, "WAITED", COLUMN_TIME | COLUMN_SPARSE, .get = FIELD(struct listed_file, io.wait_ns) },
	{ NULL, "NAME", COLUMN_TEXT | COLUMN_CUT, .get = get_file },
};

static const struct column call_columns[] = {
	{ NULL, "CALLS", COLUMN_COUNT, .get = FIELD(struct syscall_row, latency.count) },
	{ NULL, "ERRORS", COLUMN_COUNT | COLUMN_SPARSE, .get = FIELD(struct syscall_row, errors) },
	{ NULL, "TOTAL", COLUMN_TIME, .get = FIELD(struct syscall_row, latency.total_ns) },
	{ NULL, "LONGEST", COLUMN_TIME, .get = FIELD(struct syscall_row, latency.max_ns) },
	{ NULL, "NAME", COLUMN_TEXT, .get = get_call },
};

static void print_section(struct table *table, const void *rows, size_t count, size_t size)
{
	table_print_rows(table, rows, MIN(count, PAGE_ROWS), size);
	if (!count)
		fputs("  none yet\n", table->out->file);
	if (count > PAGE_ROWS)
		fprintf(table->out->file, "  and %s more\n", human_count(count - PAGE_ROWS).text);
}

static int by_file_time(const void *left, const void *right)
{
	const struct listed_file *a = left, *b = right;

	return ST_COMPARE(MAX(b->io.io_ns, b->io.wait_ns), MAX(a->io.io_ns, a->io.wait_ns)) ?:
	       strcmp(a->file->name, b->file->name);
}

void top_print_process(const struct top *top, struct output *out, const struct systrace_process *process)
{
	static const struct layout thread_layout = { NULL, COLUMNS(thread_columns) };
	static const struct layout file_layout = { NULL, COLUMNS(file_columns) };
	static const struct layout call_layout = { NULL, COLUMNS(call_columns) };
	struct syscall_rows calls = syscalls_gather(top->now, &(struct syscalls_view){ .process = process });
	struct table threads = { &thread_layout, out, .context = top, .title = "Threads", .indent = 2 };

	ST_ARRAY(struct listed_file) files = {};

	output_heading(out, "%s (pid %u), in the %s watched", safe(process->comm), process->pid,
		       human_time(top->now->wall_ns).text);
	table_begin(&threads);
	st_array_for_each(thread, &top->now->threads)
		if (thread->process == process)
			table_add(&threads, &(struct top_row){ .thread = thread, .comm = thread->comm,
							       .id = thread->tid });
	table_end(&threads);

	st_array_for_each(file, &top->now->files)
		if (file->process == process && type_info(file->type)->listed)
			*must(st_array_push(&files)) = (struct listed_file){ file->io, file };
	st_array_sort(&files, by_file_time);
	print_section(&(struct table){ &file_layout, out, .context = top, .title = "Files", .indent = 2 },
		      files.items, files.count, sizeof(struct listed_file));
	print_section(&(struct table){ &call_layout, out, .title = "Calls", .indent = 2 },
		      calls.sorted.items, calls.sorted.count, sizeof(struct syscall_row));
	st_array_free(&files);
	syscalls_free(&calls);
}
