// SPDX-License-Identifier: GPL-2.0
/*
 * One self-contained page: the sources under page/, around the run's data as JSON.
 *
 * The data is for the page's own script, and is no interface. Its text is escaped
 * as for a terminal, and holds no "<", so that no name can end the script element.
 */
#include "base/fail.h"
#include "coarse.h"
#include "export.h"
#include "html.h"
#include "page.h"
#include "report/idle.h"
#include "session/session.h"
#include "util/short_names.h"

#define STRETCHES_MAX	400000
#define LOAD_SLOTS	2048

_Static_assert(ST_BUCKETS == 8, "give the new bucket a colour in page.css and a label in totals.js");

static void put_vocabulary(struct json *json, const struct st_history *history)
{
	json_begin_array(json, "buckets");
	for (unsigned int bucket = 0; bucket < ST_PATH_BUCKETS; bucket++)
		json_text(json, NULL, st_path_bucket_name(bucket));
	json_end(json);
	json_begin_array(json, "reasons");
	for (unsigned int reason = 0; reason < ST_PATH_REASONS; reason++) {
		json_begin_object(json, NULL);
		json_text(json, "name", st_path_reason_key(reason));
		json_uint(json, "bucket", st_path_reason_bucket(reason));
		json_end(json);
	}
	json_end(json);
	json_begin_array(json, "names");
	json_null(json, NULL);
	st_array_for_each(file, &history->files)
		json_text(json, NULL, file->label);
	json_end(json);
}

static void put_warnings(struct json *json, const struct systrace_totals *totals, const struct systrace_path *path)
{
	json_begin_array(json, "warnings");
	st_array_for_each(loss, &totals->losses)
		html_put_formatted(json, NULL,
				   format_text("Not exact: %s %s.", human_count(loss->count).text, loss->text));
	if (path->gaps.count) {
		const struct systrace_gap *last = &path->gaps.items[path->gaps.count - 1];

		html_put_formatted(json, NULL,
				   format_text("Gaps in the data cut the critical path: before %s it is a guess.",
					       human_time(path->history.origin_ns + last->start_ns + last->ns).text));
	}
	if (path->housekeepers_until)
		html_put_formatted(json, NULL,
				   format_text("Before %s the critical path may have the sleeps of threads that timers woke.",
					       human_time(path->history.origin_ns + path->housekeepers_until).text));
	json_end(json);
}

static void put_causes(struct json *json, const struct systrace_path *path)
{
	json_begin_array(json, "causes");
	st_array_for_each(cause, &path->causes) {
		html_begin_row(json, "process", cause->process);
		json_uint(json, "ns", cause->ns);
		html_put_numbers(json, "buckets", cause->bucket_ns, ST_PATH_BUCKETS);
		json_text(json, "what", cause->what);
		json_boolean(json, "idle", cause->idle);
		json_text(json, "thread", cause->pool[0] ? cause->pool : cause->thread);
		if (cause->process) {
			json_uint(json, "pid", cause->process->pid);
			html_put_formatted(json, "command",
					   format_text("%s%s", cause->processes > 1 ? "under " : "", cause->process->brief));
		}
		json_end(json);
	}
	json_end(json);
	html_put_numbers(json, "path_buckets", path->bucket_ns, ST_PATH_BUCKETS);
}

static void put_load(struct json *json, const struct st_history *history)
{
	size_t count = LOAD_SLOTS;
	struct st_load *slots = must(st_history_load(history, &count));
	char digits[32];

	for (int waiting = 0; waiting < 2; waiting++) {
		json_begin_array(json, waiting ? "runnable" : "running");
		for (size_t i = 0; i < count; i++) {
			snprintf(digits, sizeof(digits), "%.3g",
				 st_load_threads(waiting ? slots[i].runnable_ns : slots[i].running_ns,
						 slots[i].ns));
			json_number(json, NULL, digits);
		}
		json_end(json);
	}
	free(slots);
}

/* The page's reasons are the history's, and then each once more, as idle. */
static uint32_t page_reason(unsigned int reason, bool idle)
{
	return reason + (idle ? ST_PATH_REASONS : 0);
}

static void put_states(struct coarse *coarse, const struct st_history *history, const struct st_track *track)
{
	st_array_for_each(span, &track->spans) {
		const struct st_wait *wait = st_span_wait(history, span);
		uint64_t ns = st_span_end(track, span) - span->start;

		coarse_add(coarse, (struct stretch){
			ns, page_reason(span->reason, wait->idle), ns < coarse->resolution_ns ? 0 : wait->on,
		});
	}
	coarse_end(coarse);
}

static void put_track(struct coarse *coarse, const struct st_history *history, const struct st_track *track)
{
	struct json *json = coarse->json;
	char pool[ST_COMM_LEN + 1];

	/* It keeps its place, since the path refers to tracks by index. */
	if (track->hidden) {
		json_null(json, NULL);
		return;
	}
	st_pool_name(track->comm, pool);
	html_begin_row(json, "process", track->process);
	json_uint(json, "tid", track->tid);
	json_uint(json, "begin_ns", st_track_begin(track));
	json_text(json, "comm", track->comm);
	json_text(json, "pool", pool);
	json_begin_array(json, "states");
	put_states(coarse, history, track);
	json_end(json);
	json_end(json);
}

/* Writes the threads and the path to coarse->json, or only counts their stretches. */
static void put_stretches(struct coarse *coarse, const struct systrace_path *path)
{
	struct json *json = coarse->json;

	st_array_for_each(track, &path->history.tracks) {
		if (json)
			put_track(coarse, &path->history, *track);
		else if (!(*track)->hidden)
			put_states(coarse, &path->history, *track);
	}
	if (json) {
		json_end(json);
		json_begin_array(json, "path");
	}
	st_segments_for_each(at, &path->segments)
		coarse_add(coarse, (struct stretch){
			at->ns, page_reason(at->segment.reason, at->segment.idle), at->segment.track,
		});
	coarse_end(coarse);
}

static void put_timeline(struct json *json, const struct systrace_path *path)
{
	struct coarse coarse = {};

	put_stretches(&coarse, path);
	while (coarse.count > STRETCHES_MAX && coarse.resolution_ns < path->history.wall_ns / 10) {
		coarse = (struct coarse){ .resolution_ns = coarse.resolution_ns * 4 ?: 4 * NS_PER_US };
		put_stretches(&coarse, path);
	}
	json_uint(json, "resolution_ns", coarse.resolution_ns);
	json_begin_array(json, "threads");
	coarse.json = json;
	put_stretches(&coarse, path);
	json_end(json);
}

int export_html(struct export *export)
{
	struct session session = {
		.options = &export->options, .finds_path = true,
		.config.collect = ST_COLLECT_CALLS, .optional_collect = ST_COLLECT_CALLS,
		.output_flags = OUTPUT_BARE, .weighs_path = true,
		.optional_events = export->options.stacks ? 0 : ST_EVENTS_STACKS,
	};
	struct json json = { .open_levels = 1, .in_html = true };

	session_run(&session);
	json.file = session.out.file;
	fwrite(page_head, 1, sizeof(page_head), json.file);
	json_begin_object(&json, NULL);
	html_put_formatted(&json, "command", html_title(session.totals, &session.path->history));
	json_boolean(&json, "of_command", session.totals->scope == ST_SCOPE_COMMAND);
	json_boolean(&json, "ranks_idle", export->options.idle || idle_is_the_answer(session.totals));
	json_text(&json, "started", rfc3339(session.totals->begin_realtime).text);
	json_uint(&json, "wall_ns", session.path->history.wall_ns);
	json_uint(&json, "origin_ns", session.path->history.origin_ns);
	put_vocabulary(&json, &session.path->history);
	put_warnings(&json, session.totals, session.path);
	put_causes(&json, session.path);
	put_load(&json, &session.path->history);
	html_put_totals(&json, session.totals, session.path);
	if (session.path->profile.stacks)
		html_put_flames(&json, &session.path->profile);
	put_timeline(&json, session.path);
	json_end(&json);
	fwrite(page_tail, 1, sizeof(page_tail), json.file);
	return session_finish(&session);
}
