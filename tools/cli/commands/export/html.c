// SPDX-License-Identifier: GPL-2.0
/*
 * One self-contained page: the sources under page/, around the run's data as JSON.
 *
 * The data is for the page's own script, and is no interface. Its text is escaped
 * as for a terminal, and holds no "<", so that no name can end the script element.
 */
#include <string.h>
#include <sys/wait.h>

#include "analysis/path.h"
#include "base/fail.h"
#include "base/types.h"
#include "coarse.h"
#include "export.h"
#include "page.h"
#include "session/session.h"

#define STRETCHES_MAX	400000
#define LOAD_SLOTS	2048
#define CAUSES_SHOWN	9

_Static_assert(ST_BUCKETS == 8, "give the new bucket a colour in page.css and a label in summary.js");

/* Takes @text, as format_text() gives it. */
static void put_formatted(struct json *json, const char *key, char *text)
{
	json_text(json, key, text);
	free(text);
}

static void put_numbers(struct json *json, const char *key, const uint64_t *values, size_t count)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < count; i++)
		json_uint(json, NULL, values[i]);
	json_end(json);
}

/* Begins an object with the index of the process that it refers to. */
static void begin_row(struct json *json, const char *key, const struct st_history_process *process)
{
	json_begin_object(json, NULL);
	json_int(json, key, process ? (int64_t)process->index : -1);
}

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
		put_formatted(json, NULL,
			      format_text("Not exact: %s %s.", human_count(loss->count).text, loss->text));
	if (path->gaps.count) {
		const struct systrace_gap *last = &path->gaps.items[path->gaps.count - 1];

		put_formatted(json, NULL,
			      format_text("Gaps in the data cut the critical path: before %s it is a guess.",
						      human_time(last->start_ns + last->ns).text));
	}
	json_end(json);
}

static void put_causes(struct json *json, const struct systrace_path *path)
{
	json_begin_array(json, "causes");
	for (size_t i = 0; i < path->causes.count && i < CAUSES_SHOWN; i++) {
		const struct st_cause *cause = &path->causes.items[i];

		begin_row(json, "process", cause->process);
		json_uint(json, "ns", cause->ns);
		put_numbers(json, "buckets", cause->bucket_ns, ST_PATH_BUCKETS);
		json_text(json, "what", cause->what);
		put_formatted(json, "command", format_text("%s%s", cause->processes > 1 ? "under " : "",
							   cause->process ? cause->process->command : ""));
		json_end(json);
	}
	json_end(json);
	put_numbers(json, "path_buckets", path->bucket_ns, ST_PATH_BUCKETS);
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

static char *outcome(const struct systrace_process *process)
{
	int status = (int)process->status;

	if (process->flags & ST_PROCESS_REPLACED)
		return format_text("replaced by an exec");
	if (!(process->flags & ST_PROCESS_EXITED))
		return format_text("not seen to end");
	if (WIFSIGNALED(status))
		return format_text("killed by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
	return format_text("exit status %d", WEXITSTATUS(status));
}

static void put_processes(struct json *json, const struct systrace_path *path)
{
	static const struct systrace_process no_totals;

	json_begin_array(json, "processes");
	st_array_for_each(item, &path->history.processes) {
		const struct st_history_process *process = *item;
		const struct systrace_process *totals = process->totals ?: &no_totals;

		begin_row(json, "parent", process->parent);
		json_uint(json, "pid", process->pid);
		json_text(json, "command", process->command);
		json_text(json, "exe", process->exe);
		json_text(json, "cwd", process->cwd);
		put_formatted(json, "outcome", outcome(totals));
		json_uint(json, "begin_ns", process->begin);
		json_uint(json, "end_ns", process->end);
		json_uint(json, "path_ns", path->process_ns[process->index]);
		json_uint(json, "max_rss_kb", totals->max_rss_kb);
		json_uint(json, "min_flt", totals->usage.min_flt);
		json_uint(json, "maj_flt", totals->usage.maj_flt);
		put_numbers(json, "buckets", totals->bucket_ns, ST_BUCKETS);
		json_end(json);
	}
	json_end(json);
}

static void put_files(struct json *json, const struct systrace_totals *totals, const struct st_history *history)
{
	json_begin_array(json, "files");
	st_array_for_each(row, &totals->files) {
		if (!type_info(row->type)->listed)
			continue;
		begin_row(json, "process",
			  row->process->id ? history->processes.items[row->process->id - 1] : NULL);
		json_text(json, "name", row->label);
		json_text(json, "type", st_type_name(row->type));
		json_uint(json, "opens", row->io.opens);
		json_uint(json, "reads", row->io.reads);
		json_uint(json, "read_bytes", row->io.read_bytes);
		json_uint(json, "writes", row->io.writes);
		json_uint(json, "write_bytes", row->io.write_bytes);
		json_uint(json, "syncs", row->io.syncs);
		json_uint(json, "io_ns", row->io.io_ns);
		json_uint(json, "wait_ns", row->io.wait_ns);
		json_end(json);
	}
	json_end(json);
}

/* Writes the threads and the path to coarse->json, or only counts their stretches. */
static void put_stretches(struct coarse *coarse, const struct systrace_path *path)
{
	struct json *json = coarse->json;

	st_array_for_each(item, &path->history.tracks) {
		const struct st_track *track = *item;

		if (json) {
			begin_row(json, "process", track->process);
			json_uint(json, "tid", track->tid);
			json_uint(json, "begin_ns", st_track_begin(track));
			json_text(json, "comm", track->comm);
			json_begin_array(json, "states");
		}
		st_array_for_each(span, &track->spans) {
			uint64_t ns = st_span_end(track, span) - span->start;

			coarse_add(coarse, (struct stretch){
				ns, span->reason, ns < coarse->resolution_ns ? 0 : st_span_wait(&path->history, span)->on,
			});
		}
		coarse_end(coarse);
		if (json) {
			json_end(json);
			json_end(json);
		}
	}
	if (json) {
		json_end(json);
		json_begin_array(json, "path");
	}
	st_segments_for_each(at, &path->segments)
		coarse_add(coarse, (struct stretch){ at->ns, at->segment.reason, at->segment.track });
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

static const char *title(const struct st_history *history, const struct systrace_totals *totals)
{
	if (totals->scope == ST_SCOPE_ALL)
		return "The whole machine";
	if (totals->scope == ST_SCOPE_CGROUP)
		return "A cgroup";
	return history->processes.count ? history->processes.items[0]->command : "No process";
}

int export_html(struct export *export)
{
	struct session session = {
		.options = &export->options, .finds_path = true,
		.config.collect = ST_COLLECT_CALLS, .optional_collect = ST_COLLECT_CALLS,
		.output_flags = OUTPUT_BARE,
	};
	struct json json = { .open_levels = 1, .in_html = true };

	session_run(&session);
	json.file = session.out.file;
	fwrite(page_head, 1, sizeof(page_head), json.file);
	json_begin_object(&json, NULL);
	json_text(&json, "command", title(&session.path->history, session.totals));
	json_text(&json, "started", rfc3339(session.totals->begin_realtime).text);
	json_uint(&json, "wall_ns", session.path->history.wall_ns);
	put_vocabulary(&json, &session.path->history);
	put_warnings(&json, session.totals, session.path);
	put_causes(&json, session.path);
	put_load(&json, &session.path->history);
	put_processes(&json, session.path);
	put_files(&json, session.totals, &session.path->history);
	put_timeline(&json, session.path);
	json_end(&json);
	fwrite(page_tail, 1, sizeof(page_tail), json.file);
	return session_finish(&session);
}
