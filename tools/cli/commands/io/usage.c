// SPDX-License-Identifier: GPL-2.0
#include "names.h"
#include "print/cells.h"
#include "usage.h"

#define USUAL_ROWS 10
#define BAR_WIDTH 10

/* One table of rows. */
struct sheet {
	const char *key, *title;
	const struct column *columns;
	size_t column_count;
	bool (*has)(const struct io_row *row);
	void (*print)(struct table *table, const struct io_row *row,
		      const struct st_profile *profile);
};

#define COLUMNS(array) array, ARRAY_SIZE(array)
#define RARE (COLUMN_SPARSE | COLUMN_OPTIONAL)

#define BAR_COLUMN { NULL, "", COLUMN_BAR, 0, BAR_WIDTH }

#define WHO_COLUMNS						\
	{ "process", NULL, COLUMN_ID },				\
	{ "pid", "PID", COLUMN_ID, COLUMN_OPTIONAL },		\
	{ "comm", "COMMAND", COLUMN_TEXT, COLUMN_OPTIONAL }

#define COUNTER_COLUMNS						\
	{ "read_bytes", "READ", COLUMN_SIZE, COLUMN_SPARSE },	\
	{ "write_bytes", "WRITTEN", COLUMN_SIZE, COLUMN_SPARSE }, \
	{ "opens", "OPENS", COLUMN_COUNT, RARE },		\
	{ "closes", "CLOSES", COLUMN_COUNT, RARE },		\
	{ "reads", "READS", COLUMN_COUNT, RARE },		\
	{ "writes", "WRITES", COLUMN_COUNT, RARE },		\
	{ "syncs", "SYNCS", COLUMN_COUNT, RARE },		\
	{ "errors", NULL, COLUMN_COUNT },			\
	{ "io_ns", "TIME", COLUMN_TIME, COLUMN_SPARSE },	\
	{ "wait_ns", "BLOCKED", COLUMN_TIME, COLUMN_SPARSE },	\
	{ "pages_dirtied", NULL, COLUMN_COUNT },		\
	{ "errnos", "ERRORS", COLUMN_TEXT, COLUMN_OPTIONAL }

#define PAGE_COLUMNS								\
	{ "pages_dirtied", "DIRTIED", COLUMN_COUNT, COLUMN_SPARSE },		\
	{ "pages_still_dirty", "STILL DIRTY", COLUMN_COUNT, COLUMN_SPARSE },	\
	{ "pages_written_back", "WRITTEN BACK", COLUMN_COUNT, COLUMN_SPARSE },	\
	{ "pages_discarded", "DISCARDED", COLUMN_COUNT, RARE },			\
	{ "read_bytes", "READ", COLUMN_SIZE, COLUMN_SPARSE },			\
	{ "device_read_bytes", "FROM DEVICE", COLUMN_SIZE, COLUMN_SPARSE },	\
	{ "write_bytes", "WRITTEN", COLUMN_SIZE, COLUMN_SPARSE },		\
	{ "device_write_bytes", "TO DEVICE", COLUMN_SIZE, COLUMN_SPARSE }

static const struct column type_columns[] = {
	BAR_COLUMN,
	{ "type", "TYPE", COLUMN_TEXT },
	COUNTER_COLUMNS,
};

static const struct column process_columns[] = {
	BAR_COLUMN,
	WHO_COLUMNS,
	COUNTER_COLUMNS,
	{ "disk_read_bytes", NULL, COLUMN_SIZE },
	{ "disk_write_bytes", NULL, COLUMN_SIZE },
	{ NULL, "DISK", COLUMN_SIZE, RARE },
	{ "net_read_bytes", NULL, COLUMN_SIZE },
	{ "net_write_bytes", NULL, COLUMN_SIZE },
	{ NULL, "NET", COLUMN_SIZE, RARE },
	{ "other_read_bytes", NULL, COLUMN_SIZE },
	{ "other_write_bytes", NULL, COLUMN_SIZE },
	{ NULL, "OTHER", COLUMN_SIZE, RARE },
};

static const struct column file_columns[] = {
	BAR_COLUMN,
	WHO_COLUMNS,
	COUNTER_COLUMNS,
	{ "type", NULL, COLUMN_TEXT },
	{ "name", "NAME", COLUMN_TEXT, COLUMN_CUT },
};

static const struct column process_page_columns[] = {
	BAR_COLUMN,
	WHO_COLUMNS,
	{ "pages_allocated", "ALLOCATED", COLUMN_COUNT, COLUMN_SPARSE },
	{ "pages_freed", "FREED", COLUMN_COUNT, COLUMN_SPARSE },
	PAGE_COLUMNS,
};

static const struct column file_page_columns[] = {
	BAR_COLUMN,
	WHO_COLUMNS,
	PAGE_COLUMNS,
	{ "type", NULL, COLUMN_TEXT },
	{ "name", "NAME", COLUMN_TEXT, COLUMN_CUT },
};

static const struct spare_column spare_columns[] = {
	{ "CLOSES", 160 }, { "READS", 140 }, { "WRITES", 140 }, { "DISCARDED", 140 },
	{ "OTHER", 120 }, { "OPENS", 120 }, { "WRITTEN BACK", 120 }, { "BLOCKED", 100 },
	{ "ERRORS", 100 }, { "FROM DEVICE", 100 }, {}
};

static void who_cells(struct table *table, const struct io_row *row)
{
	cell_known(table, row->process, row->process ? row->process->id : 0);
	cell_known(table, row->process, row->process ? row->process->pid : 0);
	cell_text(table, row->comm);
}

static void counter_cells(struct table *table, const struct io_row *row,
			  const struct st_profile *profile)
{
	const struct st_io *io = &row->io;
	const uint64_t counters[] = {
		io->read_bytes, io->write_bytes, io->opens, io->closes, io->reads, io->writes,
		io->syncs, io->errors, io->io_ns, io->wait_ns,
	};

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		cell_uint(table, counters[i]);
	cell_known(table, profile->collect & ST_COLLECT_PAGES, row->pages.dirtied);
	cell_errnos(table, &row->errnos);
}

static void name_cells(struct table *table, const struct io_row *row)
{
	cell_text(table, st_type_name(row->type));
	cell_text(table, row->name);
}

static void page_cells(struct table *table, const struct io_row *row, uint64_t read_bytes,
		       uint64_t write_bytes)
{
	const struct st_file_pages *pages = &row->pages;

	cell_uint(table, pages->dirtied);
	cell_uint(table, excess(pages->dirtied, pages->written + pages->discarded));
	cell_uint(table, pages->written);
	cell_uint(table, pages->discarded);
	cell_uint(table, read_bytes);
	cell_uint(table, pages->device_read_bytes);
	cell_uint(table, write_bytes);
	cell_uint(table, pages->device_write_bytes);
}

static void print_type(struct table *table, const struct io_row *row,
		       const struct st_profile *profile)
{
	cell_text(table, st_type_name(row->type));
	counter_cells(table, row, profile);
}

static void print_process(struct table *table, const struct io_row *row,
			  const struct st_profile *profile)
{
	who_cells(table, row);
	counter_cells(table, row, profile);
	for (int i = 0; i < IO_CLASSES; i++) {
		cell_uint(table, row->read_bytes[i]);
		cell_uint(table, row->write_bytes[i]);
		cell_uint(table, row->read_bytes[i] + row->write_bytes[i]);
	}
}

static void print_file(struct table *table, const struct io_row *row,
		       const struct st_profile *profile)
{
	who_cells(table, row);
	counter_cells(table, row, profile);
	name_cells(table, row);
}

static void print_process_pages(struct table *table, const struct io_row *row,
				const struct st_profile *profile)
{
	who_cells(table, row);
	cell_int(table, row->pages_allocated);
	cell_int(table, row->pages_freed);
	page_cells(table, row, row->read_bytes[CLASS_DISK], row->write_bytes[CLASS_DISK]);
}

static void print_file_pages(struct table *table, const struct io_row *row,
			     const struct st_profile *profile)
{
	who_cells(table, row);
	page_cells(table, row, row->io.read_bytes, row->io.write_bytes);
	name_cells(table, row);
}

static bool did_io(const struct io_row *row)
{
	const struct st_io *io = &row->io;

	return io->opens || io->closes || io->reads || io->writes || io->syncs || io->errors ||
	       io->wait_ns || row->pages.dirtied;
}

static bool used_pages(const struct io_row *row)
{
	return row->pages.dirtied || row->pages.device_read_bytes || row->pages.device_write_bytes ||
	       row->read_bytes[CLASS_DISK] || row->write_bytes[CLASS_DISK] ||
	       row->pages_allocated || row->pages_freed;
}

static const struct sheet types = {
	"types", "Totals", COLUMNS(type_columns), did_io, print_type
};

static const struct sheet processes = {
	"processes", "Processes", COLUMNS(process_columns), did_io, print_process
};

static const struct sheet files = {
	"files", "Files and peers", COLUMNS(file_columns), did_io, print_file
};

static const struct sheet process_pages = {
	"process_pages", "Pages by process", COLUMNS(process_page_columns), used_pages,
	print_process_pages
};

static const struct sheet file_pages = {
	"file_pages", "Pages by file", COLUMNS(file_page_columns), used_pages, print_file_pages
};

static void print_sheet(struct session *session, const struct sheet *sheet, struct io_rows *rows,
			enum io_order order, size_t limit)
{
	struct output *out = &session->out;
	uint64_t heaviest = 0;
	struct table *table;
	size_t count = 0;

	io_rows_sort(rows, order, session->profile->page_size);
	output_heading(out, "%s", sheet->title);
	table = table_begin_fitted(out, sheet->key, sheet->columns, sheet->column_count,
				   spare_columns);
	st_array_for_each(row, &rows->list) {
		if (!sheet->has(*row) || count++ >= limit)
			continue;
		heaviest = heaviest ?: (*row)->weight;
		cell_share(table, (*row)->weight, heaviest);
		sheet->print(table, *row, session->profile);
	}
	table_end(table);
	output_rest(out, count, limit);
}

/* CSV has room for one table. */
static void print_pair(struct session *session, struct io_totals *totals,
		       const struct sheet *by_process, const struct sheet *by_file,
		       enum io_order order, bool processes_only)
{
	const struct options *options = session->options;

	if (processes_only || options->format != FORMAT_CSV)
		print_sheet(session, by_process, &totals->processes, order,
			    options_limit(options, USUAL_ROWS));
	if (!processes_only)
		print_sheet(session, by_file, &totals->files, order,
			    options_limit(options, 2 * (size_t)USUAL_ROWS));
}

void io_usage_print(struct session *session, struct io_totals *totals,
		    const struct io_layout *layout)
{
	if (!layout->processes_only && session->options->format != FORMAT_CSV)
		print_sheet(session, &types, &totals->types, layout->order, SIZE_MAX);
	print_pair(session, totals, &processes, &files, layout->order, layout->processes_only);
}

void io_pages_print(struct session *session, struct io_totals *totals,
		    const struct io_layout *layout)
{
	if (session->options->format == FORMAT_JSON)
		json_uint(output_json(&session->out), "page_size", session->profile->page_size);
	print_pair(session, totals, &process_pages, &file_pages,
		   layout->sorted ? layout->order : ORDER_PAGES, layout->processes_only);
}
