// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a window as an ordinary recording. Its records are merged, as a reader would, and go both
 * to the file and to a part, which gives the totals that end the file.
 */
#include "flight/save.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "device/annotate.h"
#include "sampler/sampler.h"
#include "sources/record/merge.h"
#include "sources/record/writer.h"
#include "util/units.h"

#define ANNOTATE_SECONDS 3
#define DISPLACED	(1ULL << 32)
#define KNOWN		(1ULL << 32)
#define NOT_YET_KNOWN	((void *)1)

struct copying {
	struct st_save *save;
	struct st_file_writer *writer;
	struct systrace_timeline *timeline;
	struct st_merge merge;
	int error;			/* the part's */

	ST_ARRAY(struct st_records) lanes;	/* of the present round, by CPU from -1 */
	struct st_map shifts;		/* by tid: what to take off its STATE records' numbers, with KNOWN */
	uint64_t lost_from;		/* when some were first dropped */
};

static void *annotate(void *rows)
{
	return (void *)(intptr_t)st_snapshot_annotate(rows);
}

/* /proc may wait for the very stall, and a save cannot give each stuck process its time. */
static int choose_annotated_rows(struct st_save *save, struct st_cut *cut)
{
	struct st_mount_records *copy = calloc(1, sizeof(*copy));
	struct timespec deadline;
	pthread_t thread;
	void *result;
	int err;

	if (!copy || !st_array_extend(copy, cut->rows.count)) {
		free(copy);
		return -ENOMEM;
	}
	memcpy(copy->items, cut->rows.items, copy->count);
	((struct st_record *)copy->items)->flags |= ST_SUMMARY_STOPPED;
	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += ANNOTATE_SECONDS + (time_t)(copy->count >> 20);
	if (pthread_create(&thread, NULL, annotate, copy) || pthread_clockjoin_np(thread, &result, CLOCK_MONOTONIC, &deadline)) {
		cut->saved.h.flags |= ST_SAVED_UNANNOTATED;
		return st_mounts_describe(&cut->rows, 0) ?: st_save_choose_rows(save, &cut->rows);
	}
	err = (int)(intptr_t)result ?: st_mounts_describe(copy, 0) ?: st_save_choose_rows(save, copy);
	st_array_free(copy);
	free(copy);
	return err;
}

static uint64_t first_lost_state(const struct st_save *save)
{
	uint64_t since = UINT64_MAX;

	st_backlog_for_each(record, &save->flight->backlog)
		if (record->type == ST_REC_LOST && record->time >= save->cut->begin &&
		    ((const struct st_rec_lost *)record)->cause == ST_LOSS_STATE_EVENTS)
			since = MIN(since, ((const struct st_rec_lost *)record)->since);
	return since;
}

/* Readers expect a thread's first STATE to be number 1, unless some were lost. */
static int renumber(struct copying *copying, struct st_rec_state *state)
{
	/* A leader is displaced a while before the EXEC, and until then has its tid to itself. */
	const bool shares = state->h.flags & ST_STATE_DISPLACED && st_map_get(&copying->shifts, state->h.tid | DISPLACED);
	const uint64_t key = state->h.tid | (shares ? DISPLACED : 0);
	const uint32_t first = state->sequence != 1 && state->h.time >= copying->lost_from ? 2 : 1;
	void **slot = st_map_slot(&copying->shifts, key);

	if (!slot)
		return -ENOMEM;
	if (!((uintptr_t)*slot & KNOWN))
		*slot = (void *)(uintptr_t)(KNOWN | (state->sequence - first));
	state->sequence -= (uint32_t)(uintptr_t)*slot;
	if (state->reason == ST_REASON_ENDED)
		st_map_remove(&copying->shifts, key);
	return 0;
}

static int move_count(struct copying *copying, uint64_t from, uint64_t to)
{
	return st_map_put(&copying->shifts, to, st_map_remove(&copying->shifts, from) ?: NOT_YET_KNOWN);
}

/* The thread takes its leader's tid, whose last records may be yet to come. */
static int follow_exec(struct copying *copying, const struct st_rec_exec *exec)
{
	if (exec->old_tid == exec->h.tid)
		return 0;
	return move_count(copying, exec->h.tid, exec->h.tid | DISPLACED) ?: move_count(copying, exec->old_tid, exec->h.tid);
}

static void clamp_waits(struct st_record *record, uint64_t begin)
{
	struct st_wait_sample *wait = (void *)(record + 1);

	for (size_t left = (record->size - sizeof(*record)) / sizeof(*wait); left--; wait++)
		wait->since = MIN(MAX(wait->since, begin), wait->until);
}

/* Makes what counts from the watch's start count from the window's. */
static int rebase(struct copying *copying, struct st_record *record)
{
	switch (record->type) {
	case ST_REC_STATE:
		return renumber(copying, (void *)record);
	case ST_REC_EXEC:
		return follow_exec(copying, (const void *)record);
	case ST_REC_EXIT:
		st_map_remove(&copying->shifts, record->tid | DISPLACED);
		return 0;
	case ST_REC_SAMPLING:
		((struct st_rec_sampling *)record)->lost -= copying->save->flight->backlog.past.sampling.lost;
		return 0;
	case ST_REC_WAIT_SAMPLES:
		clamp_waits(record, copying->save->cut->begin);
		return 0;
	default:
		return 0;
	}
}

static int visit(const struct systrace_event *event, void *data)
{
	struct copying *copying = data;

	copying->error = copying->error ?: st_part_visit(copying->save->part, event);
	return 0;
}

static int copy_record(struct copying *copying, const struct st_record *record, int cpu, uint64_t time)
{
	const size_t lane = cpu + 1L;

	if (lane >= copying->lanes.count && !st_array_extend(&copying->lanes, lane + 1 - copying->lanes.count))
		return -ENOMEM;
	if (record->time <= copying->save->cut->end)
		st_records_copy(&copying->lanes.items[lane], record);
	return st_decode(&copying->merge.decoder, copying->timeline, record, cpu, time) ?: copying->error;
}

static int flush_round(struct copying *copying, uint64_t until)
{
	bool any = false;
	int err = 0;

	st_array_for_each(lane, &copying->lanes) {
		err = err ?: lane->error ?:
		      st_writer_events(copying->writer, (int)(lane - copying->lanes.items) - 1, lane->bytes, lane->size);
		any |= lane->size;
		lane->size = 0;
	}
	return err || !any ? err : st_writer_round(copying->writer, MIN(until, copying->save->cut->end));
}

/* The recorder has no row in a save, so neither has it the records with which the watch's start announced it. */
static bool belongs(const struct st_save *save, const struct st_record *record)
{
	return record->time >= save->cut->begin && record->type != ST_REC_STALL && record->type != ST_REC_SUMMARY &&
	       record->tid != (uint32_t)save->flight->pid;
}

static int copy_round(struct copying *copying, const struct st_round *round)
{
	struct st_merge *merge = &copying->merge;
	size_t valid;
	int err = 0;

	for (const struct st_stretch *stretch = round->stretches; stretch; stretch = stretch->next)
		err = err ?: st_merge_add(merge, stretch->cpu, stretch->records, stretch->size, &valid);
	err = err ?: st_merge_round(merge, round->until, !round->next);
	while (!err && st_merge_next(merge) && merge->record) {
		struct st_record *record = (struct st_record *)merge->record;

		if (belongs(copying->save, record))
			err = rebase(copying, record) ?: copy_record(copying, record, merge->cpu, merge->time);
	}
	return err ?: flush_round(copying, round->next ? round->until : UINT64_MAX);
}

static int copy_prologue(struct copying *copying)
{
	struct st_records records = {};
	int err = st_save_prologue(copying->save, &records);

	st_records_for_each(record, records.bytes, records.size)
		err = err ?: copy_record(copying, record, -1, records.time);
	st_records_free(&records);
	return err ?: flush_round(copying, copying->save->cut->begin);
}

static int copy_names(void *data, int cpu, const void *records, size_t size)
{
	struct copying *copying = data;

	st_records_for_each(record, records, size)
		record->time = copying->save->cut->end;
	return st_writer_events(copying->writer, cpu, records, size);
}

static int copy_events(struct copying *copying)
{
	const struct st_flight *flight = copying->save->flight;
	int err;

	copying->lost_from = first_lost_state(copying->save);
	copying->timeline = systrace_timeline_new();
	err = copying->timeline ? systrace_timeline_visit(copying->timeline, SYSTRACE_ALL_EVENTS, visit, copying) : -ENOMEM;
	err = err ?: copy_prologue(copying);
	for (const struct st_round *round = flight->backlog.first; round && !err; round = round->next)
		err = copy_round(copying, round);
	if (flight->sampler)
		err = err ?: st_sampler_name_all(flight->sampler, copy_names, copying);
	st_array_for_each(lane, &copying->lanes)
		st_records_free(lane);
	st_array_free(&copying->lanes);
	st_map_free(&copying->shifts);
	st_merge_free(&copying->merge);
	systrace_timeline_free(copying->timeline);
	return err ?: st_writer_round(copying->writer, copying->save->cut->end);
}

static int write_totals(struct st_save *save, struct st_file_writer *writer)
{
	struct st_records records = {};
	int err = st_save_figures(save, &records);
	void *bytes = records.bytes;

	if (save->flight->rings.info.events & ST_EVENTS_STACKS)
		err = err ?: st_snapshot_add_symbols(&bytes, &records.size);
	err = err ?: st_writer_snapshot(writer, bytes, records.size, true);
	free(bytes);
	return err;
}

int st_flight_write(struct st_flight *flight, struct st_cut *cut, int fd)
{
	struct systrace_info info = flight->rings.info;
	struct st_save save = { flight, cut };
	struct copying copying = { &save, .merge.decoder.info = &info };
	int err = st_backlog_fold(&flight->backlog, cut->begin) ?: choose_annotated_rows(&save, cut) ?:
		  st_totals_parse(save.rows.bytes, save.rows.size, &save.whole);

	if (!err) {
		info.begin = save.whole->begin;
		info.begin_realtime = save.whole->begin_realtime;
		save.part = st_part_new(save.whole, 0, cut->end - cut->begin, info.events);
		err = save.part ? st_writer_open(&copying.writer, fd, &info, flight->options.file.compress) : -ENOMEM;
	}
	err = err ?: copy_events(&copying);
	st_flight_shed(flight);
	err = err ?: write_totals(&save, copying.writer);
	if (!err)
		err = st_writer_close(copying.writer);
	else if (copying.writer)
		st_writer_abandon(copying.writer);
	st_part_free(save.part);
	systrace_totals_free(save.whole);
	st_records_free(&save.rows);
	return err;
}
