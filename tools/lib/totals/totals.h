/* SPDX-License-Identifier: GPL-2.0 */
/* The totals of <systrace/totals.h> from inside: a snapshot's records, checked and joined. */
#ifndef ST_TOTALS_H
#define ST_TOTALS_H

#include <systrace/totals.h>

#include "device/owners.h"
#include "systrace.h"
#include "totals/saved.h"
#include "util/containers.h"
#include "util/names.h"

/* One FILE record: a thread's use of a file under one descriptor number. */
struct st_file_use {
	struct systrace_file_total *file;	/* has the process, and the best name */
	uint32_t id;			/* as in events */
	uint32_t tid;
	int32_t fd;
	uint8_t flags;			/* enum st_file_flags */
	uint8_t reason;
	uint64_t inode, first, last;
	struct st_io io;
	struct st_file_pages pages;
	struct systrace_counts errnos;
	uint64_t idle_ns, image_offset;	/* these three as in struct st_rec_file_more */
	uint32_t image;
};

/* One SERIES record: the machine-wide counters of one command in one cgroup. */
struct st_metrics_row {
	const char *cgroup;
	char comm[ST_COMM_LEN + 1];
	uint64_t bucket_ns[ST_BUCKETS];
	uint64_t read_bytes, write_bytes;
	uint64_t idle_ns[ST_BUCKETS];
};

struct systrace_totals {
	uint64_t begin, end, wall_ns;
	uint64_t begin_realtime;
	uint32_t scope, collect, page_size;
	uint16_t machine;		/* as in ELF */
	bool stopped;
	bool marks_idle;		/* else the only idle waits are those of st_reason_always_idle() */
	uint64_t held_ns, holds_cut, blind;	/* as in struct st_rec_summary */
	struct systrace_process overflow;	/* owns the rows whose process is not known */
	struct systrace_process kernel;		/* owns those of ST_NO_PROCESS */
	bool from_upt;			/* no threads, files or exit statuses are known */
	/*
	 * They are for only part of the run: "wall_ns" up to "end", while "begin" is still the run's.
	 * Of a usage only cpu_ns is then known, and no pages or peaks of memory, but for a process that
	 * passes st_totals_holds_all_of().
	 */
	bool windowed;
	struct st_rec_saved saved;	/* all zero, unless they are a flight recorder's, and so "windowed" */
	struct st_stalls stalls;

	ST_ARRAY(struct systrace_process) processes;	/* by id, without "overflow"; a part's ids have gaps */
	ST_ARRAY(struct systrace_thread) threads;	/* by beginning, the overflow row last */
	ST_ARRAY(struct systrace_file_total) files;
	ST_ARRAY(struct st_file_use) uses;		/* by first use */
	ST_ARRAY(struct systrace_call_total) calls;
	ST_ARRAY(struct systrace_neighbour) neighbours;
	ST_ARRAY(struct st_metrics_row) series;

	struct st_owners owners;			/* of the locks that threads were stuck on */

	ST_ARRAY(struct systrace_loss) losses;
	uint64_t lost;			/* their sum: 0 if the totals are exact */

	/* Private. */
	struct st_map process_keys, use_ids;
	struct st_map titles;		/* by a process's key: what it wrote over its arguments */
	struct st_map neighbour_ids;	/* to a struct systrace_neighbour */
	struct st_map symbols;		/* by the address of a futex's row in "files" */
	struct st_map noted_symbols;	/* by its id: those that the snapshot came with */
	struct st_dict names;
};

/*
 * @bytes need no alignment and are not kept. Returns -EBADMSG if a record is
 * malformed, or -ENOMEM. A snapshot without its SUMMARY or END, even an empty
 * one, gives what it has, and a loss.
 */
int st_totals_parse(const void *bytes, size_t size, struct systrace_totals **totals);
/* The same, but frees @bytes as early as it can. */
int st_totals_parse_and_free(void *bytes, size_t size, struct systrace_totals **totals);
/* The same, but only the losses and the list of processes. */
int st_totals_parse_brief(const void *bytes, size_t size, struct systrace_totals **totals);

/* By the ids that events use; NULL if there is none. */
struct systrace_process *st_totals_find_process(const struct systrace_totals *totals, uint64_t key);
struct st_file_use *st_totals_find_use(const struct systrace_totals *totals, uint32_t id);

/*
 * symbols.c. Looks up the futexes that lie in a program's own data, in that program as it is now,
 * and puts their symbols in their labels. Returns 0 or -ENOMEM.
 */
int st_totals_name_futexes(struct systrace_totals *totals);
/* After that; NULL if the row has none. */
static inline const char *st_totals_symbol(const struct systrace_totals *totals,
					   const struct systrace_file_total *file)
{
	return st_map_get(&totals->symbols, (uintptr_t)file);
}

/* The one copy of a text of at most @length bytes. NULL for lack of memory. */
const char *st_totals_intern(struct systrace_totals *totals, const char *text, size_t length);

/* Adds @count to a cause of loss, which may be one of userspace's own. The strings are copied. */
int st_totals_add_loss(struct systrace_totals *totals, const char *key, uint64_t count,
		       const char *text, const char *cure);

/* Counts a source of events that failed with @error, unless that is 0. */
int st_totals_lose_events(struct systrace_totals *totals, int error);

/* Nanoseconds from the beginning of the watch to @time, or 0 if it was earlier. */
static inline uint64_t st_totals_offset(const struct systrace_totals *totals, uint64_t time)
{
	return time > totals->begin ? time - totals->begin : 0;
}

/* Where the window begins, or else the run. */
static inline uint64_t st_totals_window_begin(const struct systrace_totals *totals)
{
	return totals->windowed ? totals->end - totals->wall_ns : totals->begin;
}

/* Whether the process began and ended within the window, if there is one. */
static inline bool st_totals_holds_all_of(const struct systrace_totals *totals,
					  const struct systrace_process *process)
{
	if (totals->saved.trigger && process->flags & ST_PROCESS_EARLIER)
		return false;
	return !totals->windowed || (process->end && process->begin >= st_totals_window_begin(totals));
}

/* The size of an array that is indexed by the ids of the processes. */
static inline size_t st_totals_id_limit(const struct systrace_totals *totals)
{
	return totals->processes.count ? totals->processes.items[totals->processes.count - 1].id + 1 : 1;
}

/* The part of a row's waits that was no wait for work. */
static inline uint64_t st_file_held_ns(const struct systrace_file_total *file)
{
	return file->io.wait_ns - file->idle_ns;
}

/* Sums, for reports that merge rows further. */
void st_io_add(struct st_io *sum, const struct st_io *io);
void st_file_pages_add(struct st_file_pages *sum, const struct st_file_pages *pages);
void st_usage_add(struct st_usage *sum, const struct st_usage *usage);
void st_usage_subtract(struct st_usage *sum, const struct st_usage *usage);
/* @sum begins zeroed, and is freed with st_array_free(). Returns 0 or -ENOMEM. */
int st_counts_add(struct systrace_counts *sum, const struct systrace_counts *counts);
/* Likewise. */
int st_waits_add(struct systrace_waits *sum, const struct st_reason_waits *waits);
/* Splits the CPU time as getrusage does. */
void st_usage_split(const struct st_usage *usage, uint64_t *user_ns, uint64_t *sys_ns);

#endif /* ST_TOTALS_H */
