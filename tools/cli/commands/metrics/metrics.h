/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLI_METRICS_H
#define CLI_METRICS_H

#include <stdio.h>

#include "totals/totals.h"

/* A snapshot of series, in Prometheus's text format. */
void metrics_print(FILE *file, const struct systrace_totals *totals);
/* The same to a file, so that a reader sees all of the old or all of the new. Or fail(). */
void metrics_write(const char *path, const struct systrace_totals *totals);

#endif /* CLI_METRICS_H */
