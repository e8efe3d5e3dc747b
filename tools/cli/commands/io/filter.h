/* SPDX-License-Identifier: GPL-2.0 */
/* Which requests and files "systrace io" is about. Every limit is inclusive, but "end". */
#ifndef CLI_IO_FILTER_H
#define CLI_IO_FILTER_H

#include "args/who.h"
#include "request.h"

struct io_filter {
	struct who who;

	ST_ARRAY(char *) paths;
	/* The module's counters cannot answer for these. */
	uint64_t min_ns, max_ns;
	uint64_t min_bytes, max_bytes;
	uint64_t begin, end;
	unsigned int kinds;		/* a bit for each enum request_kind, or 0 for all */
	bool sized;			/* only reads and writes can pass */
	const char *request_flag;	/* one of the flags that set them, or NULL */
};

#define IO_FILTER_ALL { .max_ns = UINT64_MAX, .max_bytes = UINT64_MAX, .end = UINT64_MAX }

/* Fails if nothing could pass. */
void io_filter_check(const struct io_filter *filter);
void io_filter_free(struct io_filter *filter);

/* "name" may be NULL. */
bool io_filter_name(const struct io_filter *filter, const char *name);
/* Every filter but --path: a socket's name can still change when it connects. */
bool io_filter_request(const struct io_filter *filter, const struct request *request,
		       const struct systrace_timeline *timeline);

#endif /* CLI_IO_FILTER_H */
