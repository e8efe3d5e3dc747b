/* SPDX-License-Identifier: GPL-2.0 */
/* What "systrace syscalls" shares with "systrace trace". */
#ifndef CLI_SYSCALLS_H
#define CLI_SYSCALLS_H

#include "args/who.h"
#include "calls.h"
#include "print/output.h"

enum syscalls_order { BY_TIME, BY_CPU, BY_CALLS, BY_ERRORS, BY_MAX, BY_NAME };

/* Zeroed, it is every call of everyone, by time. */
struct syscalls_view {
	enum syscalls_order order;
	struct st_call_set calls;
	struct who who;
};

/* Adds the list that -e was given, or fails. */
void syscalls_choose(struct st_call_set *calls, const char *list);
void syscalls_print(struct output *out, const struct st_profile *profile,
		    const struct syscalls_view *view, bool per_thread, size_t limit);

#endif /* CLI_SYSCALLS_H */
