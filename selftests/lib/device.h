/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Watches made straight on the device, so that the module's tests do not depend
 * on the library being right.
 */
#ifndef SELFTESTS_DEVICE_H
#define SELFTESTS_DEVICE_H

#include <sys/syscall.h>
#include <systrace.h>

#include "testlib.h"

#define T_CALLS (ST_COLLECT_TIME | ST_COLLECT_CALLS)

/* Returns the watch's descriptor, or a negative errno. Fills in config.size. */
int t_watch_try(struct st_config config);
int t_watch(struct st_config config);
int t_watch_pid(pid_t pid, unsigned int collect);
int t_watch_command(pid_t pid, unsigned int collect);
int t_watch_cgroup(const char *path, unsigned int collect);

struct t_totals {
	const struct st_rec_summary *summary;
	size_t size;
};

/*
 * Fails unless the snapshot is whole, each thread's reasons sum to its lifetime,
 * and it holds no kernel address.
 */
struct t_totals t_snapshot(int watch, enum st_snapshot_kind kind);
/* Stops the watch, takes its snapshot and closes it. */
struct t_totals t_watch_end(int watch);
void t_totals_free(struct t_totals totals);

/* The next record of this type, after "record" or from the start if that is NULL. */
const void *t_next(struct t_totals totals, const void *record, enum st_record_type type);
#define t_for_each(type, TYPE, record, totals)						\
	for (const struct st_rec_##type *record = t_next(totals, NULL, ST_REC_##TYPE);	\
	     record; record = t_next(totals, record, ST_REC_##TYPE))

/* Rows of that type, without the overflow row. */
long t_count(struct t_totals totals, enum st_record_type type);
uint64_t t_lost(struct t_totals totals);
const struct st_rec_thread *t_thread_find(struct t_totals totals, pid_t tid);
/* As t_thread_find(), but there must be one. */
const struct st_rec_thread *t_thread(struct t_totals totals, pid_t tid);
uint64_t t_bucket_ns(const struct st_rec_thread *thread, enum st_bucket bucket);
/* As in "uwait.sleep". */
const char *t_reason_name(enum st_reason reason);
char *t_file_name(const struct st_rec_file *file);
/* Sums over the files that match a glob; for all threads, and the overflow row, if tid is T_ANY. */
#define T_ANY (-1)
struct st_io t_file_io(struct t_totals totals, pid_t tid, const char *glob);
uint64_t t_calls(struct t_totals totals, pid_t tid, long nr);
/* The calls of t_call_getpgid(). */
#define t_getpgids(totals, tid) t_calls(totals, tid, SYS_getpgid)
/* Prints what the thread did, to explain a failure. */
void t_describe(struct t_totals totals, pid_t tid);
void t_describe_losses(struct t_totals totals);

struct st_ring_page *t_ring_map(int watch, unsigned int cpu, size_t ring_size);

bool t_is_kernel_address(uint64_t word);
/* In hexadecimal or decimal. */
bool t_has_kernel_address(const char *text);

#endif
