/* SPDX-License-Identifier: GPL-2.0 */
/* A binary heap for merging by time. Equal times go by index, so a merge is repeatable. */
#ifndef ST_HEAP_H
#define ST_HEAP_H

#include "util/containers.h"

struct st_heap_item {
	uint64_t time;
	size_t index;
};

struct st_heap {
	struct st_heap_item *items;
	size_t count, room;
};

static inline bool st_heap_before(struct st_heap_item a, struct st_heap_item b)
{
	return a.time < b.time || (a.time == b.time && a.index < b.index);
}

/* False for lack of memory. */
static inline bool st_heap_push(struct st_heap *heap, uint64_t time, size_t index)
{
	struct st_heap_item item = { time, index };
	size_t at = heap->count;

	if (!st_array_push(heap))
		return false;
	for (; at && st_heap_before(item, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = item;
	return true;
}

static inline void st_heap_replace_top(struct st_heap *heap, uint64_t time, size_t index)
{
	struct st_heap_item item = { time, index }, *items = heap->items;
	size_t at = 0, child;

	while ((child = 2 * at + 1) < heap->count) {
		if (child + 1 < heap->count && st_heap_before(items[child + 1], items[child]))
			child++;
		if (!st_heap_before(items[child], item))
			break;
		items[at] = items[child];
		at = child;
	}
	items[at] = item;
}

static inline void st_heap_pop(struct st_heap *heap)
{
	struct st_heap_item last = heap->items[--heap->count];

	if (heap->count)
		st_heap_replace_top(heap, last.time, last.index);
}

#endif /* ST_HEAP_H */
