// SPDX-License-Identifier: GPL-2.0
/*
 * The totals are written again and again, so that a file that is cut short still has
 * recent ones. The gaps grow with the run, which keeps that a small share of time and size.
 */
#include <errno.h>

#include "device/annotate.h"
#include "sampler/sampler.h"
#include "sources/record/writer.h"
#include "totals/totals.h"
#include "util/units.h"
#include "watch/recorder.h"
#include "watch/watch.h"

#define SNAPSHOT_AFTER_BYTES (256U << 10)
#define SNAPSHOT_BYTES_PER_SECOND (16U << 10)

struct st_recorder {
	struct st_rings rings;
	struct st_file_writer *writer;
	struct systrace_totals *brief;
	int error;
	bool round_open;		/* the last round may have had records later than its end */
	struct {
		uint64_t time, cost_ns;
		uint64_t size, end;	/* in the file */
	} snapshot;
};

int st_snapshot_add_symbols(void **bytes, size_t *size)
{
	struct st_mount_records all = { *bytes, *size, *size };
	struct systrace_totals *totals;
	int err = st_totals_parse(*bytes, *size, &totals);

	if (err)
		return err;
	err = st_totals_name_futexes(totals);
	st_array_for_each(use, &totals->uses) {
		const char *symbol = use->image ? st_totals_symbol(totals, use->file) : NULL;

		if (symbol && !err)
			err = st_note_add(&all, ST_REC_SYMBOL, use->id, symbol, "");
	}
	systrace_totals_free(totals);
	*bytes = all.items;
	*size = all.count;
	return err;
}

static int write_snapshot(struct st_recorder *recorder)
{
	uint64_t before = st_writer_size(recorder->writer);
	struct st_device *device = &recorder->rings.device;
	struct st_sync began, ended;
	void *bytes;
	size_t size;
	int err = st_device_sync(device, 0, &began) ?:
		  st_device_snapshot(device, ST_SNAPSHOT_WATCH, &bytes, &size);

	if (err)
		return err;
	if (recorder->rings.stopped && recorder->rings.info.events & ST_EVENTS_STACKS)
		err = st_snapshot_add_symbols(&bytes, &size);
	err = err ?: st_writer_snapshot(recorder->writer, bytes, size, recorder->rings.stopped) ?:
	      st_device_sync(device, 0, &ended);
	if (!err && recorder->rings.stopped && !recorder->brief)
		err = st_totals_parse_brief(bytes, size, &recorder->brief);
	free(bytes);
	if (err)
		return err;
	recorder->snapshot.time = began.begin ? ended.now : 0;
	recorder->snapshot.cost_ns = ended.now - began.now;
	recorder->snapshot.end = st_writer_size(recorder->writer);
	recorder->snapshot.size = recorder->snapshot.end - before;
	return 0;
}

/*
 * The first snapshot is due as soon as the run has begun. Later ones may take a fiftieth
 * of the time at most, and come half a second apart at least. One is due when the file has grown
 * by half. One is also due when the run has grown by between a sixteenth and a half: the
 * smaller it is, the sooner.
 */
static bool snapshot_due(const struct st_recorder *recorder)
{
	const typeof(recorder->snapshot) *last = &recorder->snapshot;
	uint64_t now = recorder->rings.until, begin = recorder->rings.info.begin;
	uint64_t grown = st_writer_size(recorder->writer) - last->end;
	uint64_t waited = now - last->time, elapsed = now - begin;

	if (!last->time)
		return begin;
	if (waited < 50 * last->cost_ns || waited < NS_PER_S / 2)
		return false;
	if (grown >= SNAPSHOT_AFTER_BYTES && grown >= last->end / 2 && grown >= 16 * last->size)
		return true;
	if (waited < NS_PER_S || waited < elapsed / 16)
		return false;
	return waited >= elapsed / 2 ||
	       grown / 16 + waited / NS_PER_S * SNAPSHOT_BYTES_PER_SECOND >= last->size;
}

static int write_slice(void *data, int cpu, const void *records, size_t size)
{
	return st_writer_events(data, cpu, records, size);
}

static int write_round(struct st_recorder *recorder)
{
	uint64_t before = st_writer_size(recorder->writer);
	int err = st_rings_take(&recorder->rings, write_slice, recorder->writer);
	bool wrote = st_writer_size(recorder->writer) != before;

	if (!err && (wrote || recorder->round_open || recorder->rings.stopped))
		err = st_writer_round(recorder->writer, recorder->rings.until);
	recorder->round_open = wrote;
	return err;
}

int st_watch_map_rings(struct systrace_watch *watch, struct st_rings *rings, const struct st_recorder_options *options)
{
	int err = st_rings_open(rings, watch->device.fd, &watch->device.config);

	if (err)
		return err;
	rings->holder = &watch->rings;
	watch->rings = rings;
	if (watch->sampler)
		rings->stage = st_sampler_stage(watch->sampler);
	rings->info.max_stack = options->max_stack;
	rings->info.strings = options->strings;
	rings->info.command = options->command;
	rings->info.command_size = options->command_size;
	return 0;
}

int st_recorder_open(struct st_recorder **opened, struct systrace_watch *watch,
		     const struct st_recorder_options *options)
{
	struct st_recorder *recorder = calloc(1, sizeof(*recorder));
	int err = recorder ? st_watch_map_rings(watch, &recorder->rings, options) : -ENOMEM;

	if (err) {
		free(recorder);
		return err;
	}
	err = st_writer_open(&recorder->writer, options->output, &recorder->rings.info, options->compress);
	recorder->rings.info.command = NULL;
	if (!err)
		st_writer_show_progress(recorder->writer, recorder->rings.progress);
	recorder->error = err ?: write_snapshot(recorder);
	if (recorder->error)
		return st_recorder_close(recorder, NULL);
	*opened = recorder;
	return 0;
}

int st_recorder_pump(struct st_recorder *recorder)
{
	if (recorder->error || recorder->rings.stopped)
		return recorder->error;
	recorder->error = write_round(recorder);
	if (!recorder->error && (recorder->rings.stopped || snapshot_due(recorder)))
		recorder->error = write_snapshot(recorder);
	if (recorder->error)
		st_device_stop(&recorder->rings.device);
	return recorder->error;
}

struct systrace_totals *st_recorder_take_totals(struct st_recorder *recorder)
{
	struct systrace_totals *brief = recorder->brief;

	recorder->brief = NULL;
	return brief;
}

int st_recorder_close(struct st_recorder *recorder, uint64_t *bytes)
{
	int err = st_recorder_pump(recorder);

	if (bytes)
		*bytes = recorder->writer ? st_writer_size(recorder->writer) : 0;
	if (recorder->writer && (err || !recorder->rings.stopped))
		st_writer_abandon(recorder->writer);
	else if (recorder->writer)
		err = st_writer_close(recorder->writer);
	st_rings_close(&recorder->rings);
	systrace_totals_free(recorder->brief);
	free(recorder);
	return err;
}
