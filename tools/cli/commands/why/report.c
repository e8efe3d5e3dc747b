// SPDX-License-Identifier: GPL-2.0
#include "report.h"

#include <sys/param.h>

#include "analysis/path.h"

#define IDLE_CAUSES	2
#define TOO_SMALL	1000	/* text leaves out a cause below this part of the wall time */
#define WHAT_WIDTH	80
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

struct context {
	uint64_t wall_ns;
	bool marks_idle;
	const struct systrace_path *path;
	const struct st_cause *cause;	/* that is being added */
};

static struct cell share_of_wall(const struct query *query, uint64_t ns)
{
	return cell_share(ns, ((const struct context *)query->context)->wall_ns);
}

static struct cell get_command(const struct query *query)
{
	const struct systrace_cause *cause = query->row;

	if (!cause->command || !query->text)
		return cell_text(cause->command);
	return shortened(query, format_text("%s%s%s%s%s", cause->processes > 1 ? "under " : "", cause->thread ? "[" : "",
					    cause->thread ?: "", cause->thread ? "] " : "", cause->brief),
			 COMMAND_WIDTH);
}

static struct cell get_functions(const struct query *query)
{
	const struct context *context = query->context;

	return functions_cell(query->json, &context->path->profile, context->cause);
}

static bool omits_functions(const struct query *query)
{
	return query->column->get == get_functions && !((const struct context *)query->context)->path->profile.stacks;
}

struct bucket {
	int32_t bucket;
	const char *name;
	uint64_t ns;
};

GETTER(id, uint32_t, cell_known(*row, *row))
GETTER(share, uint64_t, share_of_wall(query, *row))
GETTER(what, struct systrace_cause, in_colour_of(row->bucket, shortened(query, format_text("%s%s",
	query->text && row->idle && ((const struct context *)query->context)->marks_idle ? "idle: " : "",
	row->what), WHAT_WIDTH)))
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
	{ "idle", NULL, COLUMN_TEXT, "whether it is a wait for work or children", CAUSE(idle) },
	{ "thread", NULL, COLUMN_TEXT, "its thread's or pool's name, if that is not comm", CAUSE(thread) },
	{ "behind", NULL, COLUMN_TEXT, "the lock or peer on which another thread waited for it", CAUSE(behind) },
	{ "functions", NULL, COLUMN_TEXT, "with --stacks, the functions in which it was spent", get_functions },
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
	{ "idle", NULL, COLUMN_TEXT, .get = SEGMENT(idle) },
};

const struct layout why_causes = { "causes", COLUMNS(cause_columns), omits_functions };

static struct systrace_path_summary summary_of(const struct systrace_path *path)
{
	struct systrace_path_summary summary = { .size = sizeof(summary) };

	systrace_path_summary(path, &summary);
	return summary;
}

/* Adds those that are idle, or those that are not, or both. Returns their time. */
static uint64_t add_causes(struct table *table, const struct systrace_path *path, size_t limit, bool held, bool idle)
{
	struct context *context = (struct context *)table->context;
	struct systrace_cause cause = { .size = sizeof(cause) };
	bool trims = table->out->format == FORMAT_TEXT && !table->options->limit;
	uint64_t ns = 0;

	for (size_t i = 0; table->rows < limit && !systrace_path_cause(path, i, &cause); i++) {
		if (trims && table->rows && cause.ns < context->wall_ns / TOO_SMALL)
			break;
		if (cause.idle ? idle : held) {
			context->cause = &path->causes.items[i];
			table_add(table, &cause);
			ns += cause.ns;
		}
	}
	return ns;
}

void report_causes(struct output *out, const struct options *options, const struct systrace_path *path,
		   struct why_listing listing)
{
	const struct systrace_path_summary summary = summary_of(path);
	struct context context = { summary.wall_ns, listing.idle_last && out->format == FORMAT_TEXT, path };
	struct table table = { &why_causes, out, options, &context, .indent = listing.indent };
	size_t limit = options_limit(options, listing.rows);
	uint64_t rest_ns = summary.wall_ns;
	char *rest;

	table_begin(&table);
	rest_ns -= add_causes(&table, path, limit, true, !context.marks_idle);
	if (context.marks_idle)
		rest_ns -= add_causes(&table, path, options->limit ?: table.rows + IDLE_CAUSES, false, true);
	context.cause = NULL;
	rest = format_text("in %s %s cause%s", human_count(summary.causes - table.rows).text,
			   context.marks_idle ? "other" : "smaller", table.rows + 1 < summary.causes ? "s" : "");
	if (out->format == FORMAT_TEXT && table.rows < summary.causes)
		table_add(&table, &(struct systrace_cause){ .what = rest, .ns = rest_ns,
							    .bucket = SYSTRACE_BUCKET_UNKNOWN });
	table_end(&table);
	free(rest);
	if (out->format == FORMAT_TEXT && path->profile.stacks)
		report_functions(out, options, path, listing);
}

bool report_waits_for_cpu(const struct systrace_path *path)
{
	struct systrace_cause cause = { .size = sizeof(cause) };
	uint64_t ns = 0;

	for (size_t i = 0; !systrace_path_cause(path, i, &cause); i++)
		ns += cause.reason == ST_REASON_RUNQUEUE || cause.reason == ST_REASON_PREEMPTED ? cause.ns : 0;
	return ns >= summary_of(path).wall_ns / 20;
}

void report_buckets(struct output *out, const struct systrace_path *path)
{
	static const struct layout layout = { "buckets", COLUMNS(bucket_columns) };
	const struct systrace_path_summary summary = summary_of(path);
	const struct context context = { summary.wall_ns };
	struct table table = { &layout, out, .context = &context, .title = "The critical path by bucket" };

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

void report_housekeepers(struct output *out, const struct systrace_path *path)
{
	const uint64_t until = summary_of(path).housekeepers_until_ns;

	if (out->format == FORMAT_JSON)
		json_uint(&out->json, "housekeepers_until_ns", until);
	else if (until)
		output_heading(out, "Too many threads that timers woke: before %s, the path may have their sleeps in place of work",
			       human_time(until).text);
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
