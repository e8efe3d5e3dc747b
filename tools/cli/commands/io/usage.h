/* SPDX-License-Identifier: GPL-2.0 */
/* --usage and --pages. */
#ifndef CLI_IO_USAGE_H
#define CLI_IO_USAGE_H

#include "session/session.h"
#include "totals.h"

struct io_layout {
	enum io_order order;
	bool sorted;		/* by --sort, and not by the view's own order */
	bool processes_only;
};

void io_usage_print(struct session *session, struct io_totals *totals,
		    const struct io_layout *layout);
void io_pages_print(struct session *session, struct io_totals *totals,
		    const struct io_layout *layout);

#endif /* CLI_IO_USAGE_H */
