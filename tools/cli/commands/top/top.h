/* SPDX-License-Identifier: GPL-2.0 */
/* systrace top: the change between two snapshots, as rows. */
#ifndef CLI_TOP_H
#define CLI_TOP_H

#include "base/buckets.h"
#include "base/types.h"
#include "report/syscalls.h"

#define TOP_SORTS	(5 + ST_BUCKETS)
#define TOP_IDLE_MARK	'_'

struct st_device;

/* A process or a thread over the last interval. */
struct top_row {
	const struct systrace_process *process;
	const struct systrace_thread *thread;	/* of a process: the most urgent one */
	const char *comm;
	uint32_t id;			/* the pid or the tid */
	uint32_t threads;		/* alive */
	uint64_t lifetime_ns, bucket_ns[ST_BUCKETS];
	uint64_t idle_ns[ST_BUCKETS];	/* the part of each that was a wait for work */
	uint64_t read_bytes, write_bytes;
};

/* When a thread's state began. */
struct top_since {
	uint64_t time;
	bool or_earlier;
};

struct top {
	bool by_thread;
	bool idle;			/* idle waits rank with the others */
	bool all_rows;			/* idle kernel threads have rows, even without "idle" */
	bool narrow;			/* a plain snapshot has no room for all its columns */
	unsigned int sort;		/* in top_sort_keys */
	char filter[64];		/* a part of the command, or a whole pid */

	struct systrace_totals *before, *now;	/* "before" is NULL at first */
	uint64_t interval_ns;
	struct top_row total;
	size_t hidden;			/* idle kernel threads without a row */

	ST_ARRAY(struct top_row) rows;

	struct st_dict ages;		/* by pid and tid: the machine-wide watch's struct top_since */
	struct st_dict symbols;		/* by a process and a futex's name */
	uint64_t next_lookup;		/* of symbols */
};

/* rows.c */
/* Makes @totals the present one, and owns it. */
void top_advance(struct top *top, struct systrace_totals *totals);
/* Makes the rows anew, after the view has changed. */
void top_build(struct top *top);
void top_free(struct top *top);
uint64_t top_rate(const struct top *top, uint64_t amount);

/* order.c */
extern const struct sort_key top_sort_keys[TOP_SORTS];
void top_sort(struct top *top);
/* A process is shown by its thread that has most. */
int top_urgency(const struct top *top, const struct systrace_thread *thread);

/* ages.c */
/* Once top's own watch has started. If the machine-wide one cannot be read, ages stay lower bounds. */
void top_read_ages(struct top *top, struct st_device *device);
void top_take_ages(struct top *top, const struct systrace_totals *machine);
uint64_t top_state_ns(const struct top *top, const struct systrace_thread *thread);
/* No watch saw the state begin, so it has lasted longer than top_state_ns(). */
bool top_state_is_older(const struct top *top, const struct systrace_thread *thread);

/* futexes.c */
/* For live totals, after top_advance(). */
void top_name_futexes(struct top *top);
/* NULL if @file is NULL or no futex, or has none that is known. */
const char *top_symbol(const struct top *top, const struct systrace_file_total *file);

/* describe.c */
uint64_t top_idle_ns(const struct top_row *row);
/* Fills @bar with @width letters and a NUL. Each is the bucket of an equal share of the time, or idle. */
void top_bar(const struct top_row *row, char *bar, unsigned int width);
bool top_is_idle(const struct systrace_thread *thread);
/* "uwait.pipe", "running" or "ended". */
const char *top_state(const struct systrace_thread *thread);
/* The same for people: "idle uwait.poll". */
struct words top_state_words(const struct systrace_thread *thread);
/* What it waits on, or NULL. */
const struct systrace_file_total *top_object(const struct systrace_thread *thread);
/* That by its symbol or else its label, or NULL. */
const char *top_object_name(const struct top *top, const struct systrace_thread *thread);
/* A futex by both its symbol and its address. The caller frees it. */
char *top_whole_name(const struct top *top, const struct systrace_file_total *file);

/* print.c */
void top_print_deadlocks(const struct top *top, struct output *out);
extern const struct layout top_layout;
void top_print(const struct top *top, struct output *out, const struct options *options, size_t limit);
/* Text only: the threads, files and calls of a process since the watch began. */
void top_print_process(const struct top *top, struct output *out, const struct systrace_process *process);

#endif /* CLI_TOP_H */
