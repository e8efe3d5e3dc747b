// SPDX-License-Identifier: GPL-2.0
/*
 * A span is the time during which a descriptor number referred to one file. The last two
 * spans of each number are in memory. Older ones form a linked list in a temporary file.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fds.h"
#include "report/columns.h"

#define USUAL_ROWS 200

enum known { UNKNOWN, NO, YES };

struct span {
	struct systrace_file file;	/* its id is 0 if there is no span */
	uint64_t first, last;
	struct st_io io;
	enum known cloexec;		/* as it was opened */
	bool opened, closed, wanted;
	uint64_t next_slot;
};

struct number_key {
	uint64_t process;
	int64_t fd;
};

struct number {
	struct number_key key;
	const struct systrace_process *process;
	struct span previous, current;
	uint64_t spooled, first_slot, next_slot;
};

static const char *temporary_folder(void)
{
	return secure_getenv("TMPDIR") ?: "/tmp";
}

static _Noreturn void fail_spool(void)
{
	fail("cannot keep the history of descriptors in %s: %s\n  set TMPDIR to a folder with room",
	     safe(temporary_folder()), strerror(errno));
}

static void open_spool(struct io_fds *fds)
{
	char *path = format_text("%s/systrace-XXXXXX", temporary_folder());

	fds->spool = mkostemp(path, O_CLOEXEC);
	if (fds->spool < 0 || unlink(path))
		fail_spool();
	free(path);
}

static void spool(struct io_fds *fds, struct number *number, struct span *span)
{
	if (!span->wanted)
		return;
	if (!fds->slots)
		open_spool(fds);
	if (!number->spooled++) {
		number->first_slot = fds->slots++;
		number->next_slot = number->first_slot;
	}
	span->next_slot = fds->slots++;
	errno = ENOSPC;
	if (pwrite(fds->spool, span, sizeof(*span), (off_t)(number->next_slot * sizeof(*span))) !=
	    sizeof(*span))
		fail_spool();
	number->next_slot = span->next_slot;
}

/* O_CLOEXEC and SOCK_CLOEXEC are one bit, and the same on every supported machine. */
static enum known opened_cloexec(const struct request *request)
{
	static const struct {
		const char *call;
		int flags_arg;		/* -1 if it has none */
	} calls[] = {
		{ "openat", 2 }, { "open", 1 }, { "creat", -1 }, { "socket", 1 }, { "accept4", 3 },
		{ "accept", -1 }, { "socketpair", 1 }, { "pipe2", 1 }, { "pipe", -1 },
		{ "eventfd2", 1 }, { "epoll_create1", 0 }, { "timerfd_create", 1 },
	};
	char buf[ST_CALL_NAME_MAX];
	const char *name = request_call_name(request, buf);

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		int arg = calls[i].flags_arg;

		if (!strcmp(calls[i].call, name))
			return arg >= 0 && request->args[arg] & O_CLOEXEC ? YES : NO;
	}
	return UNKNOWN;
}

/* Each thread has its own id for a file, and a socket's name changes as it connects. */
static bool is_of(const struct span *span, const struct systrace_file *file,
		  const struct systrace_timeline *timeline)
{
	const struct systrace_file *now;

	if (!span->file.id)
		return false;
	if (span->file.id == file->id || span->file.name == file->name)
		return true;
	now = systrace_timeline_file(timeline, span->file.id);
	return now && now->name == file->name;
}

static struct span *span_for(struct io_fds *fds, struct number *number,
			     const struct request *request, const struct systrace_timeline *timeline)
{
	struct span *current = &number->current;
	bool opens = request->kind == REQUEST_OPEN;
	unsigned int *spans;

	if (!opens) {
		/* The descriptor may have been closed and reused while the request ran. */
		if (request->begin < current->first && is_of(&number->previous, &request->file, timeline))
			return &number->previous;
		if ((!current->closed || request->begin < current->last) &&
		    is_of(current, &request->file, timeline))
			return current;
	}
	spool(fds, number, &number->previous);
	number->previous = *current;
	*current = (struct span){
		.file = request->file,
		.first = opens ? request->end : request->begin,
		.opened = opens,
		.cloexec = opens ? opened_cloexec(request) : UNKNOWN,
	};
	spans = must(st_dict_value(&fds->spans_of_file, &request->file.id, sizeof(request->file.id),
				   sizeof(*spans)));
	++*spans;
	return current;
}

void io_fds_add(struct io_fds *fds, const struct request *request, bool wanted,
		const struct systrace_timeline *timeline)
{
	struct number_key key = { request->process, request->file.fd };
	struct number *number;
	struct span *span;

	if (!request->file.id || request->file.fd < 0 || request->unfinished)
		return;
	number = must(st_dict_value(&fds->numbers, &key, sizeof(key), sizeof(*number)));
	number->key = key;
	span = span_for(fds, number, request, timeline);
	if (!span->closed) {
		span->file = request->file;
		span->last = request->end;
	}
	span->closed |= request->kind == REQUEST_CLOSE;
	span->wanted |= wanted;
	if (wanted)
		request_count(request, &span->io);
}

struct row {
	const struct systrace_process *process;
	struct span span;
};

static struct cell get_family(const struct query *query)
{
	static const char *const names[] = {
		[AF_UNIX] = "unix", [AF_INET] = "inet", [AF_INET6] = "inet6", [AF_NETLINK] = "netlink",
		[AF_PACKET] = "packet", [AF_CAN] = "can", [AF_TIPC] = "tipc",
		[AF_BLUETOOTH] = "bluetooth", [AF_ALG] = "alg", [AF_VSOCK] = "vsock", [AF_XDP] = "xdp",
	};
	unsigned int family = ((const struct row *)query->row)->span.file.family;

	if (family < ARRAY_SIZE(names) && (!family || names[family]))
		return cell_text(names[family]);
	return cell_format("%u", family);
}

GETTER(comm, struct row, cell_text(row->process->comm))
GETTER(fd, struct row, cell_int(row->span.file.fd))
GETTER(cloexec, struct row, row->span.cloexec == UNKNOWN ? cell_null() : cell_bool(row->span.cloexec == YES))
GETTER(type, struct row, cell_text(st_type_name(row->span.file.type)))

#define OF(member) FIELD(struct row, span.member)

static const struct column columns[] = {
	PROCESS_COLUMNS(struct row, process, 0, 0),
	{ "comm", "COMMAND", COLUMN_TEXT, "its name", get_comm },
	{ "fd", "FD", COLUMN_ID, "the descriptor", get_fd },
	{ "begin_ns", "FROM", COLUMN_INSTANT, "its open, or else its first use", OF(first) },
	{ "end_ns", "TO", COLUMN_INSTANT, "its close, or else its last use", OF(last) },
	{ "opened", "OPENED", COLUMN_TEXT, "whether the open was seen", OF(opened) },
	{ "closed", "CLOSED", COLUMN_TEXT, "whether the close was seen", OF(closed) },
	{ "cloexec", "CLOEXEC", COLUMN_TEXT, "whether an exec closes it", get_cloexec },
	{ "reads", NULL, COLUMN_COUNT, "reads that succeeded", OF(io.reads) },
	{ "read_bytes", "READ", COLUMN_SIZE | COLUMN_SPARSE, "bytes read", OF(io.read_bytes) },
	{ "writes", NULL, COLUMN_COUNT, "writes that succeeded", OF(io.writes) },
	{ "write_bytes", "WRITTEN", COLUMN_SIZE | COLUMN_SPARSE, "bytes written", OF(io.write_bytes) },
	{ "syncs", "SYNCS", COLUMN_COUNT | COLUMN_SPARSE, "syncs that succeeded", OF(io.syncs) },
	{ "errors", "ERRORS", COLUMN_COUNT | COLUMN_SPARSE, "requests that failed", OF(io.errors) },
	{ "io_ns", "TIME", COLUMN_TIME, "the time in I/O calls, running or blocked", OF(io.io_ns) },
	{ "type", "TYPE", COLUMN_TEXT, "disk, net, pipe and so on", get_type },
	{ "family", "FAMILY", COLUMN_TEXT, "a socket's address family", get_family },
	{ "name", "NAME", COLUMN_TEXT | COLUMN_CUT, "the file or peer", OF(file.name) },
};

const struct layout io_fds_layout = { "fds", COLUMNS(columns) };

struct printer {
	const struct io_fds *fds;
	const struct systrace_totals *totals;
	const struct io_filter *filter;
	struct table table;
};

static void print_span(struct printer *printer, const struct number *number, const struct span *span)
{
	const struct st_file_use *use = st_totals_find_use(printer->totals, span->file.id);
	const unsigned int *spans = st_dict_get(&printer->fds->spans_of_file, &span->file.id,
						sizeof(span->file.id));
	struct row row = { number->process, *span };

	if (use)
		row.span.file.name = use->file->name;
	/* The module knows only the flag's last value, which is this span's if the file had no other. */
	if (use && !(spans && *spans > 1))
		row.span.cloexec = use->flags & ST_FILE_CLOEXEC ? YES : NO;
	if (span->wanted && (io_filter_name(printer->filter, row.span.file.name) ||
			     (use && io_filter_name(printer->filter, use->file->host_name))))
		table_add(&printer->table, &row);
}

static void print_number(struct printer *printer, const struct number *number)
{
	struct span span = { .next_slot = number->first_slot };

	for (uint64_t i = 0; i < number->spooled; i++) {
		if (pread(printer->fds->spool, &span, sizeof(span),
			  (off_t)(span.next_slot * sizeof(span))) != sizeof(span))
			fail_spool();
		print_span(printer, number, &span);
	}
	print_span(printer, number, &number->previous);
	print_span(printer, number, &number->current);
}

static int by_process_and_number(const void *left, const void *right)
{
	const struct number *a = *(struct number *const *)left, *b = *(struct number *const *)right;

	return ST_COMPARE(a->process->id, b->process->id) ?:
	       ST_COMPARE(a->key.process, b->key.process) ?: ST_COMPARE(a->key.fd, b->key.fd);
}

void io_fds_print(struct io_fds *fds, struct session *session, const struct io_filter *filter)
{
	const struct systrace_totals *totals = session->totals;
	struct printer printer = { fds, totals, filter, { &io_fds_layout, &session->out, session->options,
		.limit = options_limit(session->options, USUAL_ROWS), .title = "Descriptors" } };
	ST_ARRAY(struct number *) numbers = {};

	st_dict_for_each(entry, &fds->numbers) {
		struct number *number = entry->value;

		number->process = st_totals_find_process(totals, number->key.process) ?:
				  &totals->overflow;
		*must(st_array_push(&numbers)) = number;
	}
	st_array_sort(&numbers, by_process_and_number);
	table_begin(&printer.table);
	st_array_for_each(number, &numbers)
		print_number(&printer, *number);
	table_end(&printer.table);

	st_array_free(&numbers);
	st_dict_free(&fds->numbers);
	st_dict_free(&fds->spans_of_file);
	if (fds->slots)
		close(fds->spool);
}
