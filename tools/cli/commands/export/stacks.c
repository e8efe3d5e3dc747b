// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "base/fail.h"
#include "calls/calls.h"
#include "stacks.h"
#include "timeline/unwind.h"

const char *stacks_intern(struct stacks *stacks, const char *name)
{
	return must(st_dict_add(&stacks->names, name, strlen(name)))->key;
}

/* Without a symbol a frame goes by its file, so that the graph does not split by address. */
static const char *frame_name(struct stacks *stacks, struct systrace_image *image, uint64_t address)
{
	struct systrace_location location = { .size = sizeof(location) };
	const char *kept;
	char *name;

	if (systrace_image_resolve(image, address, &location) || !location.file || !*location.file)
		return stacks_intern(stacks, "[unknown]");
	if (location.symbol)
		return stacks_intern(stacks, location.symbol);
	name = format_text("[%s]", basename(location.file));
	kept = stacks_intern(stacks, location.file[0] == '[' ? location.file : name);
	free(name);
	return kept;
}

static const struct stack *unwind(struct stacks *stacks, const struct systrace_info *info,
				  const struct systrace_event *event)
{
	struct systrace_image *image = systrace_context_image(event->context);
	enum st_call_abi abi = st_call_abi(info->machine, event->call.compat);
	const char *names[ST_CHAIN_MAX + 2];
	char buffer[ST_CALL_NAME_MAX], *call;
	struct st_dict_entry *entry;
	struct st_chain chain;
	size_t count = 0;

	st_unwind(&chain, MIN(info->max_stack ?: ST_CHAIN_MAX, ST_CHAIN_MAX), event->call.stack, image,
		  info->machine);
	if (chain.cut)
		names[count++] = stacks_intern(stacks, "[...]");
	while (chain.count)
		names[count++] = frame_name(stacks, image, chain.addresses[--chain.count]);
	call = format_text("%s()", st_call_name(abi, event->call.nr, 0, buffer));
	names[count++] = stacks_intern(stacks, call);
	free(call);

	entry = must(st_dict_add(&stacks->distinct, names, count * sizeof(*names)));
	if (!entry->value) {
		struct stack *stack = must(st_arena_alloc(&stacks->distinct.arena, sizeof(*stack)));

		stack->count = count;
		stack->names = must(st_arena_copy(&stacks->distinct.arena, names, entry->size));
		entry->value = stack;
	}
	return entry->value;
}

void stacks_visit(struct stacks *stacks, const struct st_history *history,
		  const struct systrace_timeline *timeline, const struct systrace_event *event)
{
	const struct systrace_call *call = &event->call;
	const struct st_track *track;
	struct stacked_calls *calls;
	void **slot;

	if (event->type != SYSTRACE_EVENT_CALL || call->pending || !call->stack || !call->off_cpu_ns ||
	    !event->context)
		return;
	track = st_history_track(history, event->tid);
	if (!track)
		return;
	slot = must(st_map_slot(&stacks->by_track, track->index));
	calls = *slot ?: must(st_arena_alloc(&stacks->distinct.arena, sizeof(*calls)));
	*slot = calls;
	*must(st_array_push(&calls->list)) = (struct stacked_call){
		call->begin, call->end, unwind(stacks, systrace_timeline_info(timeline), event),
	};
}

static int compare_time(const void *key, const void *item)
{
	const struct stacked_call *call = item;
	uint64_t time = *(const uint64_t *)key;

	return time < call->begin ? -1 : time >= call->end;
}

const struct stack *stacks_find(const struct stacks *stacks, const struct st_track *track, uint64_t time)
{
	const struct stacked_calls *calls = st_map_get(&stacks->by_track, track->index);
	const struct stacked_call *call =
		calls ? bsearch(&time, calls->list.items, calls->list.count, sizeof(*call), compare_time) : NULL;

	return call ? call->stack : NULL;
}

void stacks_free(struct stacks *stacks)
{
	st_map_for_each(entry, &stacks->by_track) {
		struct stacked_calls *calls = entry->value;

		st_array_free(&calls->list);
	}
	st_map_free(&stacks->by_track);
	st_dict_free(&stacks->distinct);
	st_dict_free(&stacks->names);
}
