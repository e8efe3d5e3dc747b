/* SPDX-License-Identifier: GPL-2.0 */
/* --log and --top: the views whose rows are single requests. */
#ifndef CLI_IO_LOG_H
#define CLI_IO_LOG_H

#include "request.h"
#include "session/session.h"

/* Prints as it goes. */
struct io_log {
	struct table *table;
	size_t rows, limit;
	bool has_pages;
};

void io_log_begin(struct io_log *log, struct session *session);
void io_log_add(struct io_log *log, const struct request *request);
void io_log_end(struct io_log *log, struct output *out);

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
