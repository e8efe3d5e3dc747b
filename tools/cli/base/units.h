/* SPDX-License-Identifier: GPL-2.0 */
/* Quantities as people write them. util/units.h prints them. */
#ifndef CLI_UNITS_H
#define CLI_UNITS_H

#include <stdbool.h>

#include "util/units.h"

/* Each returns false unless all of @text is one such value that fits. */
bool parse_time(const char *text, uint64_t unit_ns, uint64_t *ns);	/* 10, 1.5s, 200ms, 2m */
bool parse_size(const char *text, uint64_t *bytes);			/* 512, 4k, 1.5MiB */
bool parse_count(const char *text, uint64_t *count);

#endif /* CLI_UNITS_H */
