/* SPDX-License-Identifier: GPL-2.0 */
/* Totals for each syscall, as "syscalls", "trace" and "top" show them. */
#ifndef CLI_REPORT_SYSCALLS_H
#define CLI_REPORT_SYSCALLS_H

#include "args/who.h"
#include "calls/calls.h"
#include "columns.h"

/* Zeroed, it is every call of everyone, by time. */
struct syscalls_view {
	const char *order;			/* a column's key */
	struct st_call_set calls;
	struct who who;
	const struct systrace_process *process;	/* only this one */
	bool per_thread;
};

struct syscall_row {
	struct syscall_key {
		/* These three only in a view per thread. */
		const struct systrace_process *process;
		const struct systrace_thread *thread;
		uint32_t tid;
		char name[ST_CALL_NAME_MAX];
	} key;
	struct latency latency;
	uint64_t errors, off_cpu_ns;
	struct systrace_counts errnos;
	uint64_t weight;
	const uint64_t *thread_weight;
};

struct syscall_rows {
	struct st_dict index, threads;

	ST_ARRAY(struct syscall_row) sorted;
	uint64_t calls, errors, total_ns;
};

extern const struct layout syscalls_layout, syscalls_thread_layout;

/* Adds the list that -e was given, or fails. */
void syscalls_choose(struct st_call_set *calls, const char *list);
/* How many of the view's totals are WHO_AT_TIMES. */
uint64_t syscalls_renamed(const struct systrace_totals *totals, const struct syscalls_view *view);
struct syscall_rows syscalls_gather(const struct systrace_totals *totals, const struct syscalls_view *view);
void syscalls_free(struct syscall_rows *rows);
/* Those two, and the table between them. */
void syscalls_print(struct output *out, const struct options *options, const struct systrace_totals *totals,
		    const struct syscalls_view *view, size_t limit);

#endif /* CLI_REPORT_SYSCALLS_H */
