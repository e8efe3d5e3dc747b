// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "sources/record/merge.h"
#include "timeline/feed.h"

static const struct st_record *front(const struct st_lane *lane)
{
	return (const struct st_record *)(lane->items + lane->taken);
}

/* Unlike st_array_extend(), this does not clear what is about to be overwritten. */
static bool make_room(struct st_lane *lane, size_t size)
{
	size_t room = lane->room;
	uint8_t *items;

	if (lane->taken && lane->taken >= lane->count - lane->taken) {
		lane->count -= lane->taken;
		memmove(lane->items, lane->items + lane->taken, lane->count);
		lane->taken = 0;
	}
	if (room - lane->count >= size)
		return true;
	room = 2 * room + size;
	items = realloc(lane->items, room);
	if (!items)
		return false;
	lane->items = items;
	lane->room = room;
	return true;
}

int st_merge_add(struct st_merge *merge, int cpu, const void *records, size_t size,
		 size_t *valid)
{
	size_t index = cpu + 1L;
	struct st_lane *lane;

	*valid = 0;
	if (!size)
		return 0;
	if (index >= merge->lanes.count &&
	    !st_array_extend(&merge->lanes, index + 1 - merge->lanes.count))
		return -ENOMEM;
	lane = &merge->lanes.items[index];
	if (!make_room(lane, size))
		return -ENOMEM;
	*valid = st_records_valid(memcpy(lane->items + lane->count, records, size), size);
	lane->count += *valid;
	merge->held += *valid;
	return 0;
}

static bool is_due(const struct st_merge *merge, const struct st_lane *lane)
{
	return lane->taken < lane->count && front(lane)->time <= merge->until;
}

int st_merge_round(struct st_merge *merge, uint64_t until, bool last)
{
	merge->until = last ? UINT64_MAX : until;
	merge->closing = last;
	merge->heap.count = 0;
	for (size_t i = 0; i < merge->lanes.count; i++) {
		const struct st_lane *lane = &merge->lanes.items[i];

		if (is_due(merge, lane) && !st_heap_push(&merge->heap, front(lane)->time, i))
			return -ENOMEM;
	}
	return 0;
}

static inline void take_top(struct st_merge *merge)
{
	const struct st_heap_item top = merge->heap.items[0];
	struct st_lane *lane = &merge->lanes.items[top.index];

	merge->record = front(lane);
	merge->cpu = (int)top.index - 1;
	if (top.time > merge->time)
		merge->time = top.time;
	lane->taken += merge->record->size;
	merge->held -= merge->record->size;
	if (is_due(merge, lane))
		st_heap_replace_top(&merge->heap, front(lane)->time, top.index);
	else
		st_heap_pop(&merge->heap);
}

bool st_merge_next(struct st_merge *merge)
{
	bool closing = merge->closing && merge->decoder.commands.count;

	if (merge->heap.count) {
		take_top(merge);
		return true;
	}
	merge->closing = false;
	merge->record = NULL;
	return closing;
}

int st_merge_apply(struct st_merge *merge, struct systrace_timeline *timeline,
		   volatile __u64 *const *progress)
{
	const uint64_t *horizon = st_timeline_horizon(timeline);

	if (!merge->record)
		return st_commands_flush(&merge->decoder, timeline, merge->time);
	for (;;) {
		int err = st_decode(&merge->decoder, timeline, merge->record, merge->cpu, merge->time);

		if (err || !merge->heap.count || merge->heap.items[0].time >= *horizon)
			return err;
		take_top(merge);
		if (progress && *progress)
			++**progress;
	}
}

int st_merge_print(const struct st_merge *merge, FILE *file)
{
	static const char *const names[] = {
		"UNKNOWN", "LOST", "BEGIN", "EXEC", "TEXT", "RENAME", "EXIT", "STATE", "NAME",
		"CALL", "ASYNC", "DATA", "STACK", "PAGES", "SIGNAL", "MAP", "UNMAP",
		"WAIT_STACK", "STALL", "WAITED",
	};
	const struct st_record *record = merge->record;

	if (!record)
		return 0;
	fprintf(file, "%" PRIu64 " %s cpu=%d tid=%u flags=%#x size=%u\n", merge->time,
		names[record->type < ARRAY_SIZE(names) ? record->type : 0], merge->cpu, record->tid,
		record->flags, record->size);
	return ferror(file) ? -EIO : 0;
}

void st_merge_free(struct st_merge *merge)
{
	st_array_for_each(lane, &merge->lanes)
		st_array_free(lane);
	st_array_free(&merge->lanes);
	st_array_free(&merge->heap);
	st_decoder_free(&merge->decoder);
}
