// SPDX-License-Identifier: GPL-2.0
/* Rounds lie one after another in blocks that come from the kernel, so memory that is let go is given back. */
#include "flight/backlog.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "systrace.h"

#define BLOCK_SIZE	(128U << 10)
#define SPARES_MAX	8
#define ROW_BYTES	320	/* without its name */
#define TIME_STEPS	1024

struct st_block {
	struct st_block *next;
	size_t used;
};

static int add_block(struct st_backlog *backlog)
{
	struct st_block *block = backlog->spare;

	if (block) {
		backlog->spare = block->next;
		backlog->spare_count--;
	} else {
		block = mmap(NULL, BLOCK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
		if (block == MAP_FAILED)
			return -ENOMEM;
	}
	*block = (struct st_block){ .used = sizeof(*block) };
	*(backlog->newest ? &backlog->newest->next : &backlog->oldest) = block;
	backlog->newest = block;
	backlog->bytes += BLOCK_SIZE;
	return 0;
}

static void drop_block(struct st_backlog *backlog)
{
	struct st_block *block = backlog->oldest;

	backlog->oldest = block->next;
	backlog->bytes -= BLOCK_SIZE;
	if (backlog->spare_count == SPARES_MAX) {
		munmap(block, BLOCK_SIZE);
		return;
	}
	block->next = backlog->spare;
	backlog->spare = block;
	backlog->spare_count++;
}

/* Takes @size bytes, from a block that has at least @more after them. */
static void *allocate(struct st_backlog *backlog, size_t size, size_t more)
{
	if ((!backlog->newest || BLOCK_SIZE - backlog->newest->used < size + more) && add_block(backlog))
		return NULL;
	backlog->newest->used += size;
	return (char *)backlog->newest + backlog->newest->used - size;
}

static int open_round(struct st_backlog *backlog)
{
	if (backlog->open)
		return 0;
	backlog->open = allocate(backlog, sizeof(*backlog->open), 0);
	if (!backlog->open)
		return -ENOMEM;
	*backlog->open = (struct st_round){ .block = backlog->newest };
	backlog->tail = &backlog->open->stretches;
	return 0;
}

static int note(struct st_backlog *backlog, const struct st_record *record)
{
	return st_array_append(&backlog->notes, { record, backlog->notes.count });
}

static int look_at(struct st_backlog *backlog, const struct st_record *record)
{
	switch (record->type) {
	case ST_REC_STALL:
		return st_array_append(&backlog->stalls, *(const struct st_rec_stall *)record);
	case ST_REC_NAME:
		backlog->open->row_bytes += ROW_BYTES + record->size;
		return 0;
	case ST_REC_EXIT:
		backlog->open->row_bytes += backlog->thread_bytes;
		break;
	default:
		break;
	}
	return st_past_takes(record) ? note(backlog, record) : 0;
}

/* The stretch's size is at first that of the bytes in it, and then that of its whole records. */
static int scan(struct st_backlog *backlog, struct st_stretch *stretch)
{
	const uint8_t *at = stretch->records, *end = at + stretch->size;
	const struct st_record *data[8] = {};
	unsigned int data_count = 0;
	int err = 0;

	for (const struct st_record *record; at < end && !err; at += record->size) {
		record = (const void *)at;
		if (!record->size || at + record->size > end)
			break;
		if (record->type == ST_REC_STATE || (record->type == ST_REC_CALL && !(record->flags & ST_CALL_PENDING)))
			continue;
		if (record->type == ST_REC_DATA) {
			data[data_count++ % ARRAY_SIZE(data)] = record;
			continue;
		}
		/* A call that goes on has what came just before it. */
		for (size_t i = 0; record->type == ST_REC_CALL && i < ARRAY_SIZE(data) && !err; i++) {
			if (data[i] && data[i]->tid == record->tid) {
				err = note(backlog, data[i]);
				data[i] = NULL;
			}
		}
		err = err ?: look_at(backlog, record);
	}
	stretch->size = at - stretch->records;
	return err;
}

int st_backlog_add(void *data, int cpu, const void *records, size_t size)
{
	struct st_backlog *backlog = data;
	const uint8_t *at = records, *end = at + size;
	int err = open_round(backlog);

	while (at < end && !err) {
		struct st_stretch *stretch = allocate(backlog, sizeof(*stretch), ((const struct st_record *)at)->size);

		if (!stretch)
			return -ENOMEM;
		*stretch = (struct st_stretch){ .cpu = cpu, .size = MIN((size_t)(end - at), BLOCK_SIZE - backlog->newest->used) };
		memcpy(stretch->records, at, stretch->size);
		err = scan(backlog, stretch) ?: stretch->size ? 0 : -EPROTO;
		backlog->newest->used += stretch->size;
		*backlog->tail = stretch;
		backlog->tail = &stretch->next;
		at += stretch->size;
	}
	return err;
}

static int by_time(const void *left, const void *right)
{
	const struct st_note *a = left, *b = right;

	return ST_COMPARE(a->record->time, b->record->time) ?: ST_COMPARE(a->order, b->order);
}

/* Notes from after the round's end are left for the next. */
int st_backlog_end_round(struct st_backlog *backlog, uint64_t until)
{
	struct st_notes due = backlog->notes;
	struct st_round *round;
	size_t count = 0;
	int err = 0;

	if (!backlog->open && !due.count)
		return 0;
	if (open_round(backlog))
		return -ENOMEM;
	st_array_sort(&due, by_time);
	backlog->notes = (struct st_notes){};
	st_array_for_each(item, &due) {
		if (item->record->time <= until)
			count++;
		else
			err = err ?: note(backlog, item->record);
	}
	due.count = count;
	round = backlog->open;
	round->notes = due;
	round->until = until;
	*(backlog->last ? &backlog->last->next : &backlog->first) = round;
	backlog->last = round;
	backlog->open = NULL;
	backlog->bytes += round->row_bytes + due.room * sizeof(*due.items);
	return err;
}

static int fold_round(struct st_backlog *backlog, const struct st_round *round, uint64_t time)
{
	int err = 0;

	st_array_for_each(item, &round->notes)
		if (!err && item->record->time < time)
			err = st_past_take(&backlog->past, item->record);
	return err;
}

static struct st_round *first_kept(const struct st_backlog *backlog)
{
	return backlog->floor ? backlog->first->next : backlog->first;
}

int st_backlog_trim(struct st_backlog *backlog, uint64_t time, size_t bytes)
{
	struct st_round *round;
	int err = 0;

	while (!err && (round = first_kept(backlog)) && (round->until < time || (backlog->bytes > bytes && round->next))) {
		err = fold_round(backlog, round, UINT64_MAX);
		backlog->bytes -= round->row_bytes + round->notes.room * sizeof(*round->notes.items);
		backlog->freed_row_bytes += round->row_bytes;
		st_array_free(&round->notes);
		backlog->first = round;
		backlog->floor = round->until + 1;
		while (backlog->oldest != round->block)
			drop_block(backlog);
	}
	return err;
}

int st_backlog_fold(struct st_backlog *backlog, uint64_t time)
{
	int err = 0;

	for (const struct st_round *round = first_kept(backlog); round && !err; round = round->next)
		err = fold_round(backlog, round, time);
	return err;
}

uint64_t st_backlog_last_bytes(const struct st_backlog *backlog, uint64_t begin, uint64_t end, size_t bytes)
{
	size_t sizes[TIME_STEPS] = {}, step = TIME_STEPS - 1;
	const uint64_t step_ns = (end - begin) / TIME_STEPS + 1;

	for (const struct st_round *round = backlog->first; round; round = round->next)
		for (const struct st_stretch *stretch = round->stretches; stretch; stretch = stretch->next)
			st_records_for_each(record, stretch->records, stretch->size)
				if (record->time >= begin && record->time <= end)
					sizes[(record->time - begin) / step_ns] += record->size;
	for (size_t kept = sizes[step]; step && kept + sizes[step - 1] <= bytes;)
		kept += sizes[--step];
	return MIN(begin + step * step_ns, end);
}

void st_backlog_free(struct st_backlog *backlog)
{
	for (struct st_round *round = backlog->first; round; round = round->next)
		free(round->notes.items);
	while (backlog->oldest)
		drop_block(backlog);
	for (struct st_block *block; (block = backlog->spare);) {
		backlog->spare = block->next;
		munmap(block, BLOCK_SIZE);
	}
	st_array_free(&backlog->notes);
	st_array_free(&backlog->stalls);
	st_past_free(&backlog->past);
	*backlog = (struct st_backlog){};
}
