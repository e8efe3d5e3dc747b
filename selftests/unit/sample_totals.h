/* SPDX-License-Identifier: GPL-2.0 */
/* The totals of a small imagined build, as the module would give them. */
#ifndef SELFTESTS_SAMPLE_TOTALS_H
#define SELFTESTS_SAMPLE_TOTALS_H

#include <string.h>

#include "sources/record/records.h"
#include "systrace.h"
#include "testlib.h"

#define SAMPLE_BEGIN (100 * T_SECOND)

static inline struct st_rec_process *add_process(struct st_records *records, uint64_t key,
						 uint64_t parent, uint32_t pid, int begin_ms,
						 const char *comm)
{
	struct st_rec_process *process;

	records->tid = pid;
	process = st_records_add(records, ST_REC_PROCESS, sizeof(*process));
	process->id = key;
	process->parent = parent;
	process->begin = SAMPLE_BEGIN + begin_ms * T_MS;
	memcpy(process->comm, comm, strlen(comm));
	return process;
}

/* A thread that ran for @cpu_ms and waited for @wait_ms. */
static inline void add_thread(struct st_records *records, uint64_t key, const char *comm,
			      int cpu_ms, enum st_reason reason, int wait_ms)
{
	struct st_rec_thread *thread = st_records_add(records, ST_REC_THREAD, sizeof(*thread));

	thread->process = key;
	thread->pid = records->tid;
	thread->begin = SAMPLE_BEGIN + 1000 - records->tid;
	thread->reason = ST_REASON_ENDED;
	thread->reason_ns[ST_REASON_ONCPU] = cpu_ms * T_MS;
	thread->reason_ns[reason] = wait_ms * T_MS;
	thread->lifetime_ns = (cpu_ms + wait_ms) * T_MS;
	memcpy(thread->comm, comm, strlen(comm));
}

static inline struct st_rec_file *add_file(struct st_records *records, uint64_t key, uint32_t id,
					   enum st_type type, const char *name, int wait_ms)
{
	struct st_rec_file *file;
	size_t length = strlen(name);

	file = st_records_add(records, ST_REC_FILE, sizeof(*file) + sizeof(struct st_count) + length);
	file->process = key;
	file->id = id;
	file->inode = 77;
	file->type = type;
	file->reason = type == ST_TYPE_DISK ? ST_REASON_SYNC : ST_REASON_TCP;
	file->io = (struct st_io){ .errors = 1, .waits = 2, .wait_ns = wait_ms * T_MS };
	file->count_count = 1;
	file->counts[0] = (struct st_count){ .key = 9 - id % 2, .count = 1 };
	file->name_length = length;
	memcpy(&file->counts[1], name, length);
	return file;
}

/* sh waits 5 s for two runs of cc and for a fetch, then becomes sleep for 1 s. */
static inline struct st_records sample_totals(uint64_t lost_threads)
{
	struct st_records records = {};
	struct st_rec_summary *summary = st_records_add(&records, ST_REC_SUMMARY, sizeof(*summary));
	struct st_rec_process *process;
	struct st_rec_call_total *call;

	summary->begin = SAMPLE_BEGIN;
	summary->end = SAMPLE_BEGIN + 6 * T_SECOND;
	summary->scope = ST_SCOPE_COMMAND;
	summary->lost[ST_LOSS_THREADS] = lost_threads;

	add_process(&records, 50, 90, 10, 5000, "sleep")->carried_ns[ST_BUCKET_UWAIT] = -5 * T_SECOND;
	add_thread(&records, 50, "sleep", 0, ST_REASON_CHILD, 5000);
	((struct st_rec_thread *)(records.bytes + records.size))[-1].reason_ns[ST_REASON_SLEEP] = T_SECOND;
	((struct st_rec_thread *)(records.bytes + records.size))[-1].lifetime_ns += T_SECOND;
	call = st_records_add(&records, ST_REC_CALL_TOTAL, sizeof(*call));
	call->process = 50;
	call->calls = 3;

	process = add_process(&records, 90, 0, 10, 0, "sh");
	process->h.flags = ST_PROCESS_REPLACED;
	process->carried_ns[ST_BUCKET_UWAIT] = 5 * T_SECOND;

	add_process(&records, 60, 90, 9, 0, "cc");
	add_thread(&records, 60, "cc", 3000, ST_REASON_SYNC, 500);
	add_file(&records, 60, 1, ST_TYPE_DISK, "/tmp/a.o", 200);
	add_file(&records, 60, 2, ST_TYPE_DISK, "/tmp/a.o", 300);

	add_process(&records, 70, 90, 12, 20, "cc");
	add_thread(&records, 70, "cc", 2000, ST_REASON_RUNQUEUE, 1500);

	add_process(&records, 80, 90, 13, 30, "get\033\xff");
	add_thread(&records, 80, "get\033\xff", 0, ST_REASON_TCP, 2000);
	add_file(&records, 80, 3, ST_TYPE_NET, "tcp:[77]", 0)->h.flags = ST_FILE_UNCONNECTED;
	add_file(&records, 80, 4, ST_TYPE_NET, "tcp:127.0.0.1:5->127.0.0.1:80", 2000);

	st_records_add(&records, ST_REC_END, sizeof(struct st_record));
	return records;
}

#endif /* SELFTESTS_SAMPLE_TOTALS_H */
