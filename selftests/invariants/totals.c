// SPDX-License-Identifier: GPL-2.0
/* The invariants of the totals alone. */
#include <string.h>
#include <sys/param.h>
#include <systrace/timeline.h>

#include "invariants.h"

static uint64_t sum_of(const uint64_t *values, size_t count)
{
	uint64_t sum = 0;

	while (count--)
		sum += values[count];
	return sum;
}

/* Only a recorder that has finished its file leaves its totals. */
void check_whole(struct run *run)
{
	if (run->live && (run_is_cut(run) || !run->totals->stopped))
		complain(run, "a part of it is damaged or missing");
}

void check_lifetimes(struct run *run)
{
	const struct systrace_totals *totals = run->totals;
	uint64_t threads_ns = 0, processes_ns = totals->overflow.lifetime_ns;

	st_array_for_each(thread, &totals->threads) {
		uint64_t buckets = sum_of(thread->bucket_ns, SYSTRACE_BUCKET_SLOTS);
		uint64_t reasons = sum_of(thread->reason_ns, SYSTRACE_REASON_SLOTS);

		if (buckets != thread->lifetime_ns || reasons != thread->lifetime_ns)
			complain(run, "thread %u lived %lu ns, with %lu in buckets and %lu in reasons",
				 thread->tid, thread->lifetime_ns, buckets, reasons);
		/* Totals that are taken on the run read each thread a little after their own clock. */
		if (thread->tid && totals->stopped &&
		    (thread->begin < totals->begin || thread->begin + thread->lifetime_ns > totals->end))
			complain(run, "thread %u lived from %ld for %lu ns, in a run of %lu", thread->tid,
				 (int64_t)(thread->begin - totals->begin), thread->lifetime_ns, totals->wall_ns);
		threads_ns += thread->lifetime_ns;
	}
	st_array_for_each(process, &totals->processes)
		processes_ns += sum_of(process->bucket_ns, SYSTRACE_BUCKET_SLOTS);
	/* They can also catch a thread in the middle of an exec. */
	if (processes_ns != threads_ns && totals->stopped && run_has_all_rows(run))
		complain(run, "threads lived %lu ns, but processes have %lu", threads_ns, processes_ns);
}

void check_cpu(struct run *run)
{
	const struct systrace_totals *totals = run->totals;
	uint32_t cpus = systrace_timeline_info(run->timeline)->cpus;
	uint64_t all_ns = 0;

	if (!totals->stopped || !run_has_all_rows(run))
		return;
	st_array_for_each(process, &totals->processes) {
		/* A thread that went on in the next program counts there. */
		uint32_t threads = process->thread_count + !!(process->flags & ST_PROCESS_REPLACED);
		uint64_t wall_ns = (process->end ?: totals->end) - process->begin;
		uint64_t oncpu_ns = process->bucket_ns[ST_BUCKET_ONCPU], most_ns = wall_ns * MIN(threads, cpus);

		all_ns += oncpu_ns;
		if (oncpu_ns > most_ns || process->usage.cpu_ns < 0 || (uint64_t)process->usage.cpu_ns > most_ns)
			complain(run, "the %u threads of process %u ran %lu ns, and used %lld, in %lu", threads,
				 process->pid, oncpu_ns, process->usage.cpu_ns, wall_ns);
	}
	if (all_ns > totals->wall_ns * cpus)
		complain(run, "%u CPUs ran %lu ns in %lu", cpus, all_ns, totals->wall_ns);
}

#define DIFFERS(member) (memcmp(&live->member, &read->member, sizeof(live->member)) ? #member : NULL)

static const char *compare_processes(const struct systrace_process *live, const struct systrace_process *read)
{
	return DIFFERS(key) ?: DIFFERS(flags) ?: DIFFERS(pid) ?: DIFFERS(ppid) ?: DIFFERS(status) ?:
	       DIFFERS(comm) ?: DIFFERS(begin) ?: DIFFERS(end) ?: DIFFERS(max_rss_kb) ?: DIFFERS(bucket_ns) ?:
	       DIFFERS(usage);
}

static const char *compare_threads(const struct systrace_thread *live, const struct systrace_thread *read)
{
	return DIFFERS(tid) ?: DIFFERS(process->id) ?: DIFFERS(comm) ?: DIFFERS(state) ?: DIFFERS(reason) ?:
	       DIFFERS(since) ?: DIFFERS(begin) ?: DIFFERS(reason_ns) ?: DIFFERS(usage);
}

static const char *compare_files(const struct systrace_file_total *live, const struct systrace_file_total *read)
{
	if (strcmp(live->name, read->name))
		return "name";
	return DIFFERS(process->id) ?: DIFFERS(type) ?: DIFFERS(reason) ?: DIFFERS(first) ?: DIFFERS(last) ?:
	       DIFFERS(io) ?: DIFFERS(pages);
}

static const char *compare_calls(const struct systrace_call_total *live, const struct systrace_call_total *read)
{
	return DIFFERS(tid) ?: DIFFERS(nr) ?: DIFFERS(calls) ?: DIFFERS(errors) ?: DIFFERS(total_ns) ?:
	       DIFFERS(min_ns) ?: DIFFERS(max_ns) ?: DIFFERS(off_cpu_ns) ?: DIFFERS(squares);
}

#define COMPARE_ROWS(rows) do {										\
	if (live->rows.count != read->rows.count)							\
		complain(run, "%zu " #rows " live, and %zu recorded", live->rows.count, read->rows.count); \
	for (size_t i = 0; live->rows.count == read->rows.count && i < live->rows.count; i++) {		\
		const char *member = compare_##rows(&live->rows.items[i], &read->rows.items[i]);	\
													\
		if (member)										\
			complain(run, "row %zu of the " #rows " differs in %s", i, member);		\
	}												\
} while (0)

/* A live report is made from the totals that its session reads last. */
void check_live(struct run *run)
{
	const struct systrace_totals *live = run->live, *read = run->totals;
	const char *member;

	if (!live || run_is_cut(run))
		return;
	member = DIFFERS(begin) ?: DIFFERS(wall_ns) ?: DIFFERS(lost) ?: DIFFERS(held_ns);
	if (member)
		complain(run, "the summary differs in %s", member);
	COMPARE_ROWS(processes);
	COMPARE_ROWS(threads);
	COMPARE_ROWS(files);
	COMPARE_ROWS(calls);
}
