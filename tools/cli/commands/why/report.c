// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "base/fail.h"
#include "base/units.h"
#include "print/table.h"
#include "report.h"

#define TOO_SMALL	1000	/* text leaves out a cause below this part of the wall time */
#define WHAT_WIDTH	72
#define COMMAND_WIDTH	90
#define GAPS_SHOWN	5

/* Drops the middle of what is longer than @width bytes, keeping whole characters. */
static void shorten(char *text, size_t width)
{
	size_t length = strlen(text), head = width / 2, tail = length - (width - head - 3);

	if (length <= width)
		return;
	while (head && (text[head] & 0xc0) == 0x80)
		head--;
	while ((text[tail] & 0xc0) == 0x80)
		tail++;
	memset(text + head, '.', 3);
	memmove(text + head + 3, text + tail, length - tail + 1);
}

static enum colour bucket_colour(int32_t bucket)
{
	return bucket == SYSTRACE_BUCKET_UNKNOWN ? COLOUR_DIM : COLOUR_BUCKET + bucket;
}

static struct systrace_path_summary summary_of(const struct systrace_path *path)
{
	struct systrace_path_summary summary = { .size = sizeof(summary) };

	systrace_path_summary(path, &summary);
	return summary;
}

static void cell_id(struct table *table, uint32_t id)
{
	cell_known(table, id, id);
}

static const struct column cause_columns[] = {
	{ .key = "ns", .heading = "TIME", .kind = COLUMN_TIME },
	{ .key = "share", .heading = "SHARE", .kind = COLUMN_SHARE },
	{ .key = "what", .heading = "WHAT" },
	{ .key = "process", .kind = COLUMN_ID },
	{ .key = "pid", .heading = "PID", .kind = COLUMN_ID },
	{ .key = "comm" },
	{ .key = "command", .heading = "COMMAND", .flags = COLUMN_CUT },
	{ .key = "processes", .kind = COLUMN_COUNT },
	{ .key = "bucket" },
	{ .key = "reason" },
	{ .key = "on" },
	{ .key = "files", .kind = COLUMN_COUNT },
};

static void cause_row(struct output *out, struct table *table, const struct systrace_cause *cause,
		      uint64_t wall_ns)
{
	bool text = out->format == FORMAT_TEXT;
	char *what = must(strdup(cause->what)), *command = NULL;

	if (cause->command)
		command = format_text("%s%s", text && cause->processes > 1 ? "under " : "", cause->command);
	if (text)
		shorten(what, WHAT_WIDTH);
	if (text && command)
		shorten(command, COMMAND_WIDTH);
	cell_uint(table, cause->ns);
	cell_share(table, cause->ns, wall_ns);
	cell_colour(table, bucket_colour(cause->bucket));
	cell_text(table, what);
	cell_id(table, cause->process);
	cell_id(table, cause->pid);
	cell_text(table, cause->comm);
	cell_text(table, command);
	cell_uint(table, cause->processes);
	cell_text(table, cause->bucket_name);
	cell_text(table, cause->reason_name);
	cell_text(table, cause->on);
	cell_uint(table, cause->files);
	free(what);
	free(command);
}

void report_causes(struct output *out, const struct systrace_path *path, size_t limit, bool brief)
{
	const struct systrace_path_summary summary = summary_of(path);
	uint64_t wall_ns = summary.wall_ns, rest_ns = wall_ns;
	struct systrace_cause cause = { .size = sizeof(cause) };
	struct table *table;
	size_t shown;

	output_heading(out, "Why it took %s", human_time(wall_ns).text);
	table = table_begin(out, "causes", cause_columns, ARRAY_SIZE(cause_columns));
	for (shown = 0; shown < limit && !systrace_path_cause(path, shown, &cause); shown++) {
		if (out->format == FORMAT_TEXT && brief && shown && cause.ns < wall_ns / TOO_SMALL)
			break;
		cause_row(out, table, &cause, wall_ns);
		rest_ns -= cause.ns;
	}
	if (out->format == FORMAT_TEXT && shown < summary.causes) {
		cell_uint(table, rest_ns);
		cell_share(table, rest_ns, wall_ns);
		cell_colour(table, COLOUR_DIM);
		cell_format(table, "in %s smaller cause%s", human_count(summary.causes - shown).text,
			    shown + 1 < summary.causes ? "s" : "");
		for (size_t i = 3; i < ARRAY_SIZE(cause_columns); i++)
			cell_null(table);
	}
	table_end(table);
}

void report_buckets(struct output *out, const struct systrace_path *path)
{
	static const struct column columns[] = {
		{ .key = "bucket", .heading = "" },
		{ .key = "ns", .heading = "", .kind = COLUMN_TIME },
		{ .key = "share", .heading = "", .kind = COLUMN_SHARE },
		{ .heading = "", .kind = COLUMN_BAR, .width = 40 },
	};
	const struct systrace_path_summary summary = summary_of(path);
	struct table *table;

	output_heading(out, "The critical path by bucket");
	table = table_begin(out, "buckets", columns, ARRAY_SIZE(columns));
	for (int32_t i = 0; i <= ST_BUCKETS; i++) {
		bool known = i != ST_BUCKETS;
		uint64_t ns = known ? summary.bucket_ns[i] : summary.unknown_ns;

		if (!ns && out->format == FORMAT_TEXT)
			continue;
		cell_text(table, known ? systrace_totals_bucket_name(i) : "unknown");
		cell_uint(table, ns);
		cell_share(table, ns, summary.wall_ns);
		cell_colour(table, bucket_colour(known ? i : SYSTRACE_BUCKET_UNKNOWN));
		cell_share(table, ns, summary.wall_ns);
	}
	table_end(table);
}

void report_gaps(struct output *out, const struct systrace_path *path)
{
	static const struct column columns[] = {
		{ .key = "start_ns", .heading = "AT", .kind = COLUMN_INSTANT },
		{ .key = "ns", .heading = "FOR", .kind = COLUMN_TIME, .flags = COLUMN_SPARSE },
		{ .key = "tid", .heading = "TID", .kind = COLUMN_ID },
		{ .key = "comm", .heading = "COMM" },
		{ .key = "missing", .heading = "MISSING" },
	};
	bool text = out->format == FORMAT_TEXT;
	size_t count = summary_of(path).gaps, shown = text ? MIN(count, GAPS_SHOWN) : count;
	struct systrace_gap gap = { .size = sizeof(gap) };
	struct table *table;

	if (count)
		output_heading(out, "Gaps in the data cut the walk in %s place%s: before %s, the path is a guess",
			       human_count(count).text, count == 1 ? "" : "s",
			       count == 1 ? "it" : "the last");
	table = table_begin(out, "gaps", columns, ARRAY_SIZE(columns));
	for (size_t i = count - shown; !systrace_path_gap(path, i, &gap); i++) {
		cell_uint(table, gap.start_ns);
		cell_uint(table, gap.ns);
		cell_uint(table, gap.tid);
		cell_text(table, gap.comm);
		cell_text(table, gap.ns ? "states" : "creator");
	}
	table_end(table);
	if (shown < count)
		fprintf(out->file, "These are the last %d; --json has them all.\n", GAPS_SHOWN);
}

void report_path(struct output *out, const struct systrace_path *path)
{
	static const struct column columns[] = {
		{ .key = "start_ns", .heading = "AT", .kind = COLUMN_INSTANT },
		{ .key = "ns", .heading = "TIME", .kind = COLUMN_TIME },
		{ .key = "process", .kind = COLUMN_ID },
		{ .key = "tid", .heading = "TID", .kind = COLUMN_ID },
		{ .key = "pid", .kind = COLUMN_ID },
		{ .key = "comm", .heading = "COMM" },
		{ .key = "bucket", .heading = "BUCKET" },
		{ .key = "reason", .heading = "REASON" },
		{ .key = "ended_by", .heading = "ENDED BY" },
		{ .key = "on", .heading = "ON", .flags = COLUMN_CUT },
	};
	struct systrace_segment segment = { .size = sizeof(segment) };
	struct table *table;

	output_heading(out, "The critical path");
	table = table_begin(out, "path", columns, ARRAY_SIZE(columns));
	for (size_t i = 0; !systrace_path_segment(path, i, &segment); i++) {
		cell_uint(table, segment.start_ns);
		cell_uint(table, segment.ns);
		cell_id(table, segment.process);
		cell_id(table, segment.tid);
		cell_id(table, segment.pid);
		cell_text(table, segment.comm);
		cell_colour(table, bucket_colour(segment.bucket));
		cell_text(table, segment.bucket_name);
		cell_text(table, segment.reason_name);
		cell_text(table, segment.ended_by);
		cell_text(table, segment.on);
	}
	table_end(table);
}
