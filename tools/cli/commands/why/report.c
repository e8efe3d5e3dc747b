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

static enum colour bucket_colour(unsigned int bucket)
{
	return bucket < ST_BUCKETS ? COLOUR_BUCKET + bucket : COLOUR_DIM;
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

static void cause_row(struct output *out, struct table *table, const struct path *path,
		      const struct cause *cause)
{
	const struct job *job = cause->job;
	bool text = out->format == FORMAT_TEXT;
	char *what = cause_describe(path, cause), *command = NULL;

	if (job)
		command = format_text("%s%s", text && cause->processes > 1 ? "under " : "", job->command);
	if (text)
		shorten(what, WHAT_WIDTH);
	if (text && command)
		shorten(command, COMMAND_WIDTH);
	cell_uint(table, cause->ns);
	cell_share(table, cause->ns, path->history->wall_ns);
	cell_colour(table, bucket_colour(reason_bucket(cause->reason)));
	cell_text(table, what);
	cell_id(table, job ? job->index + 1 : 0);
	cell_id(table, job ? job->pid : 0);
	cell_text(table, job ? job->comm : NULL);
	cell_text(table, command);
	cell_uint(table, job ? cause->processes : 0);
	cell_text(table, bucket_name(reason_bucket(cause->reason)));
	cell_text(table, reason_name(cause->reason));
	cell_text(table, history_name(path->history, cause->on));
	cell_uint(table, cause->files);
	free(what);
	free(command);
}

void report_causes(struct output *out, const struct path *path, size_t limit, bool brief)
{
	uint64_t wall_ns = path->history->wall_ns, rest_ns = wall_ns;
	size_t shown = MIN(limit, path->causes.count);
	struct table *table;

	while (out->format == FORMAT_TEXT && brief && shown > 1 &&
	       path->causes.items[shown - 1].ns < wall_ns / TOO_SMALL)
		shown--;
	output_heading(out, "Why it took %s", human_time(wall_ns).text);
	table = table_begin(out, "causes", cause_columns, ARRAY_SIZE(cause_columns));
	for (size_t i = 0; i < shown; i++) {
		cause_row(out, table, path, &path->causes.items[i]);
		rest_ns -= path->causes.items[i].ns;
	}
	if (out->format == FORMAT_TEXT && shown < path->causes.count) {
		cell_uint(table, rest_ns);
		cell_share(table, rest_ns, wall_ns);
		cell_colour(table, COLOUR_DIM);
		cell_format(table, "in %s smaller cause%s", human_count(path->causes.count - shown).text,
			    shown + 1 < path->causes.count ? "s" : "");
		for (size_t i = 3; i < ARRAY_SIZE(cause_columns); i++)
			cell_null(table);
	}
	table_end(table);
}

void report_buckets(struct output *out, const struct path *path)
{
	static const struct column columns[] = {
		{ .key = "bucket", .heading = "" },
		{ .key = "ns", .heading = "", .kind = COLUMN_TIME },
		{ .key = "share", .heading = "", .kind = COLUMN_SHARE },
		{ .heading = "", .kind = COLUMN_BAR, .width = 40 },
	};
	uint64_t wall_ns = path->history->wall_ns;
	struct table *table;

	output_heading(out, "The critical path by bucket");
	table = table_begin(out, "buckets", columns, ARRAY_SIZE(columns));
	for (unsigned int bucket = 0; bucket < BUCKETS; bucket++) {
		uint64_t ns = path->bucket_ns[bucket];

		if (!ns && out->format == FORMAT_TEXT)
			continue;
		cell_text(table, bucket_name(bucket));
		cell_uint(table, ns);
		cell_share(table, ns, wall_ns);
		cell_colour(table, bucket_colour(bucket));
		cell_share(table, ns, wall_ns);
	}
	table_end(table);
}

void report_gaps(struct output *out, const struct path *path)
{
	static const struct column columns[] = {
		{ .key = "start_ns", .heading = "AT", .kind = COLUMN_INSTANT },
		{ .key = "ns", .heading = "FOR", .kind = COLUMN_TIME, .flags = COLUMN_SPARSE },
		{ .key = "tid", .heading = "TID", .kind = COLUMN_ID },
		{ .key = "comm", .heading = "COMM" },
		{ .key = "missing", .heading = "MISSING" },
	};
	bool text = out->format == FORMAT_TEXT;
	size_t count = path->gaps.count, shown = text ? MIN(count, GAPS_SHOWN) : count;
	struct table *table;

	if (count)
		output_heading(out, "Gaps in the data cut the walk in %s place%s: before %s, the path is a guess",
			       human_count(count).text, count == 1 ? "" : "s",
			       count == 1 ? "it" : "the last");
	table = table_begin(out, "gaps", columns, ARRAY_SIZE(columns));
	for (size_t i = count - shown; i < count; i++) {
		const struct gap *gap = &path->gaps.items[i];
		const struct track *track = track_at(path->history, gap->track);

		cell_uint(table, gap->start);
		cell_uint(table, gap->ns);
		cell_uint(table, track->tid);
		cell_text(table, track->comm);
		cell_text(table, gap->ns ? "states" : "creator");
	}
	table_end(table);
	if (shown < count)
		fprintf(out->file, "These are the last %d; --json has them all.\n", GAPS_SHOWN);
}

void report_path(struct output *out, const struct path *path)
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
	struct table *table;

	output_heading(out, "The critical path");
	table = table_begin(out, "path", columns, ARRAY_SIZE(columns));
	st_array_for_each(segment, &path->segments) {
		const struct track *track = track_at(path->history, segment->track);

		cell_uint(table, segment->start);
		cell_uint(table, segment_ns(path, segment));
		cell_id(table, track ? track->job->index + 1 : 0);
		cell_id(table, track ? track->tid : 0);
		cell_id(table, track ? track->job->pid : 0);
		cell_text(table, track ? track->comm : NULL);
		cell_colour(table, bucket_colour(reason_bucket(segment->reason)));
		cell_text(table, bucket_name(reason_bucket(segment->reason)));
		cell_text(table, reason_name(segment->reason));
		cell_text(table, ender_name(segment->ender));
		cell_text(table, history_name(path->history, segment->on));
	}
	table_end(table);
}
