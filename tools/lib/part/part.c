// SPDX-License-Identifier: GPL-2.0
/* A part's life, and which threads and events are in it. */
#include "part/sums.h"
#include "totals/programs.h"

struct st_part *st_part_new(const struct systrace_totals *whole, uint64_t begin, uint64_t end, uint32_t events)
{
	struct st_part *part = calloc(1, sizeof(*part));

	if (!part)
		return NULL;
	*part = (struct st_part){
		.whole = whole, .events = events, .windowed = begin || end < whole->wall_ns,
		.begin = begin ? whole->begin + begin : 0,
		.end = end < whole->wall_ns ? whole->begin + end : ST_RUN_END,
		.lives = calloc(whole->threads.count + 1, sizeof(*part->lives)),
		.processes = calloc(whole->processes.count + 1, sizeof(*part->processes)),
		.uses = calloc(whole->uses.count + 1, sizeof(*part->uses)),
	};
	if (part->lives && part->processes && part->uses && !st_part_index_lives(part))
		return part;
	st_part_free(part);
	return NULL;
}

void st_part_free(struct st_part *part)
{
	if (!part)
		return;
	for (size_t i = 0; part->uses && i < part->whole->uses.count; i++) {
		st_array_free(&part->uses[i].errnos);
		st_array_free(&part->uses[i].reasons);
	}
	st_dict_for_each(entry, &part->calls)
		if (entry->value)
			st_array_free(&((struct systrace_call_total *)entry->value)->counts);
	st_dict_free(&part->calls);
	st_dict_free(&part->neighbours);
	st_map_free(&part->kept);
	st_map_free(&part->holders);
	st_map_free(&part->latest);
	st_array_free(&part->strays);
	st_arena_free(&part->arena);
	free(part->lives);
	free(part->processes);
	free(part->uses);
	free(part);
}

/* A thread is one row across its execs, so it is kept in each of those processes. */
static int note_choice(struct st_part *part, struct st_life *life)
{
	const struct systrace_thread *thread = life->thread;

	for (const struct systrace_process *process = thread->process;; process = process->parent) {
		part->processes[process->id].some_kept |= life->kept;
		part->processes[process->id].some_left_out |= !life->kept;
		if (life->kept && st_map_put(&part->kept, st_part_key(process, thread->tid), life))
			return -ENOMEM;
		if (!st_process_replaces(process) || thread->tid != process->pid)
			return 0;
	}
}

long st_part_choose(struct st_part *part, bool (*wanted)(const struct systrace_thread *thread, void *data),
		    void *data)
{
	long count = 0;

	part->filtered = true;
	for (size_t i = 0; i < part->whole->threads.count; i++) {
		struct st_life *life = &part->lives[i];

		life->kept = life->thread->tid && wanted(life->thread, data);
		if (note_choice(part, life))
			return -ENOMEM;
		count += life->kept && st_part_meets(part, life->thread->begin, st_thread_end(life->thread));
	}
	return count;
}

/* What is of no known thread goes with its process, if all of that is kept. */
bool st_part_keeps(const struct st_part *part, const struct systrace_process *process, uint32_t tid)
{
	const struct st_part_process *choice = &part->processes[process->id];

	return !part->filtered || (process->id && choice->some_kept && !choice->some_left_out) ||
	       st_map_get(&part->kept, st_part_key(process, tid));
}

bool st_part_has_thread(const struct st_part *part, uint64_t process, uint32_t tid)
{
	const struct systrace_process *known;
	const struct st_life *life;

	if (!part->filtered)
		return true;
	known = st_totals_find_process(part->whole, process);
	if (known)
		return st_part_keeps(part, known, tid);
	life = process ? NULL : st_map_get(&part->latest, tid);
	return life && life->kept;
}

bool st_part_has_event(const struct st_part *part, const struct systrace_event *event)
{
	if (event->type == SYSTRACE_EVENT_LOST)
		return st_part_meets(part, event->lost.since, event->time);
	return event->at >= part->begin && event->at < part->end &&
	       st_part_has_thread(part, event->process, event->tid);
}

struct st_part_use *st_part_use(const struct st_part *part, uint32_t id)
{
	const struct st_file_use *use = st_totals_find_use(part->whole, id);

	return use ? &part->uses[use - part->whole->uses.items] : NULL;
}

int st_part_visit(struct st_part *part, const struct systrace_event *event)
{
	switch (event->type) {
	case SYSTRACE_EVENT_BEGIN:
		return st_part_life(part, event) ? 0 : -ENOMEM;
	case SYSTRACE_EVENT_EXEC:
		return st_part_follow_exec(part, event);
	case SYSTRACE_EVENT_STATE:
		return st_part_add_state(part, event);
	case SYSTRACE_EVENT_CALL:
	case SYSTRACE_EVENT_ASYNC:
		/* A recording that was cut has events past its totals. */
		if (!part->windowed || event->call.pending || !st_part_has_event(part, event) ||
		    (!part->whole->stopped && event->at > part->whole->end))
			return 0;
		return st_part_add_call(part, event);
	default:
		return 0;
	}
}
