/* SPDX-License-Identifier: GPL-2.0 */
/* Who had the CPU while watched threads waited for it. */
#ifndef CLI_REPORT_NEIGHBOURS_H
#define CLI_REPORT_NEIGHBOURS_H

#include "columns.h"

/* Text has the table only if those waits are a twentieth of @busy_ns, the time that the report explains. */
void neighbours_print(struct output *out, const struct options *options, const struct systrace_totals *totals,
		      uint64_t busy_ns, unsigned int indent);

#endif /* CLI_REPORT_NEIGHBOURS_H */
