/* SPDX-License-Identifier: GPL-2.0 */
/* What made a flight recorder save. */
#ifndef CLI_SAVED_H
#define CLI_SAVED_H

#include "json.h"
#include "totals/totals.h"

/* "a signal asked for it", escaped. @totals may be NULL, and then no file is named. The caller frees it. */
char *saved_cause(const struct st_rec_saved *saved, const struct st_stalls *stalls, const struct systrace_totals *totals);
/* What a stall waited on, or NULL. */
const char *stall_label(const struct systrace_totals *totals, const struct st_rec_stall *stall);
/* These two are for a save's totals: a line or two without the last newline, which the caller frees; and the key "save". */
char *saved_describe(const struct systrace_totals *totals);
void saved_json(struct json *json, const struct systrace_totals *totals);

#endif /* CLI_SAVED_H */
