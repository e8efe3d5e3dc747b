// SPDX-License-Identifier: GPL-2.0
/* The time of all processes of one name. */
#include <string.h>
#include <sys/param.h>

#include "base/fail.h"
#include "report.h"

#define USUAL_ROWS 8

struct program {
	const char *comm;
	uint64_t processes, rank_ns, counted_ns, apart_ns;
	uint64_t bucket_ns[ST_BUCKETS];	/* without what is set apart */
};

struct programs {
	struct st_dict by_name;

	ST_ARRAY(struct program) rows;
};

static struct program *program_of(struct programs *programs, const struct st_process *process)
{
	return must(st_dict_value(&programs->by_name, process->comm, strlen(process->comm),
				  sizeof(struct program)));
}

static void add_process(struct programs *programs, const struct st_process *process)
{
	struct program *program = program_of(programs, process);

	program->comm = process->comm;
	program->processes += !!process->id;
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		program->bucket_ns[bucket] += process->bucket_ns[bucket];
}

/* Takes up to @ns out of a bucket of @process, and returns what is left of it. */
static uint64_t set_apart(struct programs *programs, const struct st_process *process,
			  enum st_bucket bucket, uint64_t ns)
{
	struct program *program = program_of(programs, process);
	uint64_t taken = MIN(ns, MIN(process->bucket_ns[bucket], program->bucket_ns[bucket]));

	program->bucket_ns[bucket] -= taken;
	program->apart_ns += taken;
	return ns - taken;
}

/*
 * Reasons are kept for a thread, which outlives its execs. Its wait for children
 * goes first to the programs that it replaced, if they had any.
 */
static void set_thread_apart(struct programs *programs, const struct st_thread *thread)
{
	const struct st_process *process = thread->process;
	uint64_t ns = thread->reason_ns[ST_REASON_CHILD];

	for (const struct st_process *was = process->parent;
	     ns && thread->tid == process->pid && was && was->pid == process->pid; was = was->parent)
		if (was->first_child->next_sibling)
			ns = set_apart(programs, was, ST_BUCKET_UWAIT, ns);
	set_apart(programs, process, ST_BUCKET_UWAIT, ns);
	set_apart(programs, process, ST_BUCKET_KWAIT, thread->reason_ns[ST_REASON_IDLE]);
}

static int by_rank(const void *left, const void *right)
{
	const struct program *a = left, *b = right;

	return ST_COMPARE(b->rank_ns, a->rank_ns) ?: ST_COMPARE(b->counted_ns, a->counted_ns) ?:
	       strcmp(a->comm, b->comm);
}

static void gather(struct programs *programs, const struct st_profile *profile, bool by_work)
{
	st_array_for_each(process, &profile->processes)
		add_process(programs, process);
	if (profile->overflow.thread_count)
		add_process(programs, &profile->overflow);
	st_array_for_each(thread, &profile->threads)
		set_thread_apart(programs, thread);
	st_dict_for_each(entry, &programs->by_name) {
		struct program *row = must(st_array_push(&programs->rows));

		*row = *(const struct program *)entry->value;
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			row->counted_ns += row->bucket_ns[bucket];
		row->rank_ns = row->counted_ns;
		if (by_work)
			row->rank_ns -= row->bucket_ns[ST_BUCKET_UWAIT] +
					row->bucket_ns[ST_BUCKET_ULOCK] + row->bucket_ns[ST_BUCKET_NET];
	}
	st_array_sort(&programs->rows, by_rank);
}

static void print_program(struct table *table, const struct program *row, uint64_t counted)
{
	cell_text(table, row->comm);
	cell_uint(table, row->processes);
	cell_uint(table, row->counted_ns);
	cell_share(table, row->counted_ns, counted);
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		if (row->bucket_ns[bucket] > row->counted_ns / 2)
			cell_colour(table, COLOUR_BUCKET + bucket);
		cell_uint(table, row->bucket_ns[bucket]);
	}
	cell_uint(table, row->apart_ns);
}

#define BUCKET_COLUMN(id, name) { name "_ns", #id, COLUMN_TIME, COLUMN_SPARSE },
#define FIRST_BUCKET_COLUMN 4
#define BUCKET_COLUMNS_MAX 4

/* Text has room for the few buckets that matter most to the rows shown. */
static void hide_small_buckets(struct table *table, const struct program *rows, size_t count)
{
	uint64_t sums[ST_BUCKETS] = {}, all = 0;

	for (size_t i = 0; i < count; i++) {
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			sums[bucket] += rows[i].bucket_ns[bucket];
		all += rows[i].counted_ns;
	}
	for (int bucket = ST_BUCKET_ONCPU + 1; bucket < ST_BUCKETS; bucket++) {
		int ahead = 1;

		for (int other = ST_BUCKET_ONCPU + 1; other < ST_BUCKETS; other++)
			ahead += sums[other] > sums[bucket];
		if (ahead >= BUCKET_COLUMNS_MAX || sums[bucket] <= all / 1000)
			table_hide(table, FIRST_BUCKET_COLUMN + bucket);
	}
}

void time_print_commands(const struct time_view *view, uint64_t counted)
{
	static const struct column columns[] = {
		{ "comm", "COMMAND", COLUMN_TEXT },
		{ "processes", "RUNS", COLUMN_COUNT, COLUMN_SPARSE },
		{ "time_ns", "TIME", COLUMN_TIME },
		{ NULL, "SHARE", COLUMN_SHARE },
		ST_BUCKET_LIST(BUCKET_COLUMN)
		{ "set_apart_ns", NULL, COLUMN_TIME },
	};
	const struct st_profile *profile = view->profile;
	/* On a whole machine the longest lives are those of daemons that sleep. */
	bool by_work = profile->scope == ST_SCOPE_ALL || profile->scope == ST_SCOPE_CGROUP;
	struct programs programs = {};
	struct table *table;
	size_t limit = options_limit(view->options, USUAL_ROWS), shown;

	gather(&programs, profile, by_work);
	shown = MIN(programs.rows.count, limit);
	while (view->out->format == FORMAT_TEXT && !view->options->limit && shown &&
	       !programs.rows.items[shown - 1].counted_ns)
		shown--;
	if (shown || view->out->format != FORMAT_TEXT) {
		table = time_table(view, "commands",
				   by_work ? "Costliest commands, by CPU, kernel and disk time" :
					     "Costliest commands", columns, ARRAY_SIZE(columns));
		hide_small_buckets(table, programs.rows.items, shown);
		for (size_t i = 0; i < shown; i++)
			print_program(table, &programs.rows.items[i], counted);
		table_end(table);
		output_rest(view->out, programs.rows.count, shown);
	}
	st_array_free(&programs.rows);
	st_dict_free(&programs.by_name);
}
