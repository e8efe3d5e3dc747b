/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLI_REPORT_IDLE_H
#define CLI_REPORT_IDLE_H

#include "totals/totals.h"

/* Whether a command took its time mostly by idling, as "sleep 1" does. Its report then ranks idle waits too. */
static inline bool idle_is_the_answer(const struct systrace_totals *totals)
{
	uint64_t busy_ns = 0;

	st_array_for_each(thread, &totals->threads)
		busy_ns += thread->lifetime_ns - thread->idle_ns;
	return totals->scope == ST_SCOPE_COMMAND && busy_ns < totals->wall_ns / 2;
}

#endif /* CLI_REPORT_IDLE_H */
