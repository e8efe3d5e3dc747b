/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The totals of a run: its processes, threads, files and syscalls, and what was lost.
 * They come from a live watch (watch.h) or from a recording.
 *
 * The totals own every row and string, until systrace_totals_free(). They never
 * change, so any number of threads may read them. A row begins with its size and
 * grows only at the end, so never index or step a pointer to one.
 *
 * Durations end in _ns. Instants are nanoseconds on the clock of the run's events.
 * Names are raw bytes from the traced programs: escape them before printing.
 */
#ifndef SYSTRACE_TOTALS_H
#define SYSTRACE_TOTALS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "systrace_records.h"

struct systrace_timeline;
struct systrace_totals;

/* Arrays by enum st_bucket and enum st_reason have room to spare, which holds zeros. */
#define SYSTRACE_BUCKET_SLOTS 16
#define SYSTRACE_REASON_SLOTS 48

/* "disk", and "disk.sync". NULL for a number past the last that this library knows. */
const char *systrace_totals_bucket_name(unsigned int bucket);
const char *systrace_totals_reason_name(unsigned int reason);

/*
 * Reads a file from "systrace record" once, from start to end; "-" is standard input.
 * If "timeline" is not NULL, the file becomes a primary source of it, and it is run.
 *
 * Damage is no failure: what can be read is returned, with a loss. Returns 0, what a
 * callback of the timeline failed with, or as systrace_timeline_add_recording().
 */
int systrace_totals_read(const char *path, struct systrace_timeline *timeline,
			 struct systrace_totals **totals);
/* Takes NULL. */
void systrace_totals_free(struct systrace_totals *totals);

struct systrace_summary {
	uint32_t size;		/* the caller sets it to sizeof(struct systrace_summary) */
	uint32_t scope;		/* enum st_scope */
	uint32_t collect;	/* enum st_collect: the counters that were kept */
	uint32_t machine;	/* as in ELF; it picks the syscall table */
	uint64_t begin;
	uint64_t begin_realtime;	/* the same instant on CLOCK_REALTIME */
	uint64_t wall_ns;
	uint64_t lost;		/* the sum of the losses: 0 if the totals are exact */
	uint64_t held_ns;	/* how long full rings held threads */
	/* Summed over all threads. */
	uint64_t bucket_ns[SYSTRACE_BUCKET_SLOTS];
	uint64_t reason_ns[SYSTRACE_REASON_SLOTS];
	uint64_t idle_ns;	/* the part of those spent waiting for work or for children */
};

/* Fills in "size" bytes, with zeros past what the library has. -EINVAL if "size" is not set. */
int systrace_totals_summary(const struct systrace_totals *totals, struct systrace_summary *summary);

/*
 * One exec, or a fork that never execs. What found no room in the module's tables
 * belongs to a stand-in named "[overflow]", whose id is 0 and which is not listed.
 * So does block I/O that is no one process's, to one named "[kernel]".
 */
struct systrace_process {
	uint32_t size;
	uint32_t id;			/* its index plus one */
	uint64_t key;			/* as systrace_event.process */
	struct systrace_process *parent;	/* NULL if not watched; always has a lower id */
	struct systrace_process *first_child, *next_sibling;
	uint32_t flags;			/* enum st_process_flags */
	uint32_t pid, ppid;
	uint32_t status;		/* as wait() gives it, with ST_PROCESS_EXITED */
	uint32_t thread_count;
	char comm[ST_COMM_LEN + 1];
	uint64_t begin, end;		/* "end" is 0 while it runs */
	uint64_t max_rss_kb;
	/* Summed over its threads, for this exec only and without its children. */
	uint64_t lifetime_ns;
	uint64_t bucket_ns[SYSTRACE_BUCKET_SLOTS];
	struct st_usage usage;
	uint64_t own_max_rss_kb;	/* since its own exec or fork; 0 if not known */
	uint64_t creator_key;		/* of the process that made it, if that is not its parent */
};

/* Errnos and latency bins, in ascending order of key: see struct st_count. */
struct systrace_counts {
	struct st_count *items;
	size_t count;
	size_t room;			/* private */
};

/* In ascending order of reason. */
struct systrace_waits {
	struct st_reason_waits *items;
	size_t count;
	size_t room;			/* private */
};

/* All that one process did with one file, socket or lock. */
struct systrace_file_total {
	uint32_t size;
	uint8_t type;			/* enum st_type */
	uint8_t family;			/* of a socket */
	uint8_t reason;			/* enum st_reason: for which it was waited on longest */
	struct systrace_process *process;
	const char *name;		/* equal names are the same pointer */
	uint64_t first, last;		/* when it was used */
	struct st_io io;
	struct st_file_pages pages;	/* with ST_COLLECT_PAGES */
	struct systrace_counts errnos;	/* with ST_COLLECT_DETAIL */
	struct systrace_waits reasons;	/* they sum to the waits in "io" */
	const char *host_name;		/* its path for the program that watched, or NULL */
	/*
	 * The name, and where that leads if it leads to different places for different processes,
	 * as in containers. Equal labels are the same pointer, and stand for one file.
	 */
	const char *label;
	uint64_t idle_ns;		/* the part of io.wait_ns that was a wait for work */
	/* For a connection or a listener, else NULL: the far end, or if "serves" the listening end. */
	const char *peer;
	bool serves;
};

/* Its buckets sum to its lifetime, and so do its reasons. */
struct systrace_thread {
	uint32_t size;
	uint32_t tid, pid, ppid;	/* all 0 in the overflow row */
	struct systrace_process *process;	/* its last */
	char comm[ST_COMM_LEN + 1];
	/* What it was doing when the totals were taken. */
	char state;			/* as in /proc/PID/stat */
	uint8_t reason;			/* enum st_reason, or ST_REASON_ENDED */
	const struct systrace_file_total *waits_on;	/* or NULL */
	uint64_t since;

	uint64_t begin, lifetime_ns;
	uint64_t bucket_ns[SYSTRACE_BUCKET_SLOTS];
	uint64_t reason_ns[SYSTRACE_REASON_SLOTS];
	struct st_usage usage;

	/* The part of its lifetime, and of each reason, spent waiting for work or for children. */
	uint64_t idle_ns;
	uint64_t idle_reason_ns[SYSTRACE_REASON_SLOTS];
	bool idle;			/* its present wait is such */
	/* Where it was last. Each is NULL if it is not known, and so is the top cgroup's container. */
	const char *cgroup, *container;
};

/* A command that had a CPU while watched threads waited for it. */
struct systrace_neighbour {
	uint32_t size;
	char comm[ST_COMM_LEN + 1];	/* "[unknown]" for what could not be told apart */
	const char *cgroup, *container;	/* as a thread's */
	uint64_t ns;			/* summed over the threads that waited */
};

/* One thread's use of one syscall. */
struct systrace_call_total {
	uint32_t size;
	uint32_t tid;
	struct systrace_process *process;
	const struct systrace_thread *thread;	/* NULL if its row was lost */
	uint32_t nr;			/* or ST_NR_OVERFLOW */
	uint16_t op;			/* enum st_op */
	bool compat;			/* a number of the 32-bit table */
	uint64_t calls, errors, total_ns, min_ns, max_ns, off_cpu_ns;
	/* These two need ST_COLLECT_DETAIL. */
	__uint128_t squares;		/* the sum of the squared durations */
	struct systrace_counts counts;
};

/* One cause of loss that occurred. */
struct systrace_loss {
	uint32_t size;
	const char *key;		/* as in JSON: "threads" */
	const char *text;		/* what one count stands for */
	const char *cure;		/* or NULL */
	uint64_t count;
};

/*
 * The row at an index from 0, or NULL past the last. Processes and threads are in
 * order of beginning, and files in order of first use. Calls need ST_COLLECT_CALLS,
 * and without it a file has only its waits.
 */
const struct systrace_process *systrace_totals_process(const struct systrace_totals *totals,
						       size_t index);
const struct systrace_thread *systrace_totals_thread(const struct systrace_totals *totals,
						     size_t index);
const struct systrace_file_total *systrace_totals_file(const struct systrace_totals *totals,
						       size_t index);
const struct systrace_call_total *systrace_totals_call(const struct systrace_totals *totals,
						       size_t index);
/* The largest first. They need ST_COLLECT_NEIGHBOURS. */
const struct systrace_neighbour *systrace_totals_neighbour(const struct systrace_totals *totals,
							   size_t index);
const struct systrace_loss *systrace_totals_loss(const struct systrace_totals *totals,
						 size_t index);

#endif /* SYSTRACE_TOTALS_H */
