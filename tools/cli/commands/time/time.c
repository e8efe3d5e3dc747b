// SPDX-License-Identifier: GPL-2.0
/* systrace time: the buckets, and the order of the report. */
#include "report.h"
#include "report/idle.h"
#include "report/neighbours.h"
#include "session/session.h"

#define REASONS_SHOWN 3

enum { FLAG_BY = FLAG_LONG };

static void print_headline(const struct time_view *view, const struct systrace_thread *total)
{
	const struct systrace_totals *totals = view->totals;
	size_t processes = totals->processes.count;
	size_t threads = totals->threads.count - !!totals->overflow.thread_count;
	const char *bold = output_colour(view->out, COLOUR_BOLD);

	fprintf(view->out->file, "%s%s wall%s, %.2f CPUs busy, %s%s process%s, %s%s thread%s",
		bold, time_words(view, totals->wall_ns).text, output_colour(view->out, COLOUR_NONE),
		totals->wall_ns ? (double)total->bucket_ns[ST_BUCKET_ONCPU] / (double)totals->wall_ns : 0,
		human_count(processes).text, totals->overflow.thread_count ? "+" : "",
		processes == 1 ? "" : "es", human_count(threads).text,
		totals->overflow.thread_count ? "+" : "", threads == 1 ? "" : "s");
	if (!totals->windowed && total->usage.min_flt + total->usage.maj_flt > 0)
		fprintf(view->out->file, ", %s faults", human_count(total->usage.min_flt + total->usage.maj_flt).text);
	fputc('\n', view->out->file);
	view->out->spaced = true;
}

/* A bucket, or one of its reasons. */
struct part {
	const char *bucket, *label;
	enum colour colour, bucket_colour;
	uint64_t ns, whole;
};

GETTER(bucket, struct part, cell_coloured(row->bucket_colour, cell_text(row->bucket)))
GETTER(label, struct part,
	cell_coloured(row->colour, cell_format("%s%s", *row->bucket ? "" : "  ", row->label)))
GETTER(ns, struct part, cell_coloured(row->colour, cell_uint(row->ns)))
GETTER(share, struct part, cell_coloured(row->colour, cell_share(row->ns, row->whole)))
GETTER(bar, struct part, cell_coloured(row->bucket_colour, cell_share(*row->bucket ? row->ns : 0, row->whole)))

static const struct column part_columns[] = {
	{ NULL, "", COLUMN_TEXT, .get = get_bucket },
	{ NULL, "", COLUMN_TEXT, .get = get_label },
	{ NULL, "", COLUMN_TIME | COLUMN_SPARSE, .get = get_ns },
	{ NULL, "", COLUMN_SHARE | COLUMN_SPARSE, .get = get_share },
	{ NULL, "", COLUMN_BAR, .get = get_bar, .width = 30 },
};

/* The largest reasons of a bucket. They are taken out of @total as they are added. */
static void add_reasons(const struct time_view *view, struct table *table, struct systrace_thread *total,
			enum st_bucket bucket)
{
	uint64_t least = view->verbose ? 0 : total->lifetime_ns / 200;

	for (int shown = 0; view->verbose || shown < REASONS_SHOWN; shown++) {
		int best = -1;

		for (int reason = 0; reason < ST_REASONS; reason++)
			if (st_reason_bucket(reason) == bucket && total->reason_ns[reason] > least &&
			    (best < 0 || total->reason_ns[reason] > total->reason_ns[best]))
				best = reason;
		/* These two would only repeat their buckets. */
		if (best < 0 || best == ST_REASON_ONCPU || best == ST_REASON_FAULT)
			return;
		table_add(table, &(struct part){ "", st_reason_name(best), COLOUR_DIM, COLOUR_NONE,
						 total->reason_ns[best], total->lifetime_ns });
		total->reason_ns[best] = 0;
	}
}

static void add_usage(const struct time_view *view, struct table *table, const struct systrace_thread *total)
{
	static const char *const labels[] = { [TIME_USER] = "user", [TIME_SYSTEM] = "system" };

	if (!total->usage.user_ticks_ns && !total->usage.sys_ticks_ns)
		return;
	for (int figure = TIME_USER; figure <= TIME_SYSTEM; figure++) {
		uint64_t ns = time_usage(view->totals, &total->usage, total->bucket_ns[ST_BUCKET_ONCPU], figure).number;

		if (ns > (view->verbose ? 0 : total->lifetime_ns / 20))
			table_add(table, &(struct part){ "", labels[figure], COLOUR_DIM, COLOUR_NONE, ns,
							 total->lifetime_ns });
	}
}

static void print_buckets(const struct time_view *view, struct systrace_thread total)
{
	static const struct layout parts = { NULL, COLUMNS(part_columns) };
	struct table table = time_table(view, &parts, NULL);

	output_heading(view->out, "Where the threads' %s went", time_words(view, total.lifetime_ns).text);
	table_begin(&table);
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		table_add(&table, &(struct part){ st_bucket_name(bucket), bucket_info[bucket].label,
						  COLOUR_NONE, COLOUR_BUCKET + bucket,
						  total.bucket_ns[bucket], total.lifetime_ns });
		if (bucket == ST_BUCKET_ONCPU)
			add_usage(view, &table, &total);
		add_reasons(view, &table, &total, bucket);
	}
	table_end(&table);
}

static void print_set_apart(const struct time_view *view, const struct systrace_thread *total, uint64_t counted_ns)
{
	uint64_t children = total->reason_ns[ST_REASON_CHILD], kernel = total->reason_ns[ST_REASON_IDLE];
	uint64_t work = total->lifetime_ns - counted_ns - children - kernel;
	const char *gap = "  Set apart: ";
	FILE *file = view->out->file;
	int most = ST_REASON_SLEEP;

	for (int reason = 0; reason < ST_REASONS; reason++)
		if (!st_reason_always_idle(reason) && total->idle_reason_ns[reason] > total->idle_reason_ns[most])
			most = reason;
	if (children) {
		fprintf(file, "%s%s waiting for children", gap, time_words(view, children).text);
		gap = ", ";
	}
	if (kernel)
		fprintf(file, "%s%s of idle kernel threads", gap, time_words(view, kernel).text);
	if (children || kernel)
		fputs(".\n", file);
	if (work)
		fprintf(file, "  Idle: %s waiting for work, %s of it %s; --idle ranks it too.\n", time_words(view, work).text,
			human_share(total->idle_reason_ns[most], work).text, st_reason_key(most));
}

static void print_totals(const struct time_view *view, const struct systrace_thread *total)
{
	static const char *const keys[] = { "user_ns", "sys_ns", "minor_faults", "major_faults" };
	struct json *json = output_json(view->out);

	json_begin_object(json, "totals");
	json_uint(json, "lifetime_ns", total->lifetime_ns);
#define BUCKET_MEMBER(id, name, ...) json_uint(json, name "_ns", total->bucket_ns[ST_BUCKET_##id]);
	ST_BUCKET_LIST(BUCKET_MEMBER)
	json_key(json, "reasons");
	time_reasons(json, total);
	json_uint(json, "idle_ns", total->idle_ns);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		struct cell cell = time_usage(view->totals, &total->usage, total->bucket_ns[ST_BUCKET_ONCPU], i);

		if (cell.type == CELL_NULL)
			json_null(json, keys[i]);
		else
			json_uint(json, keys[i], cell.number);
	}
	json_end(json);
}

static struct systrace_thread without_set_apart(const struct time_view *view, struct systrace_thread total)
{
	for (int reason = 0; reason < ST_REASONS; reason++) {
		uint64_t ns = time_set_apart(view, &total, reason);

		total.lifetime_ns -= ns;
		total.bucket_ns[st_reason_bucket(reason)] -= ns;
		total.reason_ns[reason] -= ns;
	}
	return total;
}

static bool mostly_waits_for_cpu(const struct systrace_thread *counted)
{
	uint64_t queued_ns = counted->reason_ns[ST_REASON_RUNQUEUE] + counted->reason_ns[ST_REASON_PREEMPTED];

	return 2 * queued_ns > counted->lifetime_ns - counted->bucket_ns[ST_BUCKET_ONCPU];
}

static void print_holdups(const struct time_view *view, const struct systrace_thread *counted)
{
	bool neighbours_first = view->out->format == FORMAT_TEXT && mostly_waits_for_cpu(counted);

	if (neighbours_first)
		neighbours_print(view->out, view->options, view->totals, counted->lifetime_ns, 2);
	time_print_waits(view, counted->lifetime_ns);
	if (!neighbours_first)
		neighbours_print(view->out, view->options, view->totals, counted->lifetime_ns, 2);
}

/* A service is held up by few things, and those come first. A command's costs are its programs. */
static void print_text(const struct time_view *view, const struct systrace_thread *total,
		       const struct systrace_thread *counted)
{
	bool service = view->totals->scope != ST_SCOPE_COMMAND;

	print_headline(view, total);
	if (view->by)
		time_print_groups(view);
	if (service)
		print_holdups(view, counted);
	print_buckets(view, *counted);
	print_set_apart(view, total, counted->lifetime_ns);
	if (!view->by)
		time_print_commands(view, counted->lifetime_ns);
	if (!service)
		print_holdups(view, counted);
}

static void print_report(const struct time_view *view)
{
	const struct systrace_thread total = time_total(view->totals), counted = without_set_apart(view, total);
	enum format format = view->out->format;

	if (format == FORMAT_TEXT)
		print_text(view, &total, &counted);
	if (format == FORMAT_JSON)
		print_totals(view, &total);
	if (format != FORMAT_TEXT && view->by)
		time_print_groups(view);
	if (format == FORMAT_JSON) {
		time_print_commands(view, counted.lifetime_ns);
		print_holdups(view, &counted);
	}
	if (format == FORMAT_CSV ? !view->by : view->verbose || (view->options->columns && !view->by) ||
				   format == FORMAT_JSON)
		time_print_tasks(view);
	if (view->verbose && format != FORMAT_CSV)
		time_print_stacks(view);
}

static int run(int argc, char **argv)
{
	static const char *const groupings[] = { "thread", "cgroup" };
	struct options options;
	struct session session = {
		.options = &options, .optional_collect = ST_COLLECT_STACKS, .names_futexes = true,
	};
	struct time_view view = { .out = &session.out, .options = &options };
	int id;

	options_begin(&options, &time_command, argc, argv);
	while ((id = options_next(&options))) {
		time_take_flag(&view, &options, id);
		view.verbose |= id == 's';
		if (id == FLAG_BY)
			view.by = TIME_BY_THREAD + option_choice(&options, groupings);
	}
	columns_choose(&options, view.by ? &time_groups : &time_tasks);
	session.config.collect = ST_COLLECT_NEIGHBOURS | (view.verbose ? ST_COLLECT_STACKS : 0);
	session_run(&session);
	view.totals = session.totals;
	view.ranks_idle = options.idle || idle_is_the_answer(view.totals);
	print_report(&view);
	return session_finish(&session);
}

const struct command time_command = {
	.name = "time",
	.summary = "Where did the time go?",
	.description =
		"Splits every thread's life into eight buckets, each with its reasons, and names\n"
		"the costliest commands and the files, peers and locks waited on longest. Time\n"
		"spent waiting for work or for children is set apart. It adds nothing to a\n"
		"syscall.\n"
		"With -v, waits that fit no reason are listed with their kernel stacks.\n",
	.examples =
		"systrace time make -j8\n"
		"systrace time -v -s disk -p 812 -d 10\n"
		"systrace time --by cgroup -a -d 10\n"
		"sudo systrace time -u \"$USER\" --json ./test.sh | jq .totals\n",
	.takes = TAKES_REPORT | TAKES_CSV | TAKES_TABLE | TAKES_IDLE,
	.flags = (const struct flag[]){
		TIME_FLAGS,
		{ FLAG_BY, "by", "WHAT", "sum the threads of each name or pool (thread), or of each cgroup" },
		{}
	},
	.run = run,
};
