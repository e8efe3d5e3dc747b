// SPDX-License-Identifier: GPL-2.0
/* Watches and their snapshots. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device.h"

#define BUCKET_NAME(id, name) name,
#define LOSS_KEY(id, key, text) key,
#define REASON_ROW(id, bucket, name) { ST_BUCKET_##bucket, name },

static const char *const bucket_names[] = { ST_BUCKET_LIST(BUCKET_NAME) };
static const struct {
	enum st_bucket bucket;
	const char *name;
} reasons[] = { ST_REASON_LIST(REASON_ROW) };

int t_watch_try(struct st_config config)
{
	int watch = open(T_DEVICE, O_RDWR | O_CLOEXEC), error;

	config.size = sizeof(config);
	if (watch < 0)
		return -errno;
	if (!ioctl(watch, ST_IOC_START, &config))
		return watch;
	error = errno;
	close(watch);
	return -error;
}

int t_watch(struct st_config config)
{
	int watch = t_watch_try(config);

	if (watch < 0)
		t_die("starting a watch: %s", strerror(-watch));
	return watch;
}

static int watch_process(enum st_scope scope, pid_t pid, unsigned int collect)
{
	return t_watch((struct st_config){
		.scope = scope, .collect = collect, .pids = (uintptr_t)&pid, .pid_count = 1,
	});
}

int t_watch_pid(pid_t pid, unsigned int collect)
{
	return watch_process(ST_SCOPE_PIDS, pid, collect);
}

int t_watch_command(pid_t pid, unsigned int collect)
{
	return watch_process(ST_SCOPE_COMMAND, pid, collect);
}

int t_watch_cgroup(const char *path, unsigned int collect)
{
	int fd = (int)t_must(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	int watch = t_watch((struct st_config){
		.scope = ST_SCOPE_CGROUP, .collect = collect, .cgroup_fd = fd,
	});

	close(fd);
	return watch;
}

static void check_framing(struct t_totals totals)
{
	const struct st_record *record = NULL;

	for (size_t at = 0; at < totals.size; at += record->size) {
		record = (const void *)((const char *)totals.summary + at);
		if (totals.size - at < sizeof(*record) || record->size < sizeof(*record) ||
		    record->size % 8 || record->size > totals.size - at)
			t_die("the snapshot has a bad record at byte %zu", at);
	}
	if (!record || totals.summary->h.type != ST_REC_SUMMARY || record->type != ST_REC_END)
		t_die("the snapshot does not run from SUMMARY to END");
}

static void check_sums(struct t_totals totals)
{
	t_for_each(thread, THREAD, thread, totals) {
		uint64_t sum = 0;
		bool sane = true;

		for (int i = 0; i < ST_REASON_SLOTS; i++) {
			sum += thread->reason_ns[i];
			sane &= thread->reason_ns[i] <= thread->lifetime_ns;
		}
		if (!sane || sum != thread->lifetime_ns) {
			t_describe(totals, (pid_t)thread->h.tid);
			t_die("the reasons of thread %u do not sum to its lifetime", thread->h.tid);
		}
	}
}

bool t_is_kernel_address(uint64_t word)
{
	/* A small negative number is none, nor is a 32-bit id followed by a descriptor of -1. */
	if (word >> 32 == UINT32_MAX)
		return (int32_t)word < -(1 << 24);
	return word >> 56 == 0xff;
}

bool t_has_kernel_address(const char *text)
{
	const char *hex = "0123456789abcdef";

	for (; *text; text++) {
		if (*text == 'f' && strspn(text, hex) >= 16 &&
		    t_is_kernel_address(strtoull(text, NULL, 16)))
			return true;
		if (*text == '1' && t_is_kernel_address(strtoull(text, NULL, 10)))
			return true;
	}
	return false;
}

static void check_no_kernel_address(const struct st_record *record, size_t size)
{
	const uint64_t *words = (const void *)record;

	for (size_t i = 1; i < size / sizeof(*words); i++)
		if (t_is_kernel_address(words[i]))
			t_die("word %zu of a record of type %d is %lx", i, record->type, words[i]);
}

static void check_secrets(struct t_totals totals)
{
	t_for_each(process, PROCESS, process, totals)
		check_no_kernel_address(&process->h, offsetof(struct st_rec_process, comm));
	t_for_each(thread, THREAD, thread, totals)
		check_no_kernel_address(&thread->h, offsetof(struct st_rec_thread, comm));
	t_for_each(file, FILE, file, totals) {
		char *name = t_file_name(file);

		check_no_kernel_address(&file->h, sizeof(*file));
		if (t_has_kernel_address(name))
			t_die("a name has a kernel address: %s", name);
		free(name);
	}
}

struct t_totals t_snapshot(int watch, enum st_snapshot_kind kind)
{
	struct t_totals totals;

	t_must(ioctl(watch, ST_IOC_SNAPSHOT, kind));
	totals.summary = (const void *)t_read_fd(watch, &totals.size);
	if (!totals.summary)
		t_die("reading a snapshot: %m");
	check_framing(totals);
	check_sums(totals);
	check_secrets(totals);
	return totals;
}

struct t_totals t_watch_end(int watch)
{
	struct t_totals totals;

	t_must(ioctl(watch, ST_IOC_STOP));
	totals = t_snapshot(watch, ST_SNAPSHOT_WATCH);
	close(watch);
	return totals;
}

void t_totals_free(struct t_totals totals)
{
	free((void *)totals.summary);
}

const void *t_next(struct t_totals totals, const void *record, enum st_record_type type)
{
	const struct st_record *next = record ?: totals.summary;

	while (next->type != ST_REC_END) {
		next = (const void *)((const char *)next + next->size);
		if (next->type == type)
			return next;
	}
	return NULL;
}

long t_count(struct t_totals totals, enum st_record_type type)
{
	const struct st_record *record = NULL;
	long count = 0;

	while ((record = t_next(totals, record, type)))
		count += record->tid != 0;
	return count;
}

uint64_t t_lost(struct t_totals totals)
{
	uint64_t lost = 0;

	for (int i = 0; i < ST_LOSS_SLOTS; i++)
		lost += totals.summary->lost[i];
	return lost;
}

const struct st_rec_thread *t_thread_find(struct t_totals totals, pid_t tid)
{
	t_for_each(thread, THREAD, thread, totals)
		if (thread->h.tid == tid)
			return thread;
	return NULL;
}

const struct st_rec_thread *t_thread(struct t_totals totals, pid_t tid)
{
	const struct st_rec_thread *thread = t_thread_find(totals, tid);

	if (!thread)
		t_die("thread %d is not among the watch's %ld", tid, t_count(totals, ST_REC_THREAD));
	return thread;
}

uint64_t t_bucket_ns(const struct st_rec_thread *thread, enum st_bucket bucket)
{
	uint64_t sum = 0;

	for (int i = 0; i < ST_REASONS; i++)
		if (reasons[i].bucket == bucket)
			sum += thread->reason_ns[i];
	return sum;
}

const char *t_reason_name(enum st_reason reason)
{
	if (reason >= ST_REASONS)
		return "unknown";
	return t_format("%s.%s", bucket_names[reasons[reason].bucket], reasons[reason].name);
}

char *t_file_name(const struct st_rec_file *file)
{
	return t_format("%.*s", file->name_length, (const char *)(file->counts + file->count_count));
}

struct st_io t_file_io(struct t_totals totals, pid_t tid, const char *glob)
{
	union {
		struct st_io io;
		uint64_t counters[sizeof(struct st_io) / sizeof(uint64_t)];
	} sum = {}, row;

	t_for_each(file, FILE, file, totals) {
		char *name = t_file_name(file);

		row.io = file->io;
		if ((tid == T_ANY || file->h.tid == tid) && !fnmatch(glob, name, 0))
			for (size_t i = 0; i < sizeof(sum) / sizeof(uint64_t); i++)
				sum.counters[i] += row.counters[i];
		free(name);
	}
	return sum.io;
}

uint64_t t_calls(struct t_totals totals, pid_t tid, long nr)
{
	uint64_t calls = 0;

	t_for_each(call_total, CALL_TOTAL, total, totals)
		if ((tid == T_ANY || total->h.tid == tid) && (nr == T_ANY || total->nr == nr))
			calls += total->calls;
	return calls;
}

void t_describe(struct t_totals totals, pid_t tid)
{
	const struct st_rec_thread *thread = t_thread(totals, tid);

	fprintf(stderr, "# thread %d (%.16s) lived %llu ns:\n", tid, thread->comm,
		thread->lifetime_ns);
	for (int i = 0; i < ST_REASON_SLOTS; i++)
		if (thread->reason_ns[i])
			fprintf(stderr, "#   %12llu %s\n", thread->reason_ns[i], t_reason_name(i));
	t_for_each(file, FILE, file, totals)
		if (file->h.tid == tid && file->io.waits)
			fprintf(stderr, "#   %12llu in %llu waits on \"%s\"\n", file->io.wait_ns,
				file->io.waits, t_file_name(file));
}

void t_describe_losses(struct t_totals totals)
{
	static const char *const keys[] = { ST_LOSS_LIST(LOSS_KEY) };

	for (int i = 0; i < ST_LOSSES; i++)
		if (totals.summary->lost[i])
			fprintf(stderr, "# lost %llu: %s\n", totals.summary->lost[i], keys[i]);
}

struct st_ring_page *t_ring_map(int watch, unsigned int cpu, size_t ring_size)
{
	size_t length = getpagesize() + 2 * ring_size;
	void *ring = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, watch,
			  (off_t)(cpu * length));

	if (ring == MAP_FAILED)
		t_die("mapping ring %u: %m", cpu);
	return ring;
}
