// SPDX-License-Identifier: GPL-2.0
/* Puts a part's figures into the rows of the totals, which still stand as they do in the whole. */
#include <string.h>
#include <sys/param.h>

#include "analysis/reasons.h"
#include "part/sums.h"
#include "totals/join.h"
#include "totals/programs.h"

static void add_times(struct systrace_thread *thread, const struct st_life *life)
{
	for (unsigned int reason = 0; reason < ST_REASONS; reason++) {
		thread->reason_ns[reason] += life->reason_ns[reason];
		thread->bucket_ns[st_reason_bucket(reason)] += life->reason_ns[reason];
		thread->lifetime_ns += life->reason_ns[reason];
		thread->idle_reason_ns[reason] += life->idle_ns[reason];
		thread->idle_ns += life->idle_ns[reason];
	}
}

/* What a thread that outlasts the window was, and was doing, at its end. */
static void set_state(struct systrace_totals *totals, struct systrace_thread *thread, const struct st_stay *stay)
{
	const struct st_file_use *use = st_totals_find_use(totals, stay->file);
	const unsigned int bucket = st_reason_bucket(stay->reason);

	while (thread->process->begin >= totals->end && st_process_replaces(thread->process)) {
		thread->process = thread->process->parent;
		memcpy(thread->comm, thread->process->comm, sizeof(thread->comm));
	}
	if (!stay->since)
		return;
	thread->reason = stay->reason;
	thread->since = stay->since;
	thread->idle = stay->idle;
	thread->waits_on = use && !st_reason_is_active(stay->reason) ? use->file : NULL;
	if (st_reason_is_active(stay->reason))
		thread->state = 'R';
	else
		thread->state = bucket == ST_BUCKET_DISK || bucket == ST_BUCKET_KLOCK ? 'D' : 'S';
}

static void window_thread(const struct st_part *part, struct systrace_totals *totals,
			  struct systrace_thread *thread, const struct st_life *life)
{
	const uint64_t end = st_thread_end(thread);

	thread->begin = MAX(thread->begin, part->begin);
	thread->lifetime_ns = 0;
	thread->idle_ns = 0;
	memset(thread->bucket_ns, 0, sizeof(thread->bucket_ns));
	memset(thread->reason_ns, 0, sizeof(thread->reason_ns));
	memset(thread->idle_reason_ns, 0, sizeof(thread->idle_reason_ns));
	add_times(thread, life);
	for (size_t i = 0; !thread->tid && i < part->strays.count; i++)
		add_times(thread, part->strays.items[i]);
	if (!(part->events & ST_EVENTS_STATE))
		thread->lifetime_ns = MAX(MIN(end, part->end), thread->begin) - thread->begin;
	thread->usage = (struct st_usage){ .cpu_ns = (int64_t)thread->bucket_ns[ST_BUCKET_ONCPU] };
	if (end >= part->end)
		set_state(totals, thread, &life->last);
	/* A process that was still dying when the totals were taken has only the time of its exit. */
	if (end > part->end && thread->tid && thread->process->end)
		thread->process->end = MAX(thread->process->end, end);
}

static void window_process(const struct st_part *part, const struct systrace_totals *totals,
			   struct systrace_process *process)
{
	if (process->end >= part->end) {
		process->end = 0;
		process->status = 0;
		process->flags &= ~(ST_PROCESS_EXITED | ST_PROCESS_REPLACED);
	}
	if (st_totals_holds_all_of(totals, process))
		return;
	process->lifetime_ns = 0;
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		process->bucket_ns[bucket] = part->processes[process->id].bucket_ns[bucket];
		process->lifetime_ns += process->bucket_ns[bucket];
	}
	process->usage = (struct st_usage){ .cpu_ns = (int64_t)process->bucket_ns[ST_BUCKET_ONCPU] };
	process->max_rss_kb = 0;
	process->own_max_rss_kb = 0;
}

static void move_thread(struct systrace_process *process, const struct systrace_thread *thread, bool out)
{
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		uint64_t ns = out ? -MIN(process->bucket_ns[bucket], thread->bucket_ns[bucket]) : thread->bucket_ns[bucket];

		process->bucket_ns[bucket] += ns;
		process->lifetime_ns += ns;
	}
	if (out)
		st_usage_subtract(&process->usage, &thread->usage);
	else
		st_usage_add(&process->usage, &thread->usage);
}

/* What was carried across an exec is the leader's, and so goes only with it. */
static void filter_processes(const struct st_part *part, struct systrace_totals *totals)
{
	st_array_for_each(process, &totals->processes) {
		if (st_part_keeps(part, process, process->pid))
			continue;
		memset(process->bucket_ns, 0, sizeof(process->bucket_ns));
		process->lifetime_ns = 0;
		process->usage = (struct st_usage){};
	}
	st_array_for_each(thread, &totals->threads) {
		bool kept = part->lives[thread - totals->threads.items].kept;

		if (kept != st_part_keeps(part, thread->process, thread->process->pid))
			move_thread(thread->process, thread, !kept);
	}
	totals->overflow.lifetime_ns = 0;
	totals->overflow.usage = (struct st_usage){};
	memset(totals->overflow.bucket_ns, 0, sizeof(totals->overflow.bucket_ns));
}

static void window_use(const struct st_part *part, struct st_file_use *use, struct st_part_use *sums)
{
	st_array_free(&use->errnos);
	use->errnos = sums->errnos;
	sums->errnos = (struct systrace_counts){};
	use->io = sums->io;
	use->idle_ns = sums->idle_ns;
	use->pages = (struct st_file_pages){};
	use->first = MIN(MAX(use->first, part->begin), part->end);
	use->last = MIN(MAX(use->last, part->begin), part->end);
}

static void empty_file(struct systrace_file_total *file)
{
	file->io = (struct st_io){};
	file->pages = (struct st_file_pages){};
	file->errnos.count = 0;
	file->reasons.count = 0;
	file->idle_ns = 0;
	file->first = UINT64_MAX;
	file->last = 0;
}

/* Only events tell one use's waits apart by reason. */
static int add_use(struct systrace_file_total *file, const struct st_file_use *use, const struct st_part_use *sums)
{
	const struct st_reason_waits all = { .reason = use->reason, .waits = use->io.waits, .wait_ns = use->io.wait_ns };
	uint64_t longest = 0;
	int err = 0;

	if (sums->io.wait_ns == all.wait_ns && sums->io.waits == all.waits) {
		st_array_for_each(waits, &sums->reasons)
			err = err ?: st_waits_add(&file->reasons, waits);
	} else {
		err = st_waits_add(&file->reasons, &all);
	}
	st_array_for_each(waits, &file->reasons) {
		if (waits->wait_ns >= longest) {
			longest = waits->wait_ns;
			file->reason = waits->reason;
		}
	}
	st_io_add(&file->io, &use->io);
	st_file_pages_add(&file->pages, &use->pages);
	file->idle_ns += use->idle_ns;
	file->first = MIN(file->first, use->first);
	file->last = MAX(file->last, use->last);
	return err ?: st_counts_add(&file->errnos, &use->errnos);
}

static int set_files(struct st_part *part, struct systrace_totals *totals)
{
	bool *changed = calloc(totals->files.count + 1, sizeof(*changed));
	int err = 0;

	if (!changed)
		return -ENOMEM;
	st_array_for_each(use, &totals->uses) {
		if (part->windowed)
			window_use(part, use, &part->uses[use - totals->uses.items]);
		if (!part->windowed && st_part_keeps(part, use->file->process, use->tid))
			continue;
		changed[use->file - totals->files.items] = true;
		empty_file(use->file);
	}
	st_array_for_each(use, &totals->uses)
		if (!err && changed[use->file - totals->files.items] && st_part_keeps_use(part, use))
			err = add_use(use->file, use, &part->uses[use - totals->uses.items]);
	free(changed);
	return err;
}

static int window_calls(struct st_part *part, struct systrace_totals *totals)
{
	st_array_for_each(call, &totals->calls)
		st_array_free(&call->counts);
	totals->calls.count = 0;
	st_dict_for_each(entry, &part->calls) {
		struct systrace_call_total *sums = entry->value, *call = st_array_push(&totals->calls);

		if (!call)
			return -ENOMEM;
		*call = *sums;
		sums->counts = (struct systrace_counts){};
		call->size = sizeof(*call);
		call->thread = sums->thread ? &totals->threads.items[sums->thread - part->whole->threads.items] : NULL;
		if (sums->process)
			call->process = st_totals_find_process(totals, sums->process->key);
		else
			call->process = call->thread ? call->thread->process : &totals->overflow;
	}
	return 0;
}

static bool leaves_out_time(const struct st_part *part)
{
	for (size_t i = 0; i < part->whole->threads.count; i++)
		if (!part->lives[i].kept)
			return true;
	return part->windowed;
}

/* Each wait for a CPU goes to whoever had it longest. One for a CPU that was idle names nobody. */
static int set_neighbours(const struct st_part *part, struct systrace_totals *totals)
{
	if (!leaves_out_time(part))
		return 0;
	totals->neighbours.count = 0;
	st_dict_for_each(entry, &part->neighbours) {
		const struct systrace_neighbour *known;
		struct systrace_neighbour neighbour;
		uint32_t id;

		memcpy(&id, entry->key, sizeof(id));
		known = id ? st_map_get(&totals->neighbour_ids, id) : NULL;
		if (!known)
			continue;
		neighbour = *known;
		neighbour.ns = *(const uint64_t *)entry->value;
		if (neighbour.ns && st_array_append(&totals->neighbours, neighbour))
			return -ENOMEM;
	}
	st_totals_join_neighbours(totals);
	return 0;
}

int st_part_set_figures(struct st_part *part, struct systrace_totals *totals)
{
	if (part->filtered)
		filter_processes(part, totals);
	if (part->windowed) {
		totals->windowed = true;
		totals->end = MIN(totals->end, part->end);
		totals->wall_ns = totals->end - MAX(totals->begin, part->begin);
		totals->collect &= ~(ST_COLLECT_PAGES | ST_COLLECT_OWN_RSS);
		if (!(part->events & ST_EVENTS_CALLS))
			totals->collect &= ~(ST_COLLECT_CALLS | ST_COLLECT_DETAIL);
		st_array_for_each(thread, &totals->threads)
			window_thread(part, totals, thread, &part->lives[thread - totals->threads.items]);
		st_array_for_each(process, &totals->processes)
			window_process(part, totals, process);
		window_process(part, totals, &totals->overflow);
		if (window_calls(part, totals))
			return -ENOMEM;
	}
	return set_files(part, totals) ?: set_neighbours(part, totals);
}
