// SPDX-License-Identifier: GPL-2.0
/* The kernel's own counters, beside the buckets. */
#include <sys/param.h>

#include "report.h"

struct cell time_usage(const struct systrace_totals *totals, const struct st_usage *usage, uint64_t oncpu_ns,
		       enum time_usage figure)
{
	struct st_usage ticks = *usage;
	uint64_t user_ns, sys_ns;

	if (totals->windowed)
		return cell_null();
	ticks.cpu_ns = (int64_t)MIN(oncpu_ns, INT64_MAX);
	st_usage_split(&ticks, &user_ns, &sys_ns);
	switch (figure) {
	case TIME_USER:
		return cell_uint(user_ns);
	case TIME_SYSTEM:
		return cell_uint(sys_ns);
	case TIME_MINOR_FAULTS:
		return cell_uint(MAX(usage->min_flt, 0));
	case TIME_MAJOR_FAULTS:
		break;
	}
	return cell_uint(MAX(usage->maj_flt, 0));
}
