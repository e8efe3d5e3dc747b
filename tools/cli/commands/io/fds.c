// SPDX-License-Identifier: GPL-2.0
/*
 * A span is the time for which a number stood for one file. Memory holds the last
 * two of each number. Older ones go to a temporary file, each with the slot of the next.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fail.h"
#include "fds.h"
#include "names.h"
#include "print/table.h"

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
	const struct st_process *process;
	struct span previous, current;
	uint64_t spooled, first_slot, next_slot;
};

static const struct column columns[] = {
	{ "process", NULL, COLUMN_ID },
	{ "pid", "PID", COLUMN_ID },
	{ "comm", "COMMAND", COLUMN_TEXT },
	{ "fd", "FD", COLUMN_ID },
	{ "begin_ns", "FROM", COLUMN_INSTANT },
	{ "end_ns", "TO", COLUMN_INSTANT },
	{ "opened", "OPENED", COLUMN_TEXT },
	{ "closed", "CLOSED", COLUMN_TEXT },
	{ "cloexec", "CLOEXEC", COLUMN_TEXT },
	{ "reads", NULL, COLUMN_COUNT },
	{ "read_bytes", "READ", COLUMN_SIZE, COLUMN_SPARSE },
	{ "writes", NULL, COLUMN_COUNT },
	{ "write_bytes", "WRITTEN", COLUMN_SIZE, COLUMN_SPARSE },
	{ "syncs", "SYNCS", COLUMN_COUNT, COLUMN_SPARSE },
	{ "errors", "ERRORS", COLUMN_COUNT, COLUMN_SPARSE },
	{ "io_ns", "TIME", COLUMN_TIME },
	{ "type", "TYPE", COLUMN_TEXT },
	{ "family", "FAMILY", COLUMN_TEXT },
	{ "name", "NAME", COLUMN_TEXT, COLUMN_CUT },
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
		/* A request can outlast the number that it began with. */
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

static void family_cell(struct table *table, unsigned int family)
{
	static const char *const names[] = {
		[AF_UNIX] = "unix", [AF_INET] = "inet", [AF_INET6] = "inet6", [AF_NETLINK] = "netlink",
		[AF_PACKET] = "packet", [AF_CAN] = "can", [AF_TIPC] = "tipc",
		[AF_BLUETOOTH] = "bluetooth", [AF_ALG] = "alg", [AF_VSOCK] = "vsock", [AF_XDP] = "xdp",
	};

	if (family < ARRAY_SIZE(names) && (!family || names[family]))
		cell_text(table, names[family]);
	else
		cell_format(table, "%u", family);
}

struct printer {
	const struct io_fds *fds;
	const struct st_profile *profile;
	const struct io_filter *filter;
	struct table *table;
	size_t rows, limit;
};

/* The module knows the flag as it last was, which tells of one span only if there was one. */
static enum known cloexec_of(const struct printer *printer, const struct span *span,
			     const struct st_file_use *use)
{
	const unsigned int *spans = st_dict_get(&printer->fds->spans_of_file, &span->file.id,
						sizeof(span->file.id));

	if (!use || (spans && *spans > 1))
		return span->cloexec;
	return use->flags & ST_FILE_CLOEXEC ? YES : NO;
}

static void print_span(struct printer *printer, const struct number *number,
		       const struct span *span)
{
	const struct st_file_use *use = st_profile_use(printer->profile, span->file.id);
	const char *name = use ? use->file->name : span->file.name;
	enum known cloexec = cloexec_of(printer, span, use);
	const uint64_t counters[] = {
		span->io.reads, span->io.read_bytes, span->io.writes, span->io.write_bytes,
		span->io.syncs, span->io.errors, span->io.io_ns,
	};
	struct table *table = printer->table;

	if (!span->wanted || !io_filter_name(printer->filter, name) ||
	    printer->rows++ >= printer->limit)
		return;
	cell_uint(table, number->process->id);
	cell_uint(table, number->process->pid);
	cell_text(table, number->process->comm);
	cell_int(table, number->key.fd);
	cell_uint(table, span->first);
	cell_uint(table, span->last);
	cell_bool(table, span->opened);
	cell_bool(table, span->closed);
	if (cloexec == UNKNOWN)
		cell_null(table);
	else
		cell_bool(table, cloexec == YES);
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		cell_uint(table, counters[i]);
	cell_text(table, st_type_name(span->file.type));
	family_cell(table, span->file.family);
	cell_text(table, name);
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
	const struct st_profile *profile = session->profile;
	struct printer printer = { .fds = fds, .profile = profile, .filter = filter,
				   .limit = options_limit(session->options, USUAL_ROWS) };
	ST_ARRAY(struct number *) numbers = {};

	st_dict_for_each(entry, &fds->numbers) {
		struct number *number = entry->value;

		number->process = st_profile_process(profile, number->key.process) ?:
				  &profile->overflow;
		*must(st_array_push(&numbers)) = number;
	}
	st_array_sort(&numbers, by_process_and_number);
	output_heading(&session->out, "Descriptors");
	printer.table = table_begin(&session->out, "fds", columns, ARRAY_SIZE(columns));
	st_array_for_each(number, &numbers)
		print_number(&printer, *number);
	table_end(printer.table);
	output_rest(&session->out, printer.rows, printer.limit);

	st_array_free(&numbers);
	st_dict_free(&fds->numbers);
	st_dict_free(&fds->spans_of_file);
	if (fds->slots)
		close(fds->spool);
}
