// SPDX-License-Identifier: GPL-2.0
/*
 * Removes the rows that are not in a part. Rows point at each other, so each table is first
 * given its new places, then the pointers are changed, and only then do the rows move.
 */
#include <string.h>

#include "part/sums.h"
#include "totals/programs.h"

/* For each row, where it will be, or NULL if it is removed. */
struct places {
	struct systrace_process **processes;	/* by id */
	struct systrace_thread **threads;
	struct systrace_file_total **files;
};

bool st_part_keeps_use(const struct st_part *part, const struct st_file_use *use)
{
	static const struct st_io none;

	return st_part_keeps(part, use->file->process, use->tid) &&
	       (!part->windowed || memcmp(&use->io, &none, sizeof(none)) != 0);
}

static bool keeps_thread(const struct st_part *part, const struct systrace_thread *thread, const struct st_life *life)
{
	return life->kept && (!part->windowed || thread->lifetime_ns);
}

static bool keeps_process(const struct st_part *part, const struct systrace_process *process)
{
	const struct systrace_process *whole = &part->whole->processes.items[process->id - 1];

	return (!part->filtered || part->processes[process->id].some_kept) &&
	       st_part_meets(part, whole->begin, whole->end ?: ST_RUN_END);
}

/* Here a place only marks a row as kept. What a kept row points at is kept too. */
static void choose_rows(const struct st_part *part, struct systrace_totals *totals, struct places *places)
{
	size_t uses = 0, calls = 0;

	st_array_for_each(use, &totals->uses) {
		if (!st_part_keeps_use(part, use)) {
			st_array_free(&use->errnos);
			continue;
		}
		places->files[use->file - totals->files.items] = use->file;
		places->processes[use->file->process->id] = use->file->process;
		totals->uses.items[uses++] = *use;
	}
	totals->uses.count = uses;
	st_array_for_each(call, &totals->calls) {
		if (!st_part_keeps(part, call->process, call->tid)) {
			st_array_free(&call->counts);
			continue;
		}
		places->processes[call->process->id] = call->process;
		totals->calls.items[calls++] = *call;
	}
	totals->calls.count = calls;
	st_array_for_each(thread, &totals->threads) {
		if (!keeps_thread(part, thread, &part->lives[thread - totals->threads.items]))
			continue;
		places->threads[thread - totals->threads.items] = thread;
		places->processes[thread->process->id] = thread->process;
	}
	st_array_for_each(process, &totals->processes)
		if (keeps_process(part, process))
			places->processes[process->id] = process;
}

#define give_places(places, array) do {					\
	size_t kept_ = 0;						\
									\
	for (size_t i_ = 0; i_ < (array)->count; i_++)			\
		if ((places)[i_])					\
			(places)[i_] = &(array)->items[kept_++];	\
} while (0)

#define move_rows(places, array) do {					\
	size_t kept_ = 0;						\
									\
	for (size_t i_ = 0; i_ < (array)->count; i_++)			\
		if ((places)[i_])					\
			(array)->items[kept_++] = (array)->items[i_];	\
	(array)->count = kept_;						\
} while (0)

static struct systrace_process *place_of(const struct places *places, struct systrace_process *process)
{
	return process && process->id ? places->processes[process->id] : process;
}

/* A program that replaced one from before the window hangs from that one's parent. */
static struct systrace_process *new_parent(const struct places *places, const struct systrace_process *process)
{
	while (st_process_replaces(process) && !place_of(places, process->parent))
		process = process->parent;
	return place_of(places, process->parent);
}

static int repoint_files(struct systrace_totals *totals, const struct places *places)
{
	struct st_map symbols = {};
	int err = 0;

	st_array_for_each(use, &totals->uses)
		use->file = places->files[use->file - totals->files.items];
	st_array_for_each(file, &totals->files) {
		const struct systrace_file_total *place = places->files[file - totals->files.items];
		const char *symbol = st_totals_symbol(totals, file);

		file->process = place_of(places, file->process);
		if (place && symbol)
			err = err ?: st_map_put(&symbols, (uintptr_t)place, (void *)symbol);
		if (!place) {
			st_array_free(&file->errnos);
			st_array_free(&file->reasons);
		}
	}
	st_map_free(&totals->symbols);
	totals->symbols = symbols;
	return err;
}

static void repoint_others(struct systrace_totals *totals, const struct places *places)
{
	st_array_for_each(call, &totals->calls) {
		call->process = place_of(places, call->process);
		call->thread = call->thread ? places->threads[call->thread - totals->threads.items] : NULL;
	}
	st_array_for_each(thread, &totals->threads) {
		thread->process = place_of(places, thread->process);
		thread->waits_on = thread->waits_on ? places->files[thread->waits_on - totals->files.items] : NULL;
	}
	/* Children first, since they look at their parents' old links. */
	for (size_t i = totals->processes.count; i--;)
		totals->processes.items[i].parent = new_parent(places, &totals->processes.items[i]);
}

static int link_again(struct systrace_totals *totals)
{
	int err = 0;

	st_map_free(&totals->process_keys);
	st_map_free(&totals->use_ids);
	st_array_for_each(use, &totals->uses)
		err = err ?: st_map_put(&totals->use_ids, use->id, use);
	st_array_for_each(process, &totals->processes) {
		process->first_child = NULL;
		process->next_sibling = NULL;
		process->thread_count = 0;
		err = err ?: st_map_put(&totals->process_keys, process->key, process);
	}
	for (size_t i = totals->processes.count; i--;) {
		struct systrace_process *process = &totals->processes.items[i];

		if (!process->parent)
			continue;
		process->next_sibling = process->parent->first_child;
		process->parent->first_child = process;
	}
	totals->overflow.thread_count = 0;
	st_array_for_each(thread, &totals->threads)
		thread->process->thread_count++;
	return err;
}

static int remove_rows(const struct st_part *part, struct systrace_totals *totals, struct places *places)
{
	int err;

	choose_rows(part, totals, places);
	give_places(places->processes + 1, &totals->processes);
	give_places(places->threads, &totals->threads);
	give_places(places->files, &totals->files);
	err = repoint_files(totals, places);
	repoint_others(totals, places);
	move_rows(places->processes + 1, &totals->processes);
	move_rows(places->threads, &totals->threads);
	move_rows(places->files, &totals->files);
	return err ?: link_again(totals);
}

int st_part_cut(struct st_part *part, struct systrace_totals *totals)
{
	struct places places;
	int err;

	if (!part->windowed && !part->filtered)
		return 0;
	places = (struct places){
		calloc(totals->processes.count + 1, sizeof(struct systrace_process *)),
		calloc(totals->threads.count + 1, sizeof(struct systrace_thread *)),
		calloc(totals->files.count + 1, sizeof(struct systrace_file_total *)),
	};
	err = places.processes && places.threads && places.files ? 0 : -ENOMEM;
	if (!err && part->events & ST_EVENTS_STATE)
		err = st_part_end_lives(part);
	err = err ?: st_part_set_figures(part, totals) ?: remove_rows(part, totals, &places);
	free(places.processes);
	free(places.threads);
	free(places.files);
	return err;
}
