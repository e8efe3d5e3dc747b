/* SPDX-License-Identifier: GPL-2.0 */
/* One thing done to one file, as the module's counters would count it. */
#ifndef CLI_IO_REQUEST_H
#define CLI_IO_REQUEST_H

#include <systrace/timeline.h>

#include "calls/calls.h"
#include "totals/totals.h"

enum request_kind { REQUEST_OPEN, REQUEST_READ, REQUEST_WRITE, REQUEST_SYNC, REQUEST_CLOSE, REQUEST_METADATA };
#define REQUEST_KINDS (REQUEST_METADATA + 1)
#define REQUEST_KINDS_HELP "open, read, write, sync, close or metadata"

extern const char *const request_kind_names[REQUEST_KINDS], *const request_kind_plurals[REQUEST_KINDS];

/* Its strings last as long as the timeline, but for "given_path". */
struct request {
	enum request_kind kind;
	uint64_t process;		/* the module's id */
	uint32_t pid, tid;
	const char *comm;
	uint64_t begin, end;		/* since the watch began */
	uint64_t off_cpu_ns;
	uint64_t bytes;
	unsigned int error;		/* an errno, or 0 */
	struct systrace_file file;	/* its id is 0 if there is none, as for sync() */
	const char *given_path;		/* of an open that failed; lasts for the visit */
	struct st_call_pages pages;
	bool idle;			/* an accept, or a server's read that waited */
	bool unfinished;		/* it had not returned by "end" */
	/* For request_call_name(). */
	bool async;
	enum st_call_abi abi;
	uint32_t nr;
	const uint64_t *args;		/* lasts for the visit */
};

#define REQUESTS_PER_CALL 2

/*
 * The requests of a CALL or ASYNC event. A copy is a read and then a write, which
 * has the pages. A call that makes two descriptors is two opens.
 */
unsigned int requests_of(const struct systrace_event *event, const struct systrace_timeline *timeline,
			 struct request requests[REQUESTS_PER_CALL]);

/* "pwrite64", "io_uring:write" or "aio:sync". */
const char *request_call_name(const struct request *request, char buf[ST_CALL_NAME_MAX]);

/* NULL if there is none. */
static inline const char *request_name(const struct request *request)
{
	return request->file.name ?: request->given_path;
}

static inline uint64_t request_duration(const struct request *request)
{
	return request->end - request->begin;
}

/* Adds a request that finished to the counters. */
void request_count(const struct request *request, struct st_io *io);

#endif /* CLI_IO_REQUEST_H */
