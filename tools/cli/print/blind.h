/* SPDX-License-Identifier: GPL-2.0 */
/* What the watched kernel could not show, for want of a tracepoint or an option. */
#ifndef CLI_PRINT_BLIND_H
#define CLI_PRINT_BLIND_H

#include "json.h"
#include "totals/totals.h"

/* A sentence on each of these, as enum st_blind, with @between them. The caller frees it; NULL for none. */
char *blind_describe(uint32_t blind, const char *between);
/* Those that can have changed a report on this run. @times says whether it shows where time went. */
uint32_t blind_that_matter(const struct systrace_totals *totals, bool times);
void blind_json(struct json *json, const struct systrace_totals *totals);

#endif /* CLI_PRINT_BLIND_H */
