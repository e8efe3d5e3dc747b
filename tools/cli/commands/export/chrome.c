// SPDX-License-Identifier: GPL-2.0
/*
 * The Trace Event format, which Perfetto and chrome://tracing read.
 *
 * A thread's slices must nest. A call during which the thread changed state holds
 * those states, cut at its two ends. Any other call lies inside its "running"
 * slice. Parents are written first, and the state slices sum to the lifetime.
 */
#include <string.h>
#include <sys/param.h>

#include "analysis/path.h"
#include "base/fail.h"
#include "calls/calls.h"
#include "decode/decode.h"
#include "export.h"
#include "session/session.h"

/* Added to a pid for each earlier process that had it: viewers go by number alone. */
#define PID_LIMIT	(1U << 22)
#define PATH_PID	0

struct call {
	uint64_t begin, end;
	int64_t ret;
	const char *file;	/* the timeline's, or NULL */
	uint32_t nr : 30;
	uint32_t compat : 1;
	uint32_t returned : 1;
};

struct calls {
	ST_ARRAY(struct call) list;
};

struct chrome {
	const struct st_history *history;

	ST_ARRAY(struct calls) calls;	/* by track */
	const struct systrace_totals *totals;
	struct json *json;
	uint64_t *pids;			/* by process */
	uint64_t arrows;
};

static void on_event(struct session *session, const struct systrace_event *event)
{
	const struct systrace_call *call = &event->call;
	struct chrome *chrome = session->data;
	const struct st_track *track;

	if (event->type != SYSTRACE_EVENT_CALL || call->pending)
		return;
	/* One that is partly in the window is cut to it. */
	if (session->whole && (st_totals_offset(session->whole, call->end) < session->window_begin ||
			       st_totals_offset(session->whole, call->begin) >= session->window_end))
		return;
	track = st_history_track(&session->path->history, event->tid);
	if (!track)
		return;
	if (track->index >= chrome->calls.count)
		must(st_array_extend(&chrome->calls, track->index + 1 - chrome->calls.count));
	*must(st_array_push(&chrome->calls.items[track->index].list)) = (struct call){
		.begin = call->begin, .end = call->end, .ret = call->ret, .nr = call->nr,
		.compat = call->compat, .returned = !call->no_return,
		.file = call->files[0].name ?: call->returned.name,
	};
}

/* Microseconds, in decimal digits that keep every nanosecond. */
static void put_time(struct json *json, const char *key, uint64_t ns)
{
	char digits[32];

	write_digits(stpcpy(write_digits(digits, ns / NS_PER_US, 1), "."), ns % NS_PER_US, 3);
	json_number(json, key, digits);
}

/* Leaves the event open. Without a track it is on the critical path's row. */
static void begin_event(const struct chrome *chrome, const char *phase, const char *name,
			const struct st_track *track)
{
	uint64_t pid = track ? chrome->pids[track->process->origin->index] : PATH_PID;

	json_begin_object(chrome->json, NULL);
	json_text(chrome->json, "ph", phase);
	json_text(chrome->json, "name", name);
	json_uint(chrome->json, "pid", pid);
	json_uint(chrome->json, "tid", track ? pid / PID_LIMIT * PID_LIMIT + track->tid : PATH_PID);
}

static void begin_slice(const struct chrome *chrome, const char *category, const char *name,
			const struct st_track *track, uint64_t from, uint64_t to)
{
	begin_event(chrome, "X", name, track);
	json_text(chrome->json, "cat", category);
	put_time(chrome->json, "ts", chrome->history->origin_ns + from);
	put_time(chrome->json, "dur", to - from);
}

static void put_name(const struct chrome *chrome, const char *what, const struct st_track *track,
		     const char *name)
{
	begin_event(chrome, "M", what, track);
	json_begin_object(chrome->json, "args");
	json_text(chrome->json, "name", name);
	json_end(chrome->json);
	json_end(chrome->json);
}

/* The states from @from to @to. Returns the span that holds @to. */
static const struct st_span *put_states(const struct chrome *chrome, const struct st_track *track,
					const struct st_span *span, uint64_t from, uint64_t to)
{
	for (;; span++) {
		const struct st_wait *wait = st_span_wait(chrome->history, span);
		uint64_t end = st_span_end(track, span);

		from = MAX(from, span->start);
		if (from < MIN(end, to)) {
			begin_slice(chrome, "state", st_path_reason_key(span->reason), track, from, MIN(end, to));
			if (wait->on || wait->ended_by) {
				json_begin_object(chrome->json, "args");
				json_text(chrome->json, "on", st_history_label(chrome->history, wait->on));
				json_text(chrome->json, "ended_by", st_ended_by_name(wait->ended_by));
				json_end(chrome->json);
			}
			json_end(chrome->json);
		}
		if (end > to || span == st_track_last(track))
			return span;
	}
}

static void put_call(const struct chrome *chrome, const struct st_track *track, const struct call *call)
{
	enum st_call_abi abi = st_call_abi(chrome->totals->machine, call->compat);
	char name[ST_CALL_NAME_MAX], error[ST_ERRNO_NAME_MAX];

	begin_slice(chrome, "syscall", st_call_name(abi, call->nr, 0, name), track, call->begin,
		    call->end);
	json_begin_object(chrome->json, "args");
	if (call->returned)
		json_int(chrome->json, "ret", call->ret);
	if (call->returned && decode_is_error(call->ret))
		json_text(chrome->json, "error", st_errno_name(-call->ret, error));
	if (call->file)
		json_text(chrome->json, "file", call->file);
	json_end(chrome->json);
	json_end(chrome->json);
}

static uint64_t clamp(const struct chrome *chrome, uint64_t time, uint64_t low, uint64_t high)
{
	return MIN(MAX(excess(time, chrome->history->begin), low), high);
}

static void put_track(const struct chrome *chrome, const struct st_track *track)
{
	struct calls none = {};
	struct calls *calls = track->index < chrome->calls.count ? &chrome->calls.items[track->index] : &none;
	const struct st_span *span = track->spans.items, *at_call = span;
	uint64_t done = st_track_begin(track), free_from = done;
	const struct call *next = calls->list.items;

	st_array_for_each(call, &calls->list) {
		/* An exec begins in another track, and no call may overlap the last. */
		call->begin = clamp(chrome, call->begin, free_from, track->end);
		call->end = clamp(chrome, call->end, call->begin, track->end);
		free_from = call->end;
		while (at_call != st_track_last(track) && at_call[1].start <= call->begin)
			at_call++;
		if (call->end <= st_span_end(track, at_call))
			continue;
		span = put_states(chrome, track, span, done, call->begin);
		while (next <= call)
			put_call(chrome, track, next++);
		span = put_states(chrome, track, span, call->begin, call->end);
		done = call->end;
	}
	put_states(chrome, track, span, done, track->end);
	while (next && next < calls->list.items + calls->list.count)
		put_call(chrome, track, next++);
}

/* An arrow binds to the slices around its ends, so it starts just inside the waker's. */
static void put_arrow(struct chrome *chrome, const char *name, const struct st_track *from,
		      const struct st_track *to, uint64_t time)
{
	uint64_t sent = from && !from->hidden ? st_track_last_active(from, time) : 0;

	if (!sent || to->hidden || time >= to->end)
		return;
	chrome->arrows++;
	for (int head = 0; head < 2; head++) {
		begin_event(chrome, head ? "f" : "s", name, head ? to : from);
		json_text(chrome->json, "cat", name);
		json_uint(chrome->json, "id", chrome->arrows);
		put_time(chrome->json, "ts", chrome->history->origin_ns + (head ? time + (time + 1 < to->end) : sent - 1));
		if (head)
			json_text(chrome->json, "bp", "e");
		json_end(chrome->json);
	}
}

static void put_arrows(struct chrome *chrome, const struct st_track *track)
{
	const struct st_track *creator = st_track_at(chrome->history, track->creator);

	if (creator && !track->continues)
		put_arrow(chrome, "fork", creator, track, st_track_begin(track));
	st_array_for_each(span, &track->spans)
		put_arrow(chrome, "wakeup", st_track_at(chrome->history, st_span_wait(chrome->history, span)->waker),
			  track, st_span_end(track, span));
}

/* A slice for each stay in a thread. */
static void put_path(const struct chrome *chrome, const struct systrace_path *path)
{
	struct st_segment_cursor at;
	bool more = st_segments_seek(&path->segments, 0, &at);

	put_name(chrome, "process_name", NULL, "Critical path");
	while (more) {
		const struct st_segment first = at.segment;
		const struct st_track *track = st_track_at(chrome->history, first.track);
		uint64_t to = first.start;

		for (; more && at.segment.track == first.track; more = st_segments_next(&at))
			to += at.ns;
		if (!track)
			continue;
		begin_slice(chrome, "path", track->comm, NULL, first.start, to);
		json_begin_object(chrome->json, "args");
		json_uint(chrome->json, "tid", track->tid);
		json_end(chrome->json);
		json_end(chrome->json);
	}
}

/* The execs under one pid are one process here, named after the last. */
static void number_processes(struct chrome *chrome)
{
	struct st_map holders = {};

	chrome->pids = must(calloc(chrome->history->processes.count + 1, sizeof(*chrome->pids)));
	st_array_for_each(item, &chrome->history->processes) {
		const struct st_history_process *process = *item;
		const uint64_t *earlier = st_map_get(&holders, process->pid);

		if (process->origin != process)
			continue;
		chrome->pids[process->index] = earlier ? *earlier + PID_LIMIT : process->pid ?: PID_LIMIT;
		*must(st_map_slot(&holders, process->pid)) = &chrome->pids[process->index];
	}
	st_map_free(&holders);
}

/* Where the leader is left out, each of the other threads does. */
static bool names_process(const struct st_history *history, const struct st_track *track)
{
	const struct st_track *leader = st_history_track(history, track->process->pid);

	return track->tid == track->process->pid || (leader && leader->hidden && leader->process == track->process);
}

int export_chrome(struct export *export)
{
	struct chrome chrome = {};
	struct session session = {
		.options = &export->options, .finds_path = true, .wants_all_events = true,
		.config.collect = ST_COLLECT_CALLS, .optional_collect = ST_COLLECT_CALLS,
		.config.events = ST_EVENTS_CALLS, .optional_events = ST_EVENTS_CALLS,
		.output_flags = OUTPUT_BARE, .event = on_event, .data = &chrome,
	};
	struct json json = { .open_levels = 2 };

	session_run(&session);
	chrome.history = &session.path->history;
	json.file = session.out.file;
	chrome.json = &json;
	chrome.totals = session.totals;
	number_processes(&chrome);

	json_begin_object(&json, NULL);
	json_text(&json, "displayTimeUnit", "ns");
	json_begin_array(&json, "traceEvents");
	put_path(&chrome, session.path);
	st_array_for_each(item, &chrome.history->tracks) {
		const struct st_track *track = *item;

		if (track->hidden)
			continue;
		if (!track->execed && names_process(chrome.history, track))
			put_name(&chrome, "process_name", track, track->process->command);
		if (!track->execed)
			put_name(&chrome, "thread_name", track, track->comm);
		put_track(&chrome, track);
	}
	st_array_for_each(track, &chrome.history->tracks)
		put_arrows(&chrome, *track);
	json_end(&json);
	json_begin_object(&json, "otherData");
	json_text(&json, "version", "systrace " SYSTRACE_VERSION);
	json_uint(&json, "wall_ns", session.totals->wall_ns);
	json_uint(&json, "lost", session.totals->lost);
	json_end(&json);
	json_end(&json);

	st_array_for_each(calls, &chrome.calls)
		st_array_free(&calls->list);
	st_array_free(&chrome.calls);
	free(chrome.pids);
	return session_finish(&session);
}
