// SPDX-License-Identifier: GPL-2.0
#include "usage.h"

#include "report/columns.h"
#include "report/idle.h"

#define USUAL_ROWS ((size_t)10)

struct context {
	const struct systrace_totals *totals;
	bool ranks_idle;
	uint64_t heaviest;
};

static const struct context *context_of(const struct query *query)
{
	return query->context;
}

/* Text and the order leave out waits for work. */
static uint64_t counted_ns(const struct context *context, const struct io_row *row, bool blocked)
{
	if (blocked)
		return excess(row->io.wait_ns, context->ranks_idle ? 0 : row->idle_ns);
	return excess(row->io.io_ns, context->ranks_idle ? 0 : row->idle_io_ns);
}

GETTER(time, struct io_row, cell_uint(query->text ? counted_ns(query->context, row, false) : row->io.io_ns))
GETTER(blocked, struct io_row, cell_uint(query->text ? counted_ns(query->context, row, true) : row->io.wait_ns))
GETTER(bar, struct io_row, cell_share(row->weight, context_of(query)->heaviest))
GETTER(type, struct io_row, cell_text(st_type_name(row->type)))
GETTER(name, struct io_row, cell_text(query->text ? row->label : row->name))
GETTER(bytes, struct io_row, cell_uint(row->io.read_bytes + row->io.write_bytes))
GETTER(medium_bytes, struct io_row,
	cell_uint(row->read_bytes[query->column->index] + row->write_bytes[query->column->index]))
GETTER(dirtied, struct io_row,
	cell_known(context_of(query)->totals->collect & ST_COLLECT_PAGES, row->pages.dirtied))
GETTER(still_dirty, struct io_row,
	cell_uint(excess(row->pages.dirtied, row->pages.written + row->pages.discarded)))

/* What was written counts once, whether it is in the cache, on the device or both. */
static uint64_t page_bytes(const struct io_row *row, uint64_t page_size)
{
	return row->pages_allocated * page_size + row->pages.device_read_bytes + row->pages.device_write_bytes +
	       excess(row->pages.dirtied * page_size, row->pages.device_write_bytes);
}

GETTER(page_bytes, struct io_row, cell_uint(page_bytes(row, context_of(query)->totals->page_size)))

#define OF(member)	FIELD(struct io_row, member)
#define BYTES		(COLUMN_SIZE | COLUMN_SPARSE)
#define TIME		(COLUMN_TIME | COLUMN_SPARSE)
#define PAGES		(COLUMN_COUNT | COLUMN_SPARSE)
#define RARE		(COLUMN_COUNT | COLUMN_SPARSE | COLUMN_OPTIONAL)

#define BAR_COLUMN { "bar", "", COLUMN_BAR | COLUMN_NO_DATA, "the row beside the first", get_bar, .width = 10 }
#define NAME_COLUMNS									\
	{ "type", NULL, COLUMN_TEXT, "disk, net, pipe and so on", get_type },		\
	{ "name", "NAME", COLUMN_TEXT | COLUMN_CUT, "the file or peer", get_name },	\
	{ "host_name", NULL, COLUMN_TEXT, "its path in systrace's own mount namespace", OF(host_name) }

#define WHO_COLUMNS							\
	PROCESS_COLUMNS(struct io_row, process, COLUMN_OPTIONAL, 0),	\
	{ "comm", "COMMAND", COLUMN_TEXT | COLUMN_OPTIONAL, "its name", OF(comm) }

#define COUNTER_COLUMNS											\
	{ "read_bytes", "READ", BYTES, "bytes read", OF(io.read_bytes) },				\
	{ "write_bytes", "WRITTEN", BYTES, "bytes written", OF(io.write_bytes) },			\
	{ "bytes", NULL, BYTES | COLUMN_NO_DATA, "the sum of those two", get_bytes },			\
	{ "opens", "OPENS", RARE, "opens that succeeded", OF(io.opens), .terminal = 120 },		\
	{ "closes", "CLOSES", RARE, "closes that succeeded", OF(io.closes), .terminal = 160 },		\
	{ "reads", "READS", RARE, "reads that succeeded", OF(io.reads), .terminal = 140 },		\
	{ "writes", "WRITES", RARE, "writes that succeeded", OF(io.writes), .terminal = 140 },		\
	{ "syncs", "SYNCS", RARE, "syncs that succeeded", OF(io.syncs) },				\
	{ "errors", NULL, COLUMN_COUNT, "requests that failed", OF(io.errors) },			\
	{ "io_ns", "TIME", TIME, "the time in I/O calls, running or blocked", get_time },			\
	{ "wait_ns", "BLOCKED", TIME, "the time blocked, in polls too", get_blocked, .terminal = 100 },	\
	{ "pages_dirtied", NULL, COLUMN_COUNT, "pages made dirty", get_dirtied },			\
	{ "errnos", "ERRORS", COLUMN_TEXT | COLUMN_OPTIONAL, ERRNOS(struct io_row), .terminal = 100 }

#define IDLE_COLUMN { "idle_ns", "IDLE", TIME | COLUMN_OPTIONAL, "the part of wait_ns spent waiting for work", \
		      OF(idle_ns), .terminal = 120 }

#define MEDIUM_COLUMNS(id, name, what, least)									\
	{ name "_read_bytes", NULL, COLUMN_SIZE, "bytes read from " what, OF(read_bytes[MEDIUM_##id]) },	\
	{ name "_write_bytes", NULL, COLUMN_SIZE, "bytes written to " what, OF(write_bytes[MEDIUM_##id]) },	\
	{ name "_bytes", #id, BYTES | COLUMN_OPTIONAL | COLUMN_NO_DATA, "the sum of those two", \
	  get_medium_bytes, .index = MEDIUM_##id, .terminal = (least) }

#define PAGE_COLUMNS(read, written_)										\
	{ "pages_dirtied", "DIRTIED", PAGES, "pages made dirty", OF(pages.dirtied) },				\
	{ "pages_still_dirty", "STILL DIRTY", PAGES, "of those, dirty at the end", get_still_dirty },		\
	{ "pages_written_back", "WRITTEN BACK", PAGES, "of those, written back", OF(pages.written), \
	  .terminal = 120 }, \
	{ "pages_discarded", "DISCARDED", RARE, "of those, truncated or deleted", OF(pages.discarded), \
	  .terminal = 140 }, \
	{ "read_bytes", "READ", BYTES, "bytes that calls read", OF(read) },					\
	{ "device_read_bytes", "FROM DEVICE", BYTES, "bytes read from block devices",				\
	  OF(pages.device_read_bytes), .terminal = 100 },							\
	{ "write_bytes", "WRITTEN", BYTES, "bytes that calls wrote", OF(written_) },				\
	{ "device_write_bytes", "TO DEVICE", BYTES, "bytes written to block devices", \
	  OF(pages.device_write_bytes) }

static const struct column type_columns[] = {
	BAR_COLUMN, { "type", "TYPE", COLUMN_TEXT, .get = get_type }, COUNTER_COLUMNS, IDLE_COLUMN
};

static const struct column process_columns[] = {
	BAR_COLUMN, WHO_COLUMNS, COUNTER_COLUMNS,
	MEDIUM_COLUMNS(DISK, "disk", "disk files", 0),
	MEDIUM_COLUMNS(NET, "net", "the network", 0),
	MEDIUM_COLUMNS(OTHER, "other", "anything else", 120),
	IDLE_COLUMN,
};

static const struct column process_page_columns[] = {
	BAR_COLUMN, WHO_COLUMNS,
	{ "pages_allocated", "ALLOCATED", PAGES, "pages that it allocated", OF(pages_allocated) },
	{ "pages_freed", "FREED", PAGES, "pages that it freed", OF(pages_freed) },
	PAGE_COLUMNS(read_bytes[MEDIUM_DISK], write_bytes[MEDIUM_DISK]),
};

static const struct column file_columns[] = {
	BAR_COLUMN, WHO_COLUMNS, COUNTER_COLUMNS, NAME_COLUMNS,
	{ "idle_ns", NULL, COLUMN_TIME, "the part of wait_ns spent waiting for work", OF(idle_ns) },
};

static const struct column file_page_columns[] = {
	BAR_COLUMN, WHO_COLUMNS, PAGE_COLUMNS(io.read_bytes, io.write_bytes), NAME_COLUMNS
};

static bool did_io(const struct io_row *row)
{
	const struct st_io *io = &row->io;

	return io->opens || io->closes || io->reads || io->writes || io->syncs || io->errors ||
	       io->wait_ns || row->pages.dirtied;
}

static bool did_io_without_peer(const struct io_row *row)
{
	return !row->connection && did_io(row);
}

static bool used_pages(const struct io_row *row)
{
	return row->pages.dirtied || row->pages.device_read_bytes || row->pages.device_write_bytes ||
	       row->read_bytes[MEDIUM_DISK] || row->write_bytes[MEDIUM_DISK] ||
	       row->pages_allocated || row->pages_freed;
}

/* One table of a view, with its usual order and length. */
struct sheet {
	struct layout layout;
	const char *title;
	bool (*has)(const struct io_row *row);
	const struct column *order;
	size_t rows;
};

static const struct column by_bytes = { .get = get_bytes }, by_pages = { .get = get_page_bytes };
static const struct sheet types = { { "types", COLUMNS(type_columns) }, "Totals", did_io, &by_bytes };
static const struct sheet processes = {
	{ "processes", COLUMNS(process_columns) }, "Processes", did_io, &by_bytes, USUAL_ROWS
}, files = {
	{ "files", COLUMNS(file_columns) }, "Files and peers", did_io, &by_bytes, 2 * USUAL_ROWS
}, other_files = {
	{ "files", COLUMNS(file_columns) }, "Files", did_io_without_peer, &by_bytes, 2 * USUAL_ROWS
}, process_pages = {
	{ "process_pages", COLUMNS(process_page_columns) }, "Pages by process", used_pages, &by_pages,
	USUAL_ROWS
}, file_pages = {
	{ "file_pages", COLUMNS(file_page_columns) }, "Pages by file", used_pages, &by_pages, 2 * USUAL_ROWS
};

const struct layout *io_sums_layout(bool pages, const struct io_arrangement *arrangement)
{
	if (arrangement->processes_only)
		return pages ? &process_pages.layout : &processes.layout;
	return pages ? &file_pages.layout : &files.layout;
}

static int heaviest_first(const void *left, const void *right)
{
	const struct io_row *a = *(struct io_row *const *)left, *b = *(struct io_row *const *)right;

	return ST_COMPARE(b->weight, a->weight) ?: ST_COMPARE(b->io.io_ns, a->io.io_ns) ?:
	       ST_COMPARE(a->serial, b->serial);
}

static void print_sheet(struct session *session, const struct sheet *sheet, struct io_rows *rows,
			const char *key)
{
	const struct column *order = key ? column_by_key(&files.layout, key) : sheet->order;
	struct context context = { session->totals, session->options->idle || idle_is_the_answer(session->totals) };
	struct table table = { &sheet->layout, &session->out, session->options, &context,
			       sheet->rows ? options_limit(session->options, sheet->rows) : 0, sheet->title };

	st_array_for_each(row, &rows->list)
		(*row)->weight = order->get == get_time || order->get == get_blocked ?
				 counted_ns(&context, *row, order->get == get_blocked) :
				 column_number(order, *row, &context);
	st_array_sort(&rows->list, heaviest_first);
	table_begin(&table);
	st_array_for_each(row, &rows->list) {
		if (!sheet->has(*row))
			continue;
		context.heaviest = context.heaviest ?: (*row)->weight;
		table_add(&table, *row);
	}
	table_end(&table);
}

/* CSV has room for one table. */
static void print_pair(struct session *session, struct io_sums *sums, const struct sheet *by_process,
		       const struct sheet *by_file, const struct io_arrangement *arrangement)
{
	if (arrangement->processes_only || session->options->format != FORMAT_CSV)
		print_sheet(session, by_process, &sums->processes, arrangement->order);
	if (!arrangement->processes_only)
		print_sheet(session, by_file, &sums->files, arrangement->order);
}

void io_usage_print(struct session *session, struct io_sums *sums, const struct io_arrangement *arrangement)
{
	/* In text a server's hundreds of connections are a row for each peer. */
	bool folds = sums->peers.folds && session->options->format == FORMAT_TEXT &&
		     !arrangement->processes_only && !session->options->columns;

	if (!arrangement->processes_only && session->options->format != FORMAT_CSV)
		print_sheet(session, &types, &sums->types, arrangement->order);
	if (folds)
		io_peers_print(&sums->peers, session);
	print_pair(session, sums, &processes, folds ? &other_files : &files, arrangement);
}

/* Of every row, shown or not: what to compare with the devices' own counters. */
static void print_device_totals(struct session *session, const struct io_sums *sums)
{
	struct st_file_pages all = {};

	st_array_for_each(row, &sums->processes.list)
		st_file_pages_add(&all, &(*row)->pages);
	if (all.device_read_bytes || all.device_write_bytes)
		fprintf(session->out.file, "\nIn all, %s from block devices and %s to them.\n",
			human_size(all.device_read_bytes).text, human_size(all.device_write_bytes).text);
}

void io_pages_print(struct session *session, struct io_sums *sums, const struct io_arrangement *arrangement)
{
	if (session->options->format == FORMAT_JSON)
		json_uint(output_json(&session->out), "page_size", session->totals->page_size);
	print_pair(session, sums, &process_pages, &file_pages, arrangement);
	if (session->options->format == FORMAT_TEXT)
		print_device_totals(session, sums);
}
