/* SPDX-License-Identifier: GPL-2.0 */
/* systrace top: the change between two snapshots, as rows. */
#ifndef CLI_TOP_H
#define CLI_TOP_H

#include "base/buckets.h"
#include "base/types.h"
#include "report/syscalls.h"

#define TOP_SORTS (5 + ST_BUCKETS)

/* A process or a thread over the last interval. */
struct top_row {
	const struct systrace_process *process;
	const struct systrace_thread *thread;	/* of a process: the most urgent one */
	const char *comm;
	uint32_t id;			/* the pid or the tid */
	uint32_t threads;		/* alive */
	uint64_t lifetime_ns, bucket_ns[ST_BUCKETS];
	uint64_t idle_ns;		/* the part of kwait that is kwait.idle */
	uint64_t read_bytes, write_bytes;
};

struct top {
	bool by_thread;
	unsigned int sort;		/* in top_sort_keys */
	char filter[64];		/* a part of the command, or a whole pid */

	struct systrace_totals *before, *now;	/* "before" is NULL at first */
	uint64_t interval_ns;
	struct top_row total;

	ST_ARRAY(struct top_row) rows;
};

/* rows.c */
/* Makes @totals the present one, and owns it. */
void top_advance(struct top *top, struct systrace_totals *totals);
/* Makes the rows anew, after the view has changed. */
void top_build(struct top *top);
void top_free(struct top *top);
uint64_t top_rate(const struct top *top, uint64_t amount);

/* describe.c */
/* Fills @bar with @width letters and a NUL. Each letter is the bucket of an equal share of the time. */
void top_bar(const struct top_row *row, char *bar, unsigned int width);
/* "uwait.pipe", "running" or "ended". */
const char *top_state(const struct systrace_thread *thread);
/* What it waits on, or NULL. */
const char *top_object(const struct systrace_thread *thread);
uint64_t top_state_ns(const struct top *top, const struct systrace_thread *thread);
/* The state began before the watch, so it has lasted longer than top_state_ns(). */
bool top_state_is_older(const struct systrace_thread *thread);

/* print.c */
extern const struct layout top_layout;
extern const struct sort_key top_sort_keys[TOP_SORTS];
void top_print(const struct top *top, struct output *out, const struct options *options, size_t limit);
/* Text only: the threads, files and calls of a process since the watch began. */
void top_print_process(const struct top *top, struct output *out, const struct systrace_process *process);

#endif /* CLI_TOP_H */
