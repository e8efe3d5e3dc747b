/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the answer, in text or JSON. */
#ifndef CLI_WHY_REPORT_H
#define CLI_WHY_REPORT_H

#include <systrace/path.h>

#include "report/columns.h"

extern const struct layout why_causes;

void report_causes(struct output *out, const struct options *options, const struct systrace_path *path);
void report_buckets(struct output *out, const struct systrace_path *path);
void report_gaps(struct output *out, const struct systrace_path *path);
void report_path(struct output *out, const struct systrace_path *path);
/* chart.c */
void report_parallelism(struct output *out, const struct systrace_path *path);

#endif /* CLI_WHY_REPORT_H */
