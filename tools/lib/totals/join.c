// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/param.h>

#include "totals/join.h"
#include "totals/programs.h"

static int by_beginning(const void *left, const void *right)
{
	const struct systrace_process *a = left, *b = right;

	return ST_COMPARE(a->begin, b->begin) ?: ST_COMPARE(a->pid, b->pid) ?:
	       ST_COMPARE(a->key, b->key);
}

static int index_processes(struct systrace_totals *totals)
{
	st_array_for_each(process, &totals->processes)
		if (st_map_put(&totals->process_keys, process->key, process))
			return -ENOMEM;
	return totals->process_keys.count == totals->processes.count ? 0 : -EBADMSG;
}

static struct systrace_process *parent_of(const struct systrace_totals *totals,
					  const struct st_loose_rows *loose,
					  const struct systrace_process *process)
{
	return st_totals_find_process(totals, (uintptr_t)st_map_get(&loose->parents, process->key));
}

static int by_id(const void *left, const void *right)
{
	return ST_COMPARE(((const struct systrace_process *)left)->id,
			  ((const struct systrace_process *)right)->id);
}

/*
 * Processes older than the watch all begin at once, and pids wrap, so the order
 * of beginning alone could put a child first. Its ancestors are numbered before
 * it. A loop, which only a damaged file has, is cut where it closes.
 */
static void number_processes(struct systrace_totals *totals, const struct st_loose_rows *loose)
{
	uint32_t next = 1;

	st_array_for_each(process, &totals->processes) {
		struct systrace_process *up;
		uint32_t length = 0;

		for (up = process; up && !up->id; up = parent_of(totals, loose, up)) {
			up->id = UINT32_MAX;
			length++;
		}
		next += length;
		up = process;
		for (uint32_t i = 1; i <= length; i++, up = parent_of(totals, loose, up))
			up->id = next - i;
	}
}

int st_totals_join_processes(struct systrace_totals *totals, const struct st_loose_rows *loose)
{
	int err;

	st_array_sort(&totals->processes, by_beginning);
	err = index_processes(totals);
	if (err)
		return err;
	number_processes(totals, loose);
	st_array_sort(&totals->processes, by_id);
	err = index_processes(totals);
	for (size_t i = totals->processes.count; !err && i--;) {
		struct systrace_process *process = &totals->processes.items[i];
		struct systrace_process *parent = parent_of(totals, loose, process);

		if (!parent || parent->id >= process->id)
			continue;
		process->parent = parent;
		process->next_sibling = parent->first_child;
		parent->first_child = process;
	}
	return err;
}

static bool is_overflow(const struct systrace_thread *thread)
{
	return !thread->tid && !thread->process->id;
}

static int by_thread_beginning(const void *left, const void *right)
{
	const struct systrace_thread *a = left, *b = right;

	return ST_COMPARE(is_overflow(a), is_overflow(b)) ?: ST_COMPARE(a->begin, b->begin) ?:
	       ST_COMPARE(a->tid, b->tid) ?: ST_COMPARE(a->process->id, b->process->id);
}

/* A call's "thread" still points at the place that its thread had before the sort. */
static int sort_threads(struct systrace_totals *totals)
{
	struct systrace_thread *threads = totals->threads.items;
	size_t count = totals->threads.count;
	struct place {
		struct systrace_thread thread;
		size_t was;
	} *places = calloc(count + 1, sizeof(*places));
	size_t *moved = calloc(count + 1, sizeof(*moved));
	int err = places && moved ? 0 : -ENOMEM;

	if (!err) {
		for (size_t i = 0; i < count; i++)
			places[i] = (struct place){ threads[i], i };
		st_sort(places, count, sizeof(*places), by_thread_beginning);
		for (size_t i = 0; i < count; i++) {
			threads[i] = places[i].thread;
			moved[places[i].was] = i;
		}
		st_array_for_each(call, &totals->calls)
			if (call->thread)
				call->thread = &threads[moved[call->thread - threads]];
	}
	free(places);
	free(moved);
	return err;
}

static void sum_lifetime(struct systrace_process *process)
{
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		/* An exec's share is subtracted, though its thread may be in the overflow row. */
		if ((int64_t)process->bucket_ns[bucket] < 0)
			process->bucket_ns[bucket] = 0;
		process->lifetime_ns += process->bucket_ns[bucket];
	}
}

/*
 * The kernel counts CPU time by another clock, so a program that never waited can have a little
 * more than it lasted, and one that began in a watch's last tick less than none. The difference
 * lies just before its exec.
 */
static void bound_cpu(struct systrace_process *process)
{
	const uint64_t counted = process->usage.cpu_ns, cpu = process->usage.cpu_ns > 0 ? counted : 0;
	/* A file of uproctrace has no lifetimes. */
	const uint64_t bounded = process->lifetime_ns ? MIN(cpu, process->lifetime_ns) : cpu;

	process->usage.cpu_ns = (int64_t)bounded;
	if (bounded != counted && st_process_replaces(process))
		st_usage_add(&process->parent->usage, &(struct st_usage){ .cpu_ns = (int64_t)(counted - bounded) });
}

int st_totals_join_threads(struct systrace_totals *totals, const struct st_loose_rows *loose)
{
	st_array_for_each(thread, &totals->threads) {
		uint32_t id = (uintptr_t)st_map_get(&loose->waits, thread - totals->threads.items);
		const struct st_file_use *use = st_totals_find_use(totals, id);
		struct systrace_process *process = thread->process;

		thread->waits_on = use ? use->file : NULL;
		process->thread_count++;
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			process->bucket_ns[bucket] += thread->bucket_ns[bucket];
		st_usage_add(&process->usage, &thread->usage);
	}
	st_array_for_each(process, &totals->processes)
		sum_lifetime(process);
	for (size_t i = totals->processes.count; i--;)
		bound_cpu(&totals->processes.items[i]);
	sum_lifetime(&totals->overflow);
	return sort_threads(totals);
}
