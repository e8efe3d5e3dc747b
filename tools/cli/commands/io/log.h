/* SPDX-License-Identifier: GPL-2.0 */
/* --log and --top: the views whose rows are single requests. */
#ifndef CLI_IO_LOG_H
#define CLI_IO_LOG_H

#include "print/table.h"
#include "request.h"
#include "session/session.h"

extern const struct layout io_log_layout, io_top_layout;

/* Begins a table of requests. */
void io_log_begin(struct table *log, struct session *session);

/* Set "limit" and "kinds", a bit for each enum request_kind; zero the rest. */
struct io_top {
	size_t limit;
	unsigned int kinds;

	ST_ARRAY(struct request) kept[REQUEST_KINDS];	/* at most twice the limit */
	uint64_t threshold_ns[REQUEST_KINDS];
};

void io_top_add(struct io_top *top, const struct request *request);
/* Frees it too. */
void io_top_print(struct io_top *top, struct session *session);

#endif /* CLI_IO_LOG_H */
