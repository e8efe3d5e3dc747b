/* SPDX-License-Identifier: GPL-2.0 */
/* What must hold in every recording, whatever was recorded. */
#ifndef SELFTESTS_INVARIANTS_H
#define SELFTESTS_INVARIANTS_H

#include <stdio.h>

#include "analysis/path.h"
#include "totals/totals.h"

/* What the events add up to, for one file id. */
struct file_sums {
	uint64_t read_bytes, write_bytes;
};

/* The same for one syscall number. A thread's totals of calls go on across an exec. */
struct call_key {
	uint32_t pid, nr, compat;
};

struct call_sums {
	uint64_t calls, errors;
	uint64_t counted_calls, counted_errors;		/* by the totals */
};

struct run {
	const char *name;
	struct systrace_timeline *timeline;
	struct systrace_totals *totals;
	struct systrace_totals *live;	/* what the recorder itself read at the end, or NULL */
	struct systrace_path *path;

	struct st_dict files, calls;	/* by id; by struct call_key */
	struct st_map exits;		/* a process to its last exit status, plus one */
	struct st_map threads;		/* a tid to the first thread that had it */
	struct st_map at_edges;		/* the pids that were busy as the watch started or stopped */
	struct st_map streamed;		/* the processes that have states */

	FILE *out;
	unsigned int invariant, complaints, broken;
};

#define INVARIANTS(X)								\
	X(WHOLE, whole, "a finished recording is whole")			\
	X(LIFETIMES, lifetimes, "buckets sum to lifetimes")			\
	X(CPU, cpu, "CPU time is within wall time")				\
	X(ROWS, rows, "rows agree with buckets")				\
	X(EVENTS, events, "events agree with totals")				\
	X(PATH, path, "the path has no hole")					\
	X(LIVE, live, "live and recorded results are the same")

#define INVARIANT_ENUM(id, name, text) INVARIANT_##id,
#define INVARIANT_CHECK(id, name, text) void check_##name(struct run *run);

enum invariant { INVARIANTS(INVARIANT_ENUM) };
INVARIANTS(INVARIANT_CHECK)

/* run.c */

/* Reads a recording, and FILE.live if there is one. Returns 0 or a negative errno. */
int run_read(struct run *run, const char *file);
/* Says on @out what is wrong. Returns a bit for each enum invariant that is broken. */
unsigned int run_check(struct run *run, FILE *out);
void run_free(struct run *run);

/* For the checks. */
void complain(struct run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool run_lost(const struct run *run, enum st_loss cause);
/* Whether a part of the file is missing, as when the recorder was killed. */
bool run_is_cut(const struct run *run);
/* Whether the file has these enum st_events, of which none was dropped for @cause. */
bool run_has_all(const struct run *run, unsigned int events, enum st_loss cause);
/* Whether each thread and each file has a row of its own. */
bool run_has_all_rows(const struct run *run);
/* Whether the process's events need not agree: it is at an edge, or is systrace in its own watch. */
bool run_leaves_out(const struct run *run, const struct systrace_process *process);
/* The part of a state that the totals count too. */
uint64_t run_span_ns(const struct run *run, const struct st_track *track, const struct st_span *span);
/* As st_dict_value(), but never NULL. */
void *value_of(struct st_dict *dict, const void *key, size_t size, size_t value_size);

#endif
