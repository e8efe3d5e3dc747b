// SPDX-License-Identifier: GPL-2.0
/*
 * One self-contained page: the sources under page/, around the run's data as JSON.
 *
 * The data is for the page's own script, and is no interface. Its text is escaped
 * as for a terminal, and holds no "<", so that no name can end the script element.
 */
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

#include "base/fail.h"
#include "base/units.h"
#include "coarse.h"
#include "analysis/path.h"
#include "escape.h"
#include "export.h"
#include "names.h"
#include "page.h"
#include "session/session.h"

#define STRETCHES_MAX	400000
#define LOAD_SLOTS	2048
#define CAUSES_SHOWN	9

/* @before is the punctuation and the key that lead up to the value. */
static void put_text(FILE *file, const char *before, const char *text)
{
	char *escaped;

	fputs(before, file);
	if (!text) {
		fputs("null", file);
		return;
	}
	escaped = must(st_escape_alloc(text, strlen(text), ST_ESCAPE_TERMINAL));
	fputc('"', file);
	for (const char *c = escaped; *c; c++) {
		if (strchr("\"\\<", *c))
			fprintf(file, "\\u%04x", *c);
		else
			fputc(*c, file);
	}
	fputc('"', file);
	free(escaped);
}

/* Takes @text, as format_text() gives it. */
static void put_formatted(FILE *file, const char *before, char *text)
{
	put_text(file, before, text);
	free(text);
}

static void put_number(FILE *file, const char *key, uint64_t value)
{
	fprintf(file, ",\"%s\":%" PRIu64, key, value);
}

static void put_numbers(FILE *file, const char *key, const uint64_t *values, size_t count)
{
	fprintf(file, ",\"%s\":[", key);
	for (size_t i = 0; i < count; i++)
		fprintf(file, "%s%" PRIu64, i ? "," : "", values[i]);
	fputc(']', file);
}

/* Begins element @i of an array of objects, with the index of the process that it refers to. */
static void begin_row(FILE *file, size_t i, const char *key, const struct st_history_process *process)
{
	fprintf(file, "%s\n{\"%s\":%" PRId64, i ? "," : "", key, process ? (int64_t)process->index : -1);
}

static void put_vocabulary(FILE *file, const struct st_history *history)
{
	for (unsigned int bucket = 0; bucket < ST_PATH_BUCKETS; bucket++)
		put_text(file, bucket ? "," : ",\n\"buckets\":[", st_path_bucket_name(bucket));
	for (unsigned int reason = 0; reason < ST_PATH_REASONS; reason++) {
		put_text(file, reason ? "},{\"name\":" : "],\n\"reasons\":[{\"name\":", st_path_reason_key(reason));
		put_number(file, "bucket", st_path_reason_bucket(reason));
	}
	fputs("}],\n\"names\":[null", file);
	st_array_for_each(name, &history->names)
		put_text(file, ",", *name);
	fputc(']', file);
}

static void put_warnings(FILE *file, const struct st_profile *profile, const struct systrace_path *path)
{
	fputs(",\n\"warnings\":[", file);
	st_array_for_each(loss, &profile->losses)
		put_formatted(file, loss == profile->losses.items ? "" : ",",
			      format_text("Not exact: %s %s.", human_count(loss->count).text, loss->text));
	if (path->gaps.count) {
		const struct systrace_gap *last = &path->gaps.items[path->gaps.count - 1];

		put_formatted(file, profile->losses.count ? "," : "",
			      format_text("Gaps in the data cut the critical path: before %s it is a guess.",
					  human_time(last->start_ns + last->ns).text));
	}
	fputc(']', file);
}

static void put_summary(FILE *file, const struct systrace_path *path)
{
	size_t count = LOAD_SLOTS;
	struct st_load *slots = must(st_history_load(&path->history, &count));

	fputs(",\n\"causes\":[", file);
	for (size_t i = 0; i < path->causes.count && i < CAUSES_SHOWN; i++) {
		const struct st_cause *cause = &path->causes.items[i];

		begin_row(file, i, "process", cause->process);
		put_number(file, "ns", cause->ns);
		put_numbers(file, "buckets", cause->bucket_ns, ST_PATH_BUCKETS);
		put_text(file, ",\"what\":", cause->what);
		put_formatted(file, ",\"command\":",
			      format_text("%s%s", cause->processes > 1 ? "under " : "",
					  cause->process ? cause->process->command : ""));
		fputc('}', file);
	}
	fputc(']', file);
	put_numbers(file, "path_buckets", path->bucket_ns, ST_PATH_BUCKETS);
	for (size_t i = 0; i < count; i++)
		fprintf(file, "%s%.3g", i ? "," : ",\n\"running\":[", st_load_threads(slots[i].running_ns, slots[i].ns));
	for (size_t i = 0; i < count; i++)
		fprintf(file, "%s%.3g", i ? "," : "],\n\"runnable\":[", st_load_threads(slots[i].runnable_ns, slots[i].ns));
	fputc(']', file);
	free(slots);
}

static char *outcome(const struct st_process *process)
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

static void put_processes(FILE *file, const struct systrace_path *path)
{
	static const struct st_process no_totals;

	fputs(",\n\"processes\":[", file);
	st_array_for_each(item, &path->history.processes) {
		const struct st_history_process *process = *item;
		const struct st_process *totals = process->totals ?: &no_totals;

		begin_row(file, process->index, "parent", process->parent);
		put_number(file, "pid", process->pid);
		put_text(file, ",\"command\":", process->command);
		put_text(file, ",\"exe\":", process->exe);
		put_text(file, ",\"cwd\":", process->cwd);
		put_formatted(file, ",\"outcome\":", outcome(totals));
		put_number(file, "begin_ns", process->begin);
		put_number(file, "end_ns", process->end);
		put_number(file, "path_ns", path->process_ns[process->index]);
		put_number(file, "max_rss_kb", totals->max_rss_kb);
		put_number(file, "min_flt", totals->usage.min_flt);
		put_number(file, "maj_flt", totals->usage.maj_flt);
		put_numbers(file, "buckets", totals->bucket_ns, ST_BUCKETS);
		fputc('}', file);
	}
	fputc(']', file);
}

static void put_files(FILE *file, const struct st_profile *profile, const struct st_history *history)
{
	size_t rows = 0;

	fputs(",\n\"files\":[", file);
	st_array_for_each(row, &profile->files) {
		if (row->type == ST_TYPE_STACK)
			continue;
		begin_row(file, rows++, "process",
			  row->process->id ? history->processes.items[row->process->id - 1] : NULL);
		put_text(file, ",\"name\":", row->name);
		put_text(file, ",\"type\":", st_type_name(row->type));
		put_number(file, "opens", row->io.opens);
		put_number(file, "reads", row->io.reads);
		put_number(file, "read_bytes", row->io.read_bytes);
		put_number(file, "writes", row->io.writes);
		put_number(file, "write_bytes", row->io.write_bytes);
		put_number(file, "syncs", row->io.syncs);
		put_number(file, "io_ns", row->io.io_ns);
		put_number(file, "wait_ns", row->io.wait_ns);
		fputc('}', file);
	}
	fputc(']', file);
}

/* Writes the threads and the path to coarse->file, or only counts their stretches. */
static void put_stretches(struct coarse *coarse, const struct systrace_path *path)
{
	FILE *file = coarse->file;

	st_array_for_each(item, &path->history.tracks) {
		const struct st_track *track = *item;

		if (file) {
			begin_row(file, track->index, "process", track->process);
			put_number(file, "tid", track->tid);
			put_number(file, "begin_ns", st_track_begin(track));
			put_text(file, ",\"comm\":", track->comm);
			fputs(",\"states\":[", file);
		}
		st_array_for_each(span, &track->spans) {
			uint64_t ns = st_span_end(track, span) - span->start;

			coarse_add(coarse, (struct stretch){
				ns, span->reason, ns < coarse->resolution_ns ? 0 : span->on,
			});
		}
		coarse_end(coarse);
		if (file)
			fputs("]}", file);
	}
	if (file)
		fputs("],\n\"path\":[", file);
	st_array_for_each(segment, &path->segments)
		coarse_add(coarse, (struct stretch){ st_segment_ns(path, segment), segment->reason, segment->track });
	coarse_end(coarse);
}

static void put_timeline(FILE *file, const struct systrace_path *path)
{
	struct coarse coarse = {};

	put_stretches(&coarse, path);
	while (coarse.count > STRETCHES_MAX && coarse.resolution_ns < path->history.wall_ns / 10) {
		coarse = (struct coarse){ .resolution_ns = coarse.resolution_ns * 4 ?: 4 * NS_PER_US };
		put_stretches(&coarse, path);
	}
	put_number(file, "resolution_ns", coarse.resolution_ns);
	fputs(",\n\"threads\":[", file);
	coarse.file = file;
	put_stretches(&coarse, path);
	fputc(']', file);
}

static const char *title(const struct st_history *history, const struct st_profile *profile)
{
	if (profile->scope == ST_SCOPE_ALL)
		return "The whole machine";
	if (profile->scope == ST_SCOPE_CGROUP)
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
	const struct systrace_path *path;
	FILE *file;

	session_run(&session);
	path = session.path;
	file = session.out.file;
	fwrite(page_head, 1, sizeof(page_head), file);
	put_text(file, "{\"command\":", title(&path->history, session.profile));
	put_text(file, ",\"started\":", rfc3339(session.profile->begin_realtime).text);
	put_number(file, "wall_ns", path->history.wall_ns);
	put_vocabulary(file, &path->history);
	put_warnings(file, session.profile, path);
	put_summary(file, path);
	put_processes(file, path);
	put_files(file, session.profile, &path->history);
	put_timeline(file, path);
	fputs("}\n", file);
	fwrite(page_tail, 1, sizeof(page_tail), file);

	return session_finish(&session);
}
