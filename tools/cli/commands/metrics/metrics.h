/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLI_METRICS_H
#define CLI_METRICS_H

#include <stdio.h>

#include "profile.h"

/* A snapshot of series, in Prometheus's text format. */
void metrics_print(FILE *file, const struct st_profile *profile);
/* The same to a file, so that a reader sees all of the old or all of the new. Or fail(). */
void metrics_write(const char *path, const struct st_profile *profile);

#endif /* CLI_METRICS_H */
