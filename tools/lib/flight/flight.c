// SPDX-License-Identifier: GPL-2.0
/* The recorder's own loop. It leaves all that it can to the process that writes a save, which may block. */
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "flight/save.h"
#include "sampler/sampler.h"
#include "util/units.h"
#include "watch/watch.h"

#define LEAD_NS		(500 * NS_PER_MS)	/* of what came before a stall, at the least */
#define CHORES_NS	NS_PER_S
#define FORGET_NS	(5 * NS_PER_S)
#define FORGET_BYTES	(256U << 10)

/* With its syscalls' totals, or without. */
#define CALLING_THREAD_BYTES	(16U << 10)
#define THREAD_BYTES		(3U << 10)

int st_flight_open(struct st_flight **opened, struct systrace_watch *watch, const struct st_flight_options *options)
{
	const struct st_config *config = &watch->device.config;
	struct st_flight *flight = calloc(1, sizeof(*flight));
	int err = flight ? st_watch_map_rings(watch, &flight->rings, &options->file) : -ENOMEM;

	if (err) {
		free(flight);
		return err;
	}
	flight->options = *options;
	flight->pid = getpid();
	flight->sampler = watch->sampler;
	if (flight->sampler)
		st_sampler_keep_small(flight->sampler);
	flight->backlog.thread_bytes = config->collect & ST_COLLECT_CALLS ? CALLING_THREAD_BYTES : THREAD_BYTES;
	flight->incidents = (struct st_incidents){ config->stall_ns, options->keep_ns };
	*opened = flight;
	return 0;
}

static int by_time(const void *left, const void *right)
{
	return ST_COMPARE(((const struct st_record *)left)->time, ((const struct st_record *)right)->time);
}

static int take_round(struct st_flight *flight)
{
	struct st_backlog *backlog = &flight->backlog;
	struct st_rings *rings = &flight->rings;
	int err = rings->stopped ? 0 : st_rings_take(rings, st_backlog_add, backlog) ?:
		  st_backlog_end_round(backlog, rings->until);

	if (rings->info.begin)
		flight->first_until = flight->first_until ?: rings->until;
	if (rings->stopped)
		flight->sampler = NULL;
	st_array_sort(&backlog->stalls, by_time);
	st_array_for_each(stall, &backlog->stalls)
		if (!flight->options.is_own(stall->pid, flight->options.data))
			err = err ?: st_incidents_take(&flight->incidents, stall);
	st_array_free(&backlog->stalls);
	return err;
}

static uint64_t stall_period(const struct st_flight *flight)
{
	return MIN(flight->incidents.stall_ns / 4, NS_PER_S);
}

static int ask_for_stalls(struct st_flight *flight)
{
	struct st_sync sync;
	int err;

	if (!flight->incidents.stall_ns || monotonic_ns() < flight->stalls_asked + stall_period(flight))
		return 0;
	err = st_device_sync(&flight->rings.device, ST_SYNC_STALLS, &sync);
	flight->stalls_asked = monotonic_ns();
	return err;
}

/* The module counts losses from the watch's start. A save takes off what it had counted before the window. */
static int note_losses(struct st_flight *flight)
{
	struct st_rec_summary summary;
	int err = st_device_summary(&flight->rings.device, &summary);

	if (err || !memcmp(flight->lost, summary.lost, sizeof(flight->lost)))
		return err;
	memcpy(flight->lost, summary.lost, sizeof(flight->lost));
	summary.h.time = summary.end;
	return st_backlog_add(&flight->backlog, -1, &summary, sizeof(summary));
}

static int do_chores(struct st_flight *flight)
{
	const uint64_t now = flight->rings.until;

	if (now < flight->chores_done + CHORES_NS)
		return 0;
	flight->chores_done = now;
	return note_losses(flight) ?: st_incidents_tidy(&flight->incidents, now);
}

/* Where a save that ends at @end should begin. */
static uint64_t wanted_begin(const struct st_flight *flight, uint64_t end)
{
	return MIN(excess(end, flight->options.keep_ns), excess(st_incidents_since(&flight->incidents), LEAD_NS));
}

static int let_go(struct st_flight *flight)
{
	const uint64_t now = flight->rings.until, stall_ns = flight->incidents.stall_ns;
	/* A stall that is yet to be told of began after this. */
	const uint64_t untold = stall_ns ? excess(now, stall_ns + stall_period(flight) + 2 * LEAD_NS) : now;
	struct st_backlog *backlog = &flight->backlog;
	int err = st_backlog_trim(backlog, MIN(wanted_begin(flight, now), untold), flight->options.max_bytes) ?:
		  st_past_tidy(&backlog->past, backlog->floor, now);

	if (err || !backlog->freed_row_bytes || (backlog->freed_row_bytes < FORGET_BYTES && now < flight->forgot + FORGET_NS))
		return err;
	backlog->freed_row_bytes = 0;
	flight->forgot = now;
	return st_device_forget(&flight->rings.device, backlog->floor);
}

int st_flight_pump(struct st_flight *flight)
{
	int err = flight->rings.stopped ? 0 : do_chores(flight) ?: ask_for_stalls(flight) ?: take_round(flight);

	return err || flight->rings.stopped ? err : let_go(flight);
}

bool st_flight_stalled(const struct st_flight *flight)
{
	return st_incidents_due(&flight->incidents, flight->rings.stopped ? UINT64_MAX : flight->rings.until);
}

static void place_cut(struct st_flight *flight, struct st_cut *cut)
{
	const uint64_t start = flight->rings.info.begin, wanted = MAX(wanted_begin(flight, cut->end), start);
	const size_t most = flight->options.max_bytes;
	uint64_t floor = flight->backlog.floor;

	/* Rounds are let go whole, and one can be as large as the rings. */
	if (flight->backlog.bytes > most + most / 8 && MAX(floor, start) < cut->end)
		floor = st_backlog_last_bytes(&flight->backlog, MAX(floor, start), cut->end, most);
	/* The threads that were there at the start are found one by one, and no window begins among them. */
	cut->begin = MAX(wanted <= flight->first_until ? start : wanted, floor > flight->first_until ? floor : flight->backlog.floor);
	if (floor > MAX(wanted, flight->first_until + 1))
		cut->saved.h.flags |= ST_SAVED_CUT;
}

int st_flight_cut(struct st_flight *flight, enum st_trigger trigger, struct st_cut *cut)
{
	struct st_rings *rings = &flight->rings;
	const struct st_rec_summary *summary;
	struct st_sync sync = {};
	struct timespec now;
	int err;

	*cut = (struct st_cut){
		.saved = { { sizeof(cut->saved), ST_REC_SAVED }, flight->options.keep_ns, trigger },
	};
	rings->pending_asked = 0;
	err = take_round(flight);
	cut->end = rings->until;
	err = err ?: st_device_sync(&rings->device, 0, &sync);
	clock_gettime(CLOCK_REALTIME, &now);
	err = err ?: st_device_read_rows(&rings->device, ST_SNAPSHOT_WATCH, &cut->rows);
	summary = (const void *)cut->rows.items;
	if (err || cut->rows.count < sizeof(*summary) || !summary->begin)
		return err ?: -ENODATA;
	cut->end = MIN(cut->end, summary->end);
	cut->end_realtime = now.tv_sec * NS_PER_S + now.tv_nsec - (sync.now - cut->end);
	place_cut(flight, cut);
	if (trigger == ST_TRIGGER_STALL)
		err = st_incidents_close(&flight->incidents, cut->end, &cut->stalls);
	/* What the states at the end were is told by the changes that follow. */
	return err ?: take_round(flight);
}

void st_cut_free(struct st_cut *cut)
{
	st_array_free(&cut->rows);
	st_array_free(&cut->stalls);
}

void st_flight_shed(struct st_flight *flight)
{
	st_backlog_free(&flight->backlog);
}

void st_flight_close(struct st_flight *flight)
{
	if (!flight)
		return;
	st_rings_close(&flight->rings);
	st_backlog_free(&flight->backlog);
	st_incidents_free(&flight->incidents);
	free(flight);
}
