// SPDX-License-Identifier: GPL-2.0
/* A record's ids are mapped to numbers of our own, so a damaged one can neither make a cycle nor take much memory. */
#include "stacks/stacks.h"

#include <string.h>

static uint32_t number_of(const struct st_map *ids, uint32_t id)
{
	return (uintptr_t)st_map_get(ids, id);
}

static int intern(struct st_stacks *stacks, const char *text, size_t length, const char **kept)
{
	struct st_dict_entry *entry;

	length = strnlen(text, length);
	entry = length ? st_dict_add(&stacks->texts, text, length) : NULL;
	*kept = entry ? entry->key : NULL;
	return entry || !length ? 0 : -ENOMEM;
}

static int take_frame(struct st_stacks *stacks, const struct st_rec_frame *record)
{
	uint32_t number = number_of(&stacks->frame_ids, record->id);
	struct st_frame *frame;

	if (sizeof(*record) + record->file_length + record->symbol_length > record->h.size || !record->id)
		return 0;
	if (!number) {
		number = stacks->frames.count;
		if (!st_array_push(&stacks->frames) || st_map_put(&stacks->frame_ids, record->id, (void *)(uintptr_t)number))
			return -ENOMEM;
	}
	frame = &stacks->frames.items[number];
	*frame = (struct st_frame){
		.address = record->address, .offset = record->offset,
		.kind = record->h.flags < ST_FRAME_KINDS ? record->h.flags : ST_FRAME_UNMAPPED,
	};
	return intern(stacks, record->text, record->file_length, &frame->file) ?:
	       intern(stacks, record->text + record->file_length, record->symbol_length, &frame->symbol);
}

static int take_chain(struct st_stacks *stacks, const struct st_rec_chain *record)
{
	size_t count = (record->h.size - sizeof(*record)) / sizeof(*record->frames);
	uint32_t parent = number_of(&stacks->stack_ids, record->parent);

	for (size_t i = 0; i < count && record->frames[i] && record->first; i++) {
		uint32_t depth = stacks->stacks.items[parent].depth;

		if (depth == ST_STACK_DEPTH_MAX)
			break;
		if (st_array_append(&stacks->stacks, { number_of(&stacks->frame_ids, record->frames[i]), parent, depth + 1 }))
			return -ENOMEM;
		parent = stacks->stacks.count - 1;
		if (st_map_put(&stacks->stack_ids, record->first + i, (void *)(uintptr_t)parent))
			return -ENOMEM;
	}
	return 0;
}

static int take_runs(struct st_stacks *stacks, const struct st_record *record)
{
	const struct st_run_sample *run = (const void *)(record + 1);

	for (size_t left = (record->size - sizeof(*record)) / sizeof(*run); left--; run++)
		if (st_array_append(&stacks->samples, { run->at, run->at, run->tid, number_of(&stacks->stack_ids, run->stack) }))
			return -ENOMEM;
	return 0;
}

static int take_waits(struct st_stacks *stacks, const struct st_record *record)
{
	const struct st_wait_sample *wait = (const void *)(record + 1);

	for (size_t left = (record->size - sizeof(*record)) / sizeof(*wait); left--; wait++)
		if (st_array_append(&stacks->samples, {
			wait->since, wait->until, wait->tid, number_of(&stacks->stack_ids, wait->stack),
			wait->flags & ST_WAIT_WAKER ? ST_SAMPLE_WAKER : ST_SAMPLE_WAIT, wait->flags,
		}))
			return -ENOMEM;
	return 0;
}

static int add_unknowns(struct st_stacks *stacks)
{
	const struct st_frame unknown = { .kind = ST_FRAME_UNMAPPED };

	if (!stacks->frames.count && st_array_append(&stacks->frames, unknown))
		return -ENOMEM;
	return stacks->stacks.count || st_array_push(&stacks->stacks) ? 0 : -ENOMEM;
}

int st_stacks_take(struct st_stacks *stacks, const struct st_record *record)
{
	if (add_unknowns(stacks))
		return -ENOMEM;
	switch (record->type) {
	case ST_REC_SAMPLING:
		if (record->size >= sizeof(stacks->sampling))
			memcpy(&stacks->sampling, record, sizeof(stacks->sampling));
		return 0;
	case ST_REC_FRAME:
		return record->size < sizeof(struct st_rec_frame) ? 0 : take_frame(stacks, (const void *)record);
	case ST_REC_CHAIN:
		return record->size < sizeof(struct st_rec_chain) ? 0 : take_chain(stacks, (const void *)record);
	case ST_REC_RUN_SAMPLES:
		return take_runs(stacks, record);
	case ST_REC_WAIT_SAMPLES:
		return take_waits(stacks, record);
	default:
		return 0;
	}
}

static int by_place(const void *left, const void *right)
{
	const struct st_sample *a = left, *b = right;

	return ST_COMPARE(a->tid, b->tid) ?: ST_COMPARE(a->kind, b->kind) ?: ST_COMPARE(a->since, b->since) ?:
	       ST_COMPARE(a->until, b->until) ?: ST_COMPARE(a->stack, b->stack);
}

static int number_functions(struct st_stacks *stacks, struct st_dict *known)
{
	st_array_for_each(frame, &stacks->frames) {
		const uintptr_t key[] = { (uintptr_t)frame->symbol, (uintptr_t)frame->file, frame->kind,
					  frame == stacks->frames.items };
		struct st_dict_entry *entry = st_dict_add(known, key, sizeof(key));

		if (!entry || (!entry->value && st_array_append(&stacks->functions, frame - stacks->frames.items)))
			return -ENOMEM;
		entry->value = entry->value ?: (void *)stacks->functions.count;
		frame->function = (uintptr_t)entry->value - 1;
		frame->plumbing = st_frame_plumbing(frame);
	}
	return 0;
}

int st_stacks_settle(struct st_stacks *stacks)
{
	struct st_dict known = {};
	int err = add_unknowns(stacks) ?: number_functions(stacks, &known);

	st_dict_free(&known);
	st_map_free(&stacks->frame_ids);
	st_map_free(&stacks->stack_ids);
	st_array_sort(&stacks->samples, by_place);
	return err;
}

void st_stacks_free(struct st_stacks *stacks)
{
	st_array_free(&stacks->frames);
	st_array_free(&stacks->stacks);
	st_array_free(&stacks->samples);
	st_array_free(&stacks->functions);
	st_map_free(&stacks->frame_ids);
	st_map_free(&stacks->stack_ids);
	st_dict_free(&stacks->texts);
}

static size_t count_before(struct st_samples samples, const struct st_sample *place)
{
	size_t low = 0, high = samples.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (by_place(&samples.items[middle], place) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct st_samples st_stacks_samples(const struct st_stacks *stacks, uint32_t tid, enum st_sample_kind kind)
{
	const struct st_samples all = { stacks->samples.items, stacks->samples.count };
	size_t first = count_before(all, &(struct st_sample){ .tid = tid, .kind = kind });
	size_t count = count_before(all, &(struct st_sample){ .tid = tid, .kind = kind + 1 }) - first;

	return (struct st_samples){ count ? all.items + first : NULL, count };
}

size_t st_samples_before(struct st_samples samples, uint64_t time)
{
	if (!samples.count)
		return 0;
	return count_before(samples, &(struct st_sample){ time, .tid = samples.items->tid, .kind = samples.items->kind });
}
