// SPDX-License-Identifier: GPL-2.0
/* The time of threads, processes, files and neighbours in a window, from STATE events. */
#include <sys/param.h>

#include "analysis/reasons.h"
#include "part/sums.h"
#include "totals/programs.h"

int st_part_index_lives(struct st_part *part)
{
	for (size_t i = part->whole->threads.count; i--;) {
		const struct systrace_thread *thread = &part->whole->threads.items[i];
		struct st_life *life = &part->lives[i];

		*life = (struct st_life){
			.thread = thread, .next = st_map_get(&part->holders, thread->tid),
			.kept = true, .mark = thread->begin,
		};
		if (st_map_put(&part->holders, thread->tid, life) ||
		    (!life->next && st_map_put(&part->latest, thread->tid, life)))
			return -ENOMEM;
	}
	return 0;
}

/* It is in the overflow row, or will take another tid at an exec. */
static struct st_life *add_stray(struct st_part *part, const struct systrace_event *event)
{
	struct st_life *life = st_arena_alloc(&part->arena, sizeof(*life));

	if (!life || st_array_append(&part->strays, life) || st_map_put(&part->holders, event->tid, life))
		return NULL;
	life->process = st_totals_find_process(part->whole, event->process) ?: &part->whole->overflow;
	life->kept = st_part_keeps(part, life->process, event->tid);
	life->mark = event->type == SYSTRACE_EVENT_BEGIN ? MAX(event->at, part->whole->begin) : event->at;
	return life;
}

struct st_life *st_part_life(struct st_part *part, const struct systrace_event *event)
{
	struct st_life *first = st_map_get(&part->holders, event->tid), *life = first;

	if (!life || (!life->thread && life->seen && event->type == SYSTRACE_EVENT_BEGIN))
		return add_stray(part, event);
	while (life->thread && life->next && event->at > st_thread_end(life->thread) &&
	       event->at >= life->next->thread->begin)
		life = life->next;
	return life == first || !st_map_put(&part->holders, event->tid, life) ? life : NULL;
}

static void add_to_processes(struct st_part *part, const struct st_life *life, unsigned int bucket,
			     uint64_t from, uint64_t to)
{
	const struct systrace_process *process = life->thread ? life->thread->process : life->process;

	for (; process->begin > from && st_process_replaces(process); process = process->parent) {
		part->processes[process->id].bucket_ns[bucket] += to - MIN(to, process->begin);
		to = MIN(to, process->begin);
	}
	part->processes[process->id].bucket_ns[bucket] += to - from;
}

static int add_to_neighbour(struct st_part *part, uint32_t id, uint64_t ns)
{
	uint64_t *sum = st_dict_value(&part->neighbours, &id, sizeof(id), sizeof(*sum));

	if (!sum)
		return -ENOMEM;
	*sum += ns;
	return 0;
}

/* A wait is counted where it ends, though its time is shared out. */
static int add_to_file(struct st_part *part, const struct st_stay *stay, uint64_t ns, bool ends)
{
	struct st_part_use *use = st_part_use(part, stay->file);

	if (!use)
		return 0;
	use->io.waits += ends;
	use->io.wait_ns += ns;
	use->idle_ns += stay->idle ? ns : 0;
	return st_waits_add(&use->reasons,
			    &(struct st_reason_waits){ .reason = stay->reason, .waits = ends, .wait_ns = ns });
}

static int add_stay(struct st_part *part, struct st_life *life, struct st_stay stay, uint64_t until)
{
	uint64_t from = MAX(stay.since, part->begin), to = MIN(until, part->end);

	if (!life->kept || from > to || from == part->end)
		return 0;
	stay.idle |= st_reason_always_idle(stay.reason);
	if (until >= part->end)
		life->last = stay;
	life->reason_ns[stay.reason] += to - from;
	life->idle_ns[stay.reason] += stay.idle ? to - from : 0;
	add_to_processes(part, life, st_reason_bucket(stay.reason), from, to);
	if (stay.reason == ST_REASON_RUNQUEUE || stay.reason == ST_REASON_PREEMPTED)
		return add_to_neighbour(part, stay.neighbour, to - from);
	return st_reason_is_active(stay.reason) ? 0 : add_to_file(part, &stay, to - from, until < part->end);
}

/* In an older recording, only the sequence tells. */
static bool is_of_displaced(const struct st_life *life, const struct systrace_state *state)
{
	if (!life->displaced || life->displaced->ended)
		return false;
	return state->displaced || (state->sequence == life->displaced->sequence + 1 &&
				    (state->ended || state->sequence != life->sequence + 1));
}

int st_part_add_state(struct st_part *part, const struct systrace_event *event)
{
	const struct systrace_state *state = &event->state;
	struct st_life *life = st_part_life(part, event);
	struct st_stay stay = { 0, state->file.id, state->neighbour, state->before, state->idle };
	bool gap;

	if (!life)
		return -ENOMEM;
	if (is_of_displaced(life, state))
		life = life->displaced;
	gap = state->sequence && state->sequence != life->sequence + 1;
	stay.since = life->mark;
	life->mark = MAX(life->mark, MIN(event->at, life->thread ? st_thread_end(life->thread) : part->whole->end));
	life->sequence = state->sequence;
	life->file = state->file.id;
	life->seen = true;
	life->ended = state->ended;
	if (gap || (!part->whole->stopped && event->at > part->whole->end))
		return 0;
	return add_stay(part, life, stay, life->mark);
}

static void take_over(struct st_life *life, struct st_life *stray)
{
	for (unsigned int reason = 0; reason < ST_REASONS; reason++) {
		life->reason_ns[reason] += stray->reason_ns[reason];
		life->idle_ns[reason] += stray->idle_ns[reason];
	}
	life->last = life->last.since ? life->last : stray->last;
	life->mark = MAX(life->mark, stray->mark);
	life->sequence = MAX(life->sequence, stray->sequence);
	life->seen |= stray->seen;
	*stray = (struct st_life){};
}

/* A thread that execs takes its leader's tid, and its row has only that one. */
int st_part_follow_exec(struct st_part *part, const struct systrace_event *event)
{
	struct st_life *life, *stray;

	if (!event->exec.old_tid || event->exec.old_tid == event->tid)
		return 0;
	life = st_part_life(part, event);
	if (!life)
		return -ENOMEM;
	if (life->next && life->next->thread->begin <= event->at) {
		life->next->displaced = life;
		life = life->next;
	}
	stray = st_map_get(&part->holders, event->exec.old_tid);
	if (stray && !stray->thread) {
		st_map_remove(&part->holders, event->exec.old_tid);
		take_over(life, stray);
	}
	return st_map_put(&part->holders, event->tid, life);
}

/* A thread that never changed state has no event to give the id of what it waits on. */
static void find_last_files(struct st_part *part)
{
	st_array_for_each(use, &part->whole->uses) {
		struct st_life *life = st_map_get(&part->latest, use->tid);
		const struct st_file_use *known = life ? st_totals_find_use(part->whole, life->file) : NULL;

		if (life && life->thread->waits_on == use->file && use->io.waits && !(known && known->file == use->file))
			life->file = use->id;
	}
}

int st_part_end_lives(struct st_part *part)
{
	int err = 0;

	find_last_files(part);
	for (size_t i = 0; !err && i < part->whole->threads.count; i++) {
		struct st_life *life = &part->lives[i];
		const struct systrace_thread *thread = life->thread;
		struct st_stay stay = {
			.since = MAX(life->mark, thread->since), .file = thread->waits_on ? life->file : 0,
			.reason = thread->reason, .idle = thread->idle,
		};

		if (!thread->tid || thread->reason == ST_REASON_ENDED)
			continue;
		/* It changed state without an event: it is muted, as systrace is. */
		if (!life->seen && thread->reason_ns[thread->reason] != thread->lifetime_ns)
			continue;
		if (!life->seen)
			stay.since = thread->begin;
		err = add_stay(part, life, stay, st_thread_end(thread));
	}
	return err;
}
