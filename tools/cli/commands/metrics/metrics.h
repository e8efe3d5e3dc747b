/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLI_METRICS_H
#define CLI_METRICS_H

#include <stdio.h>

#include "totals/totals.h"

struct metrics {
	const struct systrace_totals *totals;	/* a snapshot of series */
	bool has_idle;				/* the module marks idle waits */
	const char *root;			/* as for st_container_name() */
};

/* In Prometheus's text format. */
void metrics_print(FILE *file, const struct metrics *metrics);
/* The same to a file, so that a reader sees all of the old or all of the new. Or fail(). */
void metrics_write(const char *path, const struct metrics *metrics);

#endif /* CLI_METRICS_H */
