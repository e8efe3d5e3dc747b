/* SPDX-License-Identifier: GPL-2.0 */
/* The totals of syscalls, added up from events as the module adds them up. */
#ifndef ST_TOTALS_CALL_SUMS_H
#define ST_TOTALS_CALL_SUMS_H

#include <systrace/event.h>

#include "totals/totals.h"

#define ST_ERRNO_MAX 4095

static inline bool st_call_failed(const struct systrace_call *call)
{
	return !call->no_return && call->ret < 0 && call->ret >= -ST_ERRNO_MAX;
}

/* What a total's "op" is for this call. */
uint16_t st_call_total_op(const struct systrace_call *call, unsigned int machine);
/* Sets all of @total but whose it is. These two return 0 or -ENOMEM. */
int st_call_total_add(struct systrace_call_total *total, const struct systrace_call *call, unsigned int machine);
int st_counts_add_one(struct systrace_counts *counts, uint32_t key);

#endif /* ST_TOTALS_CALL_SUMS_H */
