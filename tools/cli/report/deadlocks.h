/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLI_REPORT_DEADLOCKS_H
#define CLI_REPORT_DEADLOCKS_H

#include "analysis/profile.h"
#include "print/output.h"

/* Optional: what a report knows beyond the totals. */
struct deadlock_sources {
	struct st_profile *profile;	/* for the stacks */
	const char *(*symbol)(const void *data, const struct systrace_file_total *file);
	const void *data;
};

/* Text has nothing if there are none. */
void deadlocks_print(struct output *out, const struct systrace_totals *totals, struct deadlock_sources sources);

#endif /* CLI_REPORT_DEADLOCKS_H */
