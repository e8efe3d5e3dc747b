/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CLI_SYSCALLS_H
#define CLI_SYSCALLS_H

#include "calls.h"
#include "print/output.h"

/* Adds the list that -e was given, or fails. */
void syscalls_choose(struct st_call_set *calls, const char *list);

/* Every row of the table of "systrace syscalls", for "calls", or for all if that is NULL. */
void syscalls_print(struct output *out, const struct st_profile *profile,
		    const struct st_call_set *calls);

#endif /* CLI_SYSCALLS_H */
