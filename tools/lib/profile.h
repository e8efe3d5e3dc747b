/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A snapshot's records, checked, parsed and joined: all the totals of a watch.
 *
 * The profile owns everything that it points to. Text is raw, and ends with a
 * NUL. Instants are on the module's clock, and st_profile_offset() makes them
 * relative. Each row's "process" is set: the overflow rows, and rows whose
 * process is unknown, belong to profile->overflow, whose id and pid are 0.
 */
#ifndef ST_PROFILE_H
#define ST_PROFILE_H

#include "containers.h"
#include "names.h"
#include "systrace.h"

struct st_process {
	uint32_t id;			/* from 1, in order of beginning: its index plus one */
	uint32_t flags;			/* enum st_process_flags */
	uint64_t key;			/* the module's id for it, as in events */
	struct st_process *parent;	/* NULL if not watched; always has a lower id */
	struct st_process *first_child, *next_sibling;
	uint32_t pid, ppid;
	uint32_t status;		/* as wait() gives it, with ST_PROCESS_EXITED */
	uint32_t thread_count;
	uint64_t begin, end;		/* "end" is 0 while it runs */
	uint64_t max_rss_kb;
	/* Its own, for this exec: the sums of its threads, with what was carried. */
	uint64_t lifetime_ns;
	uint64_t bucket_ns[ST_BUCKETS];
	struct st_usage usage;
	char comm[ST_COMM_LEN + 1];
};

struct st_thread {
	struct st_process *process;	/* its last */
	uint32_t tid, pid, ppid;	/* all 0 in the overflow row */
	uint8_t reason;			/* now: enum st_reason, or ST_REASON_ENDED */
	char state;
	char comm[ST_COMM_LEN + 1];
	const struct st_file *waits_on;	/* now, or NULL */
	uint64_t begin, lifetime_ns, since;
	uint64_t bucket_ns[ST_BUCKETS];
	uint64_t reason_ns[ST_REASONS];
	struct st_usage usage;
};

/* A sparse table of errnos and latency bins, in ascending order of key. */
struct st_counts {
	struct st_count *items;
	size_t count, room;
};

/* All that one process did with one file, peer or lock: its uses, summed by type and name. */
struct st_file {
	struct st_process *process;
	const char *name;		/* equal names are the same pointer */
	uint8_t type;			/* enum st_type */
	uint8_t family;
	uint8_t reason;			/* of its use that waited longest */
	uint64_t first, last;
	struct st_io io;
	struct st_file_pages pages;
	struct st_counts errnos;
};

/* One FILE record: a thread's use of a file under one number. */
struct st_file_use {
	struct st_file *file;		/* has the process, and the best name */
	uint32_t id;			/* as in events */
	uint32_t tid;
	int32_t fd;
	uint8_t flags;			/* enum st_file_flags */
	uint8_t reason;
	uint64_t inode, first, last;
	struct st_io io;
	struct st_file_pages pages;
	struct st_counts errnos;
};

/* One thread's totals for one syscall. */
struct st_call_total {
	struct st_process *process;
	const struct st_thread *thread;	/* NULL if its THREAD is missing */
	uint32_t tid;
	uint32_t nr;			/* or ST_NR_OVERFLOW */
	uint16_t op;
	bool compat;
	uint64_t calls, errors, total_ns, min_ns, max_ns, off_cpu_ns;
	__uint128_t squares;
	struct st_counts counts;
};

struct st_series {
	const char *cgroup;
	char comm[ST_COMM_LEN + 1];
	uint64_t bucket_ns[ST_BUCKETS];
	uint64_t read_bytes, write_bytes;
};

/* One cause of loss that occurred. */
struct st_lost {
	const char *key;		/* "threads" */
	const char *text;		/* what one count stands for */
	const char *cure;		/* or NULL */
	uint64_t count;
};

struct st_profile {
	uint64_t begin, end, wall_ns;
	uint64_t begin_realtime;
	uint32_t scope, collect, page_size;
	uint16_t machine;		/* ELF's number: this one's, unless a reader changes it */
	bool stopped;
	uint64_t held_ns, holds_cut;	/* as in struct st_rec_summary */
	struct st_process overflow;
	bool from_upt;			/* no threads, files or exit statuses are known */

	ST_ARRAY(struct st_process) processes;	/* by id, without "overflow" */
	ST_ARRAY(struct st_thread) threads;	/* by beginning, the overflow row last */
	ST_ARRAY(struct st_file) files;
	ST_ARRAY(struct st_file_use) uses;	/* by first use */
	ST_ARRAY(struct st_call_total) calls;
	ST_ARRAY(struct st_series) series;

	ST_ARRAY(struct st_lost) losses;
	uint64_t lost;			/* their sum: 0 if the profile is exact */

	/* Private. */
	struct st_map process_keys, use_ids;
	struct st_dict names;
};

/*
 * @bytes need no alignment and are not kept. Returns -EBADMSG if a record is
 * malformed, or -ENOMEM. A snapshot without its SUMMARY or END, even an empty
 * one, gives what it has, and a loss.
 */
int st_profile_parse(const void *bytes, size_t size, struct st_profile **profile);
void st_profile_free(struct st_profile *profile);

/* By the ids that events use; NULL if there is none. */
struct st_process *st_profile_process(const struct st_profile *profile, uint64_t key);
struct st_file_use *st_profile_use(const struct st_profile *profile, uint32_t id);

/* The profile's one copy of a text of at most @length bytes. NULL for lack of memory. */
const char *st_profile_intern(struct st_profile *profile, const char *text, size_t length);

/* Adds to a cause, such as one of userspace's own. The strings are copied. */
int st_profile_add_loss(struct st_profile *profile, const char *key, uint64_t count,
			const char *text, const char *cure);

/* Nanoseconds from the beginning of the watch to @time, or 0 if it was earlier. */
static inline uint64_t st_profile_offset(const struct st_profile *profile, uint64_t time)
{
	return time > profile->begin ? time - profile->begin : 0;
}

/* Sums, for reports that merge rows further. */
void st_io_add(struct st_io *sum, const struct st_io *io);
void st_file_pages_add(struct st_file_pages *sum, const struct st_file_pages *pages);
void st_usage_add(struct st_usage *sum, const struct st_usage *usage);
/* @sum begins zeroed, and is freed with st_array_free(). Returns 0 or -ENOMEM. */
int st_counts_add(struct st_counts *sum, const struct st_counts *counts);
/* Splits the CPU time as getrusage does. */
void st_usage_split(const struct st_usage *usage, uint64_t *user_ns, uint64_t *sys_ns);

#endif /* ST_PROFILE_H */
