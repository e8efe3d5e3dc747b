// SPDX-License-Identifier: GPL-2.0
#include "report.h"

#include <sys/param.h>

#define USUAL_CAUSES	10
#define TOO_SMALL	1000	/* text leaves out a cause below this part of the wall time */
#define WHAT_WIDTH	72
#define COMMAND_WIDTH	90
#define GAPS_SHOWN	5

/* For text, drops the middle of what is longer than @width bytes, keeping whole characters. */
static struct cell shortened(const struct query *query, char *text, size_t width)
{
	size_t length = strlen(text), head = width / 2, tail = length - (width - head - 3);

	if (!query->text || length <= width)
		return cell_take(text);
	while (head && (text[head] & 0xc0) == 0x80)
		head--;
	while ((text[tail] & 0xc0) == 0x80)
		tail++;
	memset(text + head, '.', 3);
	memmove(text + head + 3, text + tail, length - tail + 1);
	return cell_take(text);
}

static struct cell in_colour_of(int32_t bucket, struct cell cell)
{
	return cell_coloured(bucket == SYSTRACE_BUCKET_UNKNOWN ? COLOUR_DIM : COLOUR_BUCKET + bucket, cell);
}

static struct cell share_of_wall(const struct query *query, uint64_t ns)
{
	return cell_share(ns, ((const struct systrace_path_summary *)query->context)->wall_ns);
}

struct bucket {
	int32_t bucket;
	const char *name;
	uint64_t ns;
};

GETTER(id, uint32_t, cell_known(*row, *row))
GETTER(share, uint64_t, share_of_wall(query, *row))
GETTER(what, struct systrace_cause,
	in_colour_of(row->bucket, shortened(query, must(strdup(row->what)), WHAT_WIDTH)))
GETTER(command, struct systrace_cause, !row->command ? cell_null() :
	shortened(query, format_text("%s%s", query->text && row->processes > 1 ? "under " : "",
				     row->command), COMMAND_WIDTH))
GETTER(bar, struct bucket, in_colour_of(row->bucket, share_of_wall(query, row->ns)))
GETTER(missing, struct systrace_gap, cell_text(row->ns ? "states" : "creator"))
GETTER(bucket, struct systrace_segment, in_colour_of(row->bucket, cell_text(row->bucket_name)))
GETTER(on, struct systrace_segment, cell_text(query->text ? row->label : row->on))

#define CAUSE(member) FIELD(struct systrace_cause, member)
#define SEGMENT(member) FIELD(struct systrace_segment, member)

static const struct column cause_columns[] = {
	{ "ns", "TIME", COLUMN_TIME, "its time on the critical path", CAUSE(ns) },
	{ "share", "SHARE", COLUMN_SHARE, "that as a share of the wall time", get_share,
	  offsetof(struct systrace_cause, ns) },
	{ "what", "WHAT", COLUMN_TEXT, "the cause, in words", get_what },
	{ "process", NULL, COLUMN_ID, PROCESS_HELP, get_id, offsetof(struct systrace_cause, process) },
	{ "pid", "PID", COLUMN_ID, "its pid", get_id, offsetof(struct systrace_cause, pid) },
	{ "comm", NULL, COLUMN_TEXT, "its name", CAUSE(comm) },
	{ "command", "COMMAND", COLUMN_TEXT | COLUMN_CUT, "its command line", get_command },
	{ "processes", NULL, COLUMN_COUNT, "above 1, the short processes under it that are summed",
	  CAUSE(processes) },
	{ "bucket", NULL, COLUMN_TEXT, "the bucket", CAUSE(bucket_name) },
	{ "reason", NULL, COLUMN_TEXT, "the reason in that bucket", CAUSE(reason_name) },
	{ "on", NULL, COLUMN_TEXT, "the file, peer or lock that it waited on", CAUSE(on) },
	{ "files", NULL, COLUMN_COUNT, "above 1, the files whose short waits are summed", CAUSE(files) },
};

static const struct column bucket_columns[] = {
	{ "bucket", "", COLUMN_TEXT, .get = FIELD(struct bucket, name) },
	{ "ns", "", COLUMN_TIME, .get = FIELD(struct bucket, ns) },
	{ "share", "", COLUMN_SHARE, .get = get_share, offsetof(struct bucket, ns) },
	{ NULL, "", COLUMN_BAR, .get = get_bar, .width = 40 },
};

static const struct column gap_columns[] = {
	{ "start_ns", "AT", COLUMN_INSTANT, .get = FIELD(struct systrace_gap, start_ns) },
	{ "ns", "FOR", COLUMN_TIME | COLUMN_SPARSE, .get = FIELD(struct systrace_gap, ns) },
	{ "tid", "TID", COLUMN_ID, .get = FIELD(struct systrace_gap, tid) },
	{ "comm", "COMM", COLUMN_TEXT, .get = FIELD(struct systrace_gap, comm) },
	{ "missing", "MISSING", COLUMN_TEXT, .get = get_missing },
};

static const struct column segment_columns[] = {
	{ "start_ns", "AT", COLUMN_INSTANT, .get = SEGMENT(start_ns) },
	{ "ns", "TIME", COLUMN_TIME, .get = SEGMENT(ns) },
	{ "process", NULL, COLUMN_ID, .get = get_id, offsetof(struct systrace_segment, process) },
	{ "tid", "TID", COLUMN_ID, .get = get_id, offsetof(struct systrace_segment, tid) },
	{ "pid", NULL, COLUMN_ID, .get = get_id, offsetof(struct systrace_segment, pid) },
	{ "comm", "COMM", COLUMN_TEXT, .get = SEGMENT(comm) },
	{ "bucket", "BUCKET", COLUMN_TEXT, .get = get_bucket },
	{ "reason", "REASON", COLUMN_TEXT, .get = SEGMENT(reason_name) },
	{ "ended_by", "ENDED BY", COLUMN_TEXT, .get = SEGMENT(ended_by) },
	{ "on", "ON", COLUMN_TEXT | COLUMN_CUT, .get = get_on },
};

const struct layout why_causes = { "causes", COLUMNS(cause_columns) };

static struct systrace_path_summary summary_of(const struct systrace_path *path)
{
	struct systrace_path_summary summary = { .size = sizeof(summary) };

	systrace_path_summary(path, &summary);
	return summary;
}

void report_causes(struct output *out, const struct options *options, const struct systrace_path *path)
{
	const struct systrace_path_summary summary = summary_of(path);
	struct table table = { &why_causes, out, options, &summary };
	struct systrace_cause cause = { .size = sizeof(cause) };
	uint64_t rest_ns = summary.wall_ns;
	bool text = out->format == FORMAT_TEXT;
	char *rest;

	output_heading(out, "Why it took %s", human_time(summary.wall_ns).text);
	table_begin(&table);
	while (table.rows < options_limit(options, USUAL_CAUSES) &&
	       !systrace_path_cause(path, table.rows, &cause)) {
		if (text && !options->limit && table.rows && cause.ns < summary.wall_ns / TOO_SMALL)
			break;
		table_add(&table, &cause);
		rest_ns -= cause.ns;
	}
	rest = format_text("in %s smaller cause%s", human_count(summary.causes - table.rows).text,
			   table.rows + 1 < summary.causes ? "s" : "");
	if (text && table.rows < summary.causes)
		table_add(&table, &(struct systrace_cause){ .what = rest, .ns = rest_ns,
							    .bucket = SYSTRACE_BUCKET_UNKNOWN });
	table_end(&table);
	free(rest);
}

void report_buckets(struct output *out, const struct systrace_path *path)
{
	static const struct layout layout = { "buckets", COLUMNS(bucket_columns) };
	const struct systrace_path_summary summary = summary_of(path);
	struct table table = { &layout, out, .context = &summary, .title = "The critical path by bucket" };

	table_begin(&table);
	for (int32_t i = 0; i <= ST_BUCKETS; i++) {
		struct bucket row = { SYSTRACE_BUCKET_UNKNOWN, "unknown", summary.unknown_ns };

		if (i != ST_BUCKETS)
			row = (struct bucket){ i, systrace_totals_bucket_name(i), summary.bucket_ns[i] };
		if (row.ns || out->format != FORMAT_TEXT)
			table_add(&table, &row);
	}
	table_end(&table);
}

void report_gaps(struct output *out, const struct systrace_path *path)
{
	static const struct layout layout = { "gaps", COLUMNS(gap_columns) };
	size_t count = summary_of(path).gaps;
	size_t shown = out->format == FORMAT_TEXT ? MIN(count, GAPS_SHOWN) : count;
	struct systrace_gap gap = { .size = sizeof(gap) };
	struct table table = { &layout, out };

	if (count)
		output_heading(out, "Gaps in the data cut the walk in %s place%s: before %s, the path is a guess",
			       human_count(count).text, count == 1 ? "" : "s",
			       count == 1 ? "it" : "the last");
	table_begin(&table);
	for (size_t i = count - shown; !systrace_path_gap(path, i, &gap); i++)
		table_add(&table, &gap);
	table_end(&table);
	if (shown < count)
		fprintf(out->file, "These are the last %d; --json has them all.\n", GAPS_SHOWN);
}

void report_path(struct output *out, const struct systrace_path *path)
{
	static const struct layout layout = { "path", COLUMNS(segment_columns) };
	struct table table = { &layout, out, .title = "The critical path" };
	struct systrace_segment segment = { .size = sizeof(segment) };

	table_begin(&table);
	while (!systrace_path_segment(path, table.rows, &segment))
		table_add(&table, &segment);
	table_end(&table);
}
