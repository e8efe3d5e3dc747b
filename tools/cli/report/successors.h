/* SPDX-License-Identifier: GPL-2.0 */
/* Calls that people ask for by an old name, when programs now make another. */
#ifndef CLI_SUCCESSORS_H
#define CLI_SUCCESSORS_H

#include "calls/calls.h"
#include "totals/totals.h"

/* Whether @calls has such a call without those that took its place. */
bool successors_left_out(const struct st_call_set *calls);
/* Warns of each such call that was never made, though one that took its place was. */
void successors_tell(const struct st_call_set *calls, const struct systrace_totals *totals);

#endif /* CLI_SUCCESSORS_H */
