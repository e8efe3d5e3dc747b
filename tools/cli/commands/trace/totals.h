/* SPDX-License-Identifier: GPL-2.0 */
/* Totals of the calls that passed the filters. The module's own totals ignore filters. */
#ifndef CLI_TRACE_TOTALS_H
#define CLI_TRACE_TOTALS_H

#include <systrace/event.h>

#include "profile.h"

/* Zeroed memory is an empty one. */
struct trace_totals {
	struct st_dict rows;
};

void trace_totals_add(struct trace_totals *totals, const struct systrace_call *call,
		      unsigned int machine);
/* Puts them in place of @profile's own, and leaves @totals empty. */
void trace_totals_move(struct trace_totals *totals, struct st_profile *profile);

#endif /* CLI_TRACE_TOTALS_H */
