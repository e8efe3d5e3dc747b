// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "base/fail.h"
#include "base/units.h"
#include "log.h"
#include "names.h"
#include "print/cells.h"

/* Two headings are padded, so that the columns of a live log seldom shift. */
static const struct column columns[] = {
	{ "begin_ns", "BEGIN", COLUMN_INSTANT },
	{ "end_ns", "END", COLUMN_INSTANT },
	{ "duration_ns", "DURATION", COLUMN_TIME },
	{ "off_cpu_ns", NULL, COLUMN_TIME },
	{ "kind", NULL, COLUMN_TEXT },
	{ "call", "CALL     ", COLUMN_TEXT },
	{ "bytes", NULL, COLUMN_SIZE },
	{ "error", NULL, COLUMN_TEXT },
	{ "finished", NULL, COLUMN_TEXT },
	{ NULL, "      RESULT", COLUMN_TEXT, COLUMN_RIGHT },
	{ "pid", NULL, COLUMN_ID },
	{ "tid", "TID", COLUMN_ID },
	{ "comm", "COMMAND", COLUMN_TEXT },
	{ "fd", NULL, COLUMN_ID },
	{ "type", NULL, COLUMN_TEXT },
	{ "name", NULL, COLUMN_TEXT },
	{ NULL, "FILE", COLUMN_TEXT, COLUMN_CUT },
	{ "pages_allocated", NULL, COLUMN_COUNT },
	{ "pages_freed", NULL, COLUMN_COUNT },
	{ "pages_dirtied", NULL, COLUMN_COUNT },
	{ "pages_cleaned", NULL, COLUMN_COUNT },
	{ "pages_reclaimed", NULL, COLUMN_COUNT },
	{ "woke_kswapd", NULL, COLUMN_COUNT },
	{ "machine_kswapd_freed", NULL, COLUMN_COUNT },
	{ "machine_written_back", NULL, COLUMN_COUNT },
	{ NULL, "PAGES", COLUMN_TEXT },
};

/* In the order of the columns. The task's own come first. */
static const char *const page_words[] = {
	"allocated", "freed", "dirtied", "cleaned", "reclaimed", "woke kswapd",
	"kswapd freed", "written back",
};

enum { PAGE_COUNTERS = ARRAY_SIZE(page_words), OWN_COUNTERS = 6 };

static struct table *begin_table(struct output *out, const char *key)
{
	static const struct spare_column spares[] = { { "END", 140 }, {} };

	return table_begin_fitted(out, key, columns, ARRAY_SIZE(columns), spares);
}

static void page_cells(struct table *table, const struct st_call_pages *pages, bool known)
{
	const uint32_t counts[PAGE_COUNTERS] = {
		pages->allocated, pages->freed, pages->dirtied, pages->cleaned, pages->reclaimed,
		pages->woke_kswapd, pages->kswapd_freed, pages->written_back,
	};
	char text[PAGE_COUNTERS * 32] = "";
	bool meanwhile = false;
	size_t length = 0;

	for (int i = 0; i < PAGE_COUNTERS; i++) {
		const char *before = length ? ", " : "";

		cell_known(table, known, counts[i]);
		if (!counts[i])
			continue;
		if (i >= OWN_COUNTERS && !meanwhile) {
			before = length ? "; machine: " : "machine: ";
			meanwhile = true;
		}
		length += snprintf(text + length, sizeof(text) - length, "%s%s %" PRIu32, before,
				   page_words[i], counts[i]);
	}
	cell_text(table, text);
}

static void result_cells(struct table *table, const struct request *request)
{
	bool sized = request->kind == REQUEST_READ || request->kind == REQUEST_WRITE;
	char buf[ST_ERRNO_NAME_MAX];
	const char *error = request->error ? st_errno_name(request->error, buf) : NULL;
	struct words size;

	cell_known(table, sized && !request->unfinished, request->bytes);
	cell_text(table, error);
	cell_bool(table, !request->unfinished);
	if (request->unfinished || error || !sized) {
		cell_text(table, request->unfinished ? "unfinished" : error);
		return;
	}
	size = human_size(request->bytes);
	stpcpy(strchr(size.text, '\0'), request->kind == REQUEST_READ ? " in " : " out");
	cell_text(table, size.text);
}

static void file_cells(struct table *table, const struct request *request)
{
	const struct systrace_file *file = &request->file;
	bool numbered = file->id && file->fd >= 0;

	cell_known(table, numbered, file->fd);
	cell_text(table, file->name ? st_type_name(file->type) : NULL);
	cell_text(table, request_name(request));
	if (numbered)
		cell_format(table, "%s (fd=%d)", file->name ?: "?", file->fd);
	else
		cell_text(table, request_name(request));
}

static void print_request(struct table *table, const struct request *request, bool has_pages)
{
	char call[ST_CALL_NAME_MAX];

	cell_uint(table, request->begin);
	cell_uint(table, request->end);
	cell_uint(table, request_duration(request));
	cell_known(table, !request->async, request->off_cpu_ns);
	cell_text(table, request_kind_names[request->kind]);
	cell_text(table, request_call_name(request, call));
	result_cells(table, request);
	cell_uint(table, request->pid);
	cell_uint(table, request->tid);
	cell_text(table, request->comm);
	file_cells(table, request);
	page_cells(table, &request->pages, has_pages && !request->async && !request->unfinished);
}

static bool counts_pages(const struct session *session)
{
	return systrace_timeline_info(session->timeline)->collect & ST_COLLECT_PAGES;
}

void io_log_begin(struct io_log *log, struct session *session)
{
	log->limit = options_limit(session->options, SIZE_MAX);
	log->has_pages = counts_pages(session);
	log->table = begin_table(&session->out, "log");
}

void io_log_add(struct io_log *log, const struct request *request)
{
	if (log->rows++ < log->limit)
		print_request(log->table, request, log->has_pages);
}

void io_log_end(struct io_log *log, struct output *out)
{
	table_end(log->table);
	output_rest(out, log->rows, log->limit);
}

static int slowest_first(const void *left, const void *right)
{
	const struct request *a = left, *b = right;

	return ST_COMPARE(request_duration(b), request_duration(a)) ?:
	       ST_COMPARE(a->begin, b->begin) ?: ST_COMPARE(a->file.id, b->file.id);
}

/* Drops all but the slowest. */
static void trim(struct io_top *top, enum request_kind kind)
{
	typeof(top->kept[0]) *kept = &top->kept[kind];

	st_array_sort(kept, slowest_first);
	while (kept->count > top->limit)
		free((char *)kept->items[--kept->count].given_path);
	if (kept->count == top->limit)
		top->threshold_ns[kind] = request_duration(&kept->items[kept->count - 1]);
}

void io_top_add(struct io_top *top, const struct request *request)
{
	enum request_kind kind = request->kind;
	struct request *copy;

	if (!(top->kinds & 1U << kind) || request_duration(request) < top->threshold_ns[kind])
		return;
	copy = must(st_array_push(&top->kept[kind]));
	*copy = *request;
	copy->given_path = request->given_path ? must(strdup(request->given_path)) : NULL;
	if (top->kept[kind].count / 2 >= top->limit)
		trim(top, kind);
}

void io_top_print(struct io_top *top, struct session *session)
{
	struct output *out = &session->out;
	bool apart = out->format == FORMAT_TEXT;
	struct table *table = apart ? NULL : begin_table(out, "top");

	for (enum request_kind kind = 0; kind < REQUEST_KINDS; kind++) {
		if (!top->kept[kind].count)
			continue;
		trim(top, kind);
		if (apart) {
			output_heading(out, "Slowest %ss", request_kind_names[kind]);
			table = begin_table(out, "top");
		}
		st_array_for_each(request, &top->kept[kind]) {
			print_request(table, request, counts_pages(session));
			free((char *)request->given_path);
		}
		if (apart)
			table_end(table);
		st_array_free(&top->kept[kind]);
	}
	if (!apart)
		table_end(table);
}
