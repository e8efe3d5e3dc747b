/* SPDX-License-Identifier: GPL-2.0 */
/* Totals of the calls that passed the filters. The module's own totals ignore filters. */
#ifndef CLI_TRACE_SUMMARY_H
#define CLI_TRACE_SUMMARY_H

#include <systrace/event.h>

#include "totals/totals.h"

/* Zeroed memory is an empty one. */
struct trace_summary {
	struct st_dict rows;
};

void trace_summary_add(struct trace_summary *summary, const struct systrace_event *event,
		       unsigned int machine);
/* Puts them in place of the calls of @totals, and leaves @summary empty. */
void trace_summary_move(struct trace_summary *summary, struct systrace_totals *totals);

#endif /* CLI_TRACE_SUMMARY_H */
