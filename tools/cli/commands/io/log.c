// SPDX-License-Identifier: GPL-2.0
#include "log.h"

/* The member, its key, its word in text, and its help. The thread's own come first. */
#define PAGE_COUNTERS(X)											\
	X(allocated, "pages_allocated", "allocated", "pages that the call allocated")				\
	X(freed, "pages_freed", "freed", "pages that it freed")							\
	X(dirtied, "pages_dirtied", "dirtied", "pages that it made dirty")					\
	X(cleaned, "pages_cleaned", "cleaned", "dirty pages that it sent to the device")			\
	X(reclaimed, "pages_reclaimed", "reclaimed", "pages that it reclaimed")					\
	X(woke_kswapd, "woke_kswapd", "woke kswapd", "how often it woke kswapd")
#define MACHINE_COUNTERS(X)											\
	X(kswapd_freed, "machine_kswapd_freed", "kswapd freed", "pages that kswapd then freed")			\
	X(written_back, "machine_written_back", "written back", "pages that the machine wrote back meanwhile")

static bool moves_bytes(const struct request *request)
{
	return request->kind == REQUEST_READ || request->kind == REQUEST_WRITE;
}

static bool has_number(const struct request *request)
{
	return request->file.id && request->file.fd >= 0;
}

/* A @name may be in the caller's @buffer, or else it lasts. */
static struct cell cell_name(const char *name, const char *buffer)
{
	return name == buffer ? cell_take(must(strdup(name))) : cell_text(name);
}

static struct cell take_text(struct text *text)
{
	text_char(text, '\0');
	return cell_take(text->bytes);
}

static struct cell get_call(const struct query *query)
{
	char name[ST_CALL_NAME_MAX];

	return cell_name(request_call_name(query->row, name), name);
}

static struct cell get_error(const struct query *query)
{
	const struct request *request = query->row;
	char name[ST_ERRNO_NAME_MAX];

	return request->error ? cell_name(st_errno_name(request->error, name), name) : cell_null();
}

static struct cell get_result(const struct query *query)
{
	const struct request *request = query->row;
	struct text text = {};

	if (request->unfinished)
		return cell_text("unfinished");
	if (request->error || !moves_bytes(request))
		return get_error(query);
	text_add(&text, human_size(request->bytes).text);
	text_add(&text, request->kind == REQUEST_READ ? " in " : " out");
	return take_text(&text);
}

static struct cell get_name(const struct query *query)
{
	const struct request *request = query->row;
	struct text text = {};

	if (!query->text || !has_number(request))
		return cell_text(request_name(request));
	text_add(&text, request->file.name ?: "?");
	text_add(&text, " (fd=");
	text_int(&text, request->file.fd);
	text_char(&text, ')');
	return take_text(&text);
}

static struct cell get_page_counter(const struct query *query)
{
	const struct systrace_info *info = query->context;
	const struct request *request = query->row;

	return cell_known((info->collect & ST_COLLECT_PAGES) && !request->async && !request->unfinished,
			  *(const uint32_t *)((const char *)&request->pages + query->column->index));
}

/* "dirtied 2, cleaned 1; machine: written back 7" */
static struct cell get_pages(const struct query *query)
{
	const struct st_call_pages *pages = &((const struct request *)query->row)->pages;
	const char *before = "";
	struct text text = {};

#define ADD_COUNTER(member, key, word, help)		\
	if (pages->member) {				\
		text_add(&text, before);		\
		text_add(&text, word " ");		\
		text_uint(&text, pages->member);	\
		before = ", ";				\
	}
	PAGE_COUNTERS(ADD_COUNTER)
	before = text.length ? "; machine: " : "machine: ";
	MACHINE_COUNTERS(ADD_COUNTER)
	return text.length ? take_text(&text) : cell_text("");
}

GETTER(duration, struct request, cell_uint(request_duration(row)))
GETTER(off_cpu, struct request, cell_known(!row->async, row->off_cpu_ns))
GETTER(kind, struct request, cell_text(request_kind_names[row->kind]))
GETTER(bytes, struct request, cell_known(moves_bytes(row) && !row->unfinished, row->bytes))
GETTER(finished, struct request, cell_bool(!row->unfinished))
GETTER(fd, struct request, cell_known(has_number(row), row->file.fd))
GETTER(type, struct request, cell_text(row->file.name ? st_type_name(row->file.type) : NULL))

#define COUNTER_COLUMN(member, key, word, help) \
	{ key, NULL, COLUMN_COUNT, help, get_page_counter, .index = offsetof(struct st_call_pages, member) },

static const struct column columns[] = {
	{ "begin_ns", "BEGIN", COLUMN_INSTANT, "when it began", FIELD(struct request, begin) },
	{ "end_ns", "END", COLUMN_INSTANT, "when it ended", FIELD(struct request, end), .terminal = 140 },
	{ "duration_ns", "DURATION", COLUMN_TIME, "how long it took", get_duration },
	{ "off_cpu_ns", NULL, COLUMN_TIME, "the part of that not spent running", get_off_cpu },
	{ "kind", NULL, COLUMN_TEXT, REQUEST_KINDS_HELP, get_kind },
	{ "call", "CALL", COLUMN_TEXT, "the syscall, or the asynchronous request", get_call, .width = 9 },
	{ "bytes", NULL, COLUMN_SIZE, "bytes read or written", get_bytes },
	{ "error", NULL, COLUMN_TEXT, "its errno", get_error },
	{ "finished", NULL, COLUMN_ID, "whether it returned during the watch", get_finished },
	{ "result", "RESULT", COLUMN_SIZE | COLUMN_NO_DATA, "those three, in words", get_result, .width = 12 },
	{ "pid", NULL, COLUMN_ID, "the process", FIELD(struct request, pid) },
	{ "tid", "TID", COLUMN_ID, "the thread", FIELD(struct request, tid) },
	{ "comm", "COMMAND", COLUMN_TEXT, "its name", FIELD(struct request, comm) },
	{ "fd", NULL, COLUMN_ID, "the descriptor", get_fd },
	{ "type", NULL, COLUMN_TEXT, "disk, net, pipe and so on", get_type },
	{ "name", "FILE", COLUMN_TEXT | COLUMN_CUT, "the file or peer", get_name },
	PAGE_COUNTERS(COUNTER_COLUMN)
	MACHINE_COUNTERS(COUNTER_COLUMN)
	{ "pages", "PAGES", COLUMN_TEXT | COLUMN_NO_DATA, "the counts of pages, in words", get_pages },
};

const struct layout io_log_layout = { "log", COLUMNS(columns) };
const struct layout io_top_layout = { "top", COLUMNS(columns) };

void io_log_begin(struct table *log, struct session *session)
{
	*log = (struct table){ &io_log_layout, &session->out, session->options,
			       systrace_timeline_info(session->timeline), session->options->limit };
	table_begin(log);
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
	struct table table = { &io_top_layout, &session->out, session->options,
			       systrace_timeline_info(session->timeline) };

	table_begin(&table);
	for (enum request_kind kind = 0; kind < REQUEST_KINDS; kind++) {
		if (!top->kept[kind].count)
			continue;
		trim(top, kind);
		table_section(&table);
		output_heading(&session->out, "Slowest %s", request_kind_plurals[kind]);
		st_array_for_each(request, &top->kept[kind]) {
			table_add(&table, request);
			free((char *)request->given_path);
		}
		st_array_free(&top->kept[kind]);
	}
	table_end(&table);
}
