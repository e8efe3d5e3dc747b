// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "record/stream.h"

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

int st_stream_add(struct st_stream *stream, int cpu, const void *records, size_t size,
		  size_t *valid)
{
	size_t index = cpu + 1L;
	struct st_lane *lane;

	*valid = 0;
	if (!size)
		return 0;
	if (index >= stream->lanes.count &&
	    !st_array_extend(&stream->lanes, index + 1 - stream->lanes.count))
		return -ENOMEM;
	lane = &stream->lanes.items[index];
	if (!make_room(lane, size))
		return -ENOMEM;
	*valid = st_records_valid(memcpy(lane->items + lane->count, records, size), size);
	lane->count += *valid;
	stream->held += *valid;
	return 0;
}

static bool is_due(const struct st_stream *stream, const struct st_lane *lane)
{
	return lane->taken < lane->count && front(lane)->time <= stream->until;
}

int st_stream_round(struct st_stream *stream, uint64_t until, bool last)
{
	stream->until = last ? UINT64_MAX : until;
	stream->closing = last;
	stream->heap.count = 0;
	for (size_t i = 0; i < stream->lanes.count; i++) {
		const struct st_lane *lane = &stream->lanes.items[i];

		if (is_due(stream, lane) && !st_heap_push(&stream->heap, front(lane)->time, i))
			return -ENOMEM;
	}
	return 0;
}

bool st_stream_next(struct st_stream *stream)
{
	struct st_heap_item top;
	struct st_lane *lane;

	if (!stream->heap.count) {
		bool closing = stream->closing && stream->decoder.commands.count;

		stream->closing = false;
		stream->record = NULL;
		return closing;
	}
	top = stream->heap.items[0];
	lane = &stream->lanes.items[top.index];
	stream->record = front(lane);
	stream->cpu = (int)top.index - 1;
	if (top.time > stream->time)
		stream->time = top.time;
	lane->taken += stream->record->size;
	stream->held -= stream->record->size;
	if (is_due(stream, lane))
		st_heap_replace_top(&stream->heap, front(lane)->time, top.index);
	else
		st_heap_pop(&stream->heap);
	return true;
}

int st_stream_apply(struct st_stream *stream, struct systrace_timeline *timeline)
{
	if (!stream->record)
		return st_commands_flush(&stream->decoder, timeline, stream->time);
	return st_decode(&stream->decoder, timeline, stream->record, stream->cpu, stream->time);
}

int st_stream_print(const struct st_stream *stream, FILE *file)
{
	static const char *const names[] = {
		"UNKNOWN", "LOST", "BEGIN", "EXEC", "TEXT", "RENAME", "EXIT", "STATE", "NAME",
		"CALL", "ASYNC", "DATA", "STACK", "PAGES", "SIGNAL", "MAP", "UNMAP",
	};
	const struct st_record *record = stream->record;

	if (!record)
		return 0;
	fprintf(file, "%" PRIu64 " %s cpu=%d tid=%u flags=%#x size=%u\n", stream->time,
		names[record->type < ARRAY_SIZE(names) ? record->type : 0], stream->cpu, record->tid,
		record->flags, record->size);
	return ferror(file) ? -EIO : 0;
}

void st_stream_free(struct st_stream *stream)
{
	st_array_for_each(lane, &stream->lanes)
		st_array_free(lane);
	st_array_free(&stream->lanes);
	st_array_free(&stream->heap);
	st_decoder_free(&stream->decoder);
}
