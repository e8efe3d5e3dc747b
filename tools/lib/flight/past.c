// SPDX-License-Identifier: GPL-2.0
#include "flight/past.h"

#include <signal.h>
#include <string.h>

#include "systrace.h"
#include "util/units.h"

/* A process has records for a while after its EXIT. */
#define DYING_NS	(500 * NS_PER_MS)
#define TIDY_SLACK	256

#define AS(type, record) ((const struct st_rec_##type *)(record))

static void free_maps(struct st_remnant *remnant)
{
	st_array_for_each(map, &remnant->maps)
		free(*map);
	st_array_free(&remnant->maps);
}

static void free_remnant(struct st_remnant *remnant)
{
	if (!remnant)
		return;
	free_maps(remnant);
	st_records_free(&remnant->records);
	free(remnant);
}

static struct st_remnant *find_or_add(struct st_map *map, uint64_t key, uint32_t tid)
{
	struct st_remnant *remnant = st_map_get(map, key);

	if (remnant)
		return remnant;
	remnant = calloc(1, sizeof(*remnant));
	if (!remnant || st_map_put(map, key, remnant)) {
		free(remnant);
		return NULL;
	}
	remnant->tid = tid;
	return remnant;
}

/* Of the part of a mapping from @start to @end. */
static int add_map(struct st_remnant *process, const struct st_rec_map *map, uint64_t start, uint64_t end)
{
	struct st_rec_map *copy = malloc(map->h.size);

	if (!copy || st_array_append(&process->maps, copy)) {
		free(copy);
		return -ENOMEM;
	}
	memcpy(copy, map, map->h.size);
	copy->offset += start - map->start;
	copy->start = start;
	copy->end = end;
	return 0;
}

static int unmap(struct st_remnant *process, uint64_t start, uint64_t end)
{
	int err = 0;

	for (size_t i = process->maps.count; i-- && !err;) {
		struct st_rec_map *map = process->maps.items[i];

		if (map->end <= start || map->start >= end)
			continue;
		process->maps.items[i] = process->maps.items[--process->maps.count];
		if (map->start < start)
			err = add_map(process, map, map->start, start);
		if (map->end > end)
			err = err ?: add_map(process, map, end, map->end);
		free(map);
	}
	return err;
}

static int take_map(struct st_past *past, const struct st_record *record)
{
	/* Both begin with the process and the range. */
	const struct st_rec_unmap *range = AS(unmap, record);
	struct st_remnant *process = st_map_get(&past->processes, range->process);

	if (!process)
		return 0;
	return unmap(process, range->start, range->end) ?:
	       record->type == ST_REC_MAP ? add_map(process, AS(map, record), range->start, range->end) : 0;
}

/* A fork has its parent's program. Its folder and environment are not known. */
static int take_begin(struct st_past *past, const struct st_rec_begin *begin)
{
	const struct st_remnant *parent = st_map_get(&past->processes, begin->parent);
	struct st_remnant *process;
	int err = 0;

	free_remnant(st_map_remove(&past->threads, begin->h.tid));
	if (begin->h.flags & ST_BEGIN_THREAD)
		return 0;
	process = find_or_add(&past->processes, begin->process, begin->pid);
	if (!process || !parent || parent == process || begin->h.flags & (ST_BEGIN_MOVED | ST_BEGIN_EARLIER))
		return process ? 0 : -ENOMEM;
	st_records_for_each(record, parent->records.bytes, parent->records.size)
		if (record->flags == ST_TEXT_EXE || record->flags == ST_TEXT_ARGV)
			st_records_copy(&process->records, record);
	st_records_text(&process->records, begin->process, ST_TEXT_CWD, "", 0);
	st_array_for_each(map, &parent->maps)
		err = err ?: add_map(process, *map, (*map)->start, (*map)->end);
	return err ?: process->records.error;
}

static int take_exec(struct st_past *past, const struct st_rec_exec *exec)
{
	const struct st_remnant *replaced = st_map_get(&past->processes, exec->parent);
	struct st_remnant *process;

	if (replaced && replaced->tid == exec->h.tid)
		free_remnant(st_map_remove(&past->processes, exec->parent));
	free_remnant(st_map_remove(&past->processes, exec->process));
	process = find_or_add(&past->processes, exec->process, exec->h.tid);
	if (!process)
		return -ENOMEM;
	process->execed = true;
	return 0;
}

static int take_text(struct st_past *past, const struct st_rec_text *text)
{
	struct st_remnant *process = find_or_add(&past->processes, text->process, text->h.tid);

	if (!process)
		return -ENOMEM;
	st_records_copy(&process->records, &text->h);
	return process->records.error;
}

static void take_exit(struct st_past *past, const struct st_rec_exit *exit)
{
	struct st_remnant *process = st_map_get(&past->processes, exit->process);

	free_remnant(st_map_remove(&past->threads, exit->h.tid));
	if (process && exit->h.flags & ST_EXIT_LAST) {
		process->gone_at = exit->h.time + DYING_NS;
		free_maps(process);
	}
}

static int take_pending(struct st_past *past, const struct st_record *record)
{
	struct st_remnant *thread = find_or_add(&past->threads, record->tid, record->tid);

	if (!thread)
		return -ENOMEM;
	if (thread->call_time)
		st_records_free(&thread->records);
	thread->call_time = record->type == ST_REC_CALL ? record->time : 0;
	st_records_copy(&thread->records, record);
	return thread->records.error;
}

static int take_waits(struct st_past *past, const struct st_record *record)
{
	const struct st_wait_sample *wait = (const void *)(record + 1);

	for (size_t left = (record->size - sizeof(*record)) / sizeof(*wait); left--; wait++) {
		struct st_remnant *thread;

		if (!(wait->flags & ST_WAIT_PENDING))
			continue;
		thread = find_or_add(&past->threads, wait->tid, wait->tid);
		if (!thread)
			return -ENOMEM;
		thread->wait = *wait;
	}
	return 0;
}

bool st_past_takes(const struct st_record *record)
{
	static const bool taken[UINT8_MAX + 1] = {
		[ST_REC_BEGIN] = true, [ST_REC_EXEC] = true, [ST_REC_TEXT] = true, [ST_REC_EXIT] = true,
		[ST_REC_MAP] = true, [ST_REC_UNMAP] = true, [ST_REC_SUMMARY] = true, [ST_REC_SAMPLING] = true,
		[ST_REC_FRAME] = true, [ST_REC_CHAIN] = true, [ST_REC_WAIT_SAMPLES] = true,
	};

	return taken[record->type] || (record->type == ST_REC_CALL && record->flags & ST_CALL_PENDING);
}

int st_past_take(struct st_past *past, const struct st_record *record)
{
	switch (record->type) {
	case ST_REC_BEGIN:
		return take_begin(past, AS(begin, record));
	case ST_REC_EXEC:
		return take_exec(past, AS(exec, record));
	case ST_REC_TEXT:
		return take_text(past, AS(text, record));
	case ST_REC_EXIT:
		take_exit(past, AS(exit, record));
		return 0;
	case ST_REC_MAP:
	case ST_REC_UNMAP:
		return take_map(past, record);
	case ST_REC_DATA:
	case ST_REC_CALL:
		return take_pending(past, record);
	case ST_REC_WAIT_SAMPLES:
		return take_waits(past, record);
	case ST_REC_SUMMARY:
		memcpy(past->lost, AS(summary, record)->lost, sizeof(past->lost));
		return 0;
	case ST_REC_SAMPLING:
		past->sampling = *AS(sampling, record);
		return record->flags & ST_SAMPLING_RENEWED ? st_past_forget_frames(past) : 0;
	default:
		st_records_copy(&past->frames, record);
		return past->frames.error;
	}
}

/* An EXIT can be lost, and a process that has left the cgroup has none. So the kernel is asked too. */
static int tidy(struct st_map *remnants, uint64_t floor, uint64_t now)
{
	ST_ARRAY(uint64_t) gone = {};
	int err = 0;

	st_map_for_each(entry, remnants) {
		struct st_remnant *remnant = entry->value;

		if (!remnant->gone_at && kill((pid_t)remnant->tid, 0) && errno == ESRCH)
			remnant->gone_at = now;
		if (remnant->gone_at && remnant->gone_at < floor)
			err = err ?: st_array_append(&gone, entry->key);
	}
	st_array_for_each(key, &gone)
		free_remnant(st_map_remove(remnants, *key));
	st_array_free(&gone);
	return err;
}

int st_past_tidy(struct st_past *past, uint64_t floor, uint64_t now)
{
	int err;

	if (past->processes.count + past->threads.count < past->tidied + past->tidied / 2 + TIDY_SLACK)
		return 0;
	err = tidy(&past->processes, floor, now) ?: tidy(&past->threads, floor, now);
	past->tidied = past->processes.count + past->threads.count;
	return err;
}

void st_past_free(struct st_past *past)
{
	st_map_for_each(entry, &past->processes)
		free_remnant(entry->value);
	st_map_for_each(entry, &past->threads)
		free_remnant(entry->value);
	st_map_free(&past->processes);
	st_map_free(&past->threads);
	st_records_free(&past->frames);
}
