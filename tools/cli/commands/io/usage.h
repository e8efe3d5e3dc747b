/* SPDX-License-Identifier: GPL-2.0 */
/* --usage and --pages. */
#ifndef CLI_IO_USAGE_H
#define CLI_IO_USAGE_H

#include "print/table.h"
#include "session/session.h"
#include "sums.h"

struct io_arrangement {
	const char *order;	/* a column's key, or NULL for the view's own order */
	bool processes_only;
};

/* The table of that view that CSV has. */
const struct layout *io_sums_layout(bool pages, const struct io_arrangement *arrangement);
void io_usage_print(struct session *session, struct io_sums *sums,
		    const struct io_arrangement *arrangement);
void io_pages_print(struct session *session, struct io_sums *sums,
		    const struct io_arrangement *arrangement);

#endif /* CLI_IO_USAGE_H */
