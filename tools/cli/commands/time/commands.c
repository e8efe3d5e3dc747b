// SPDX-License-Identifier: GPL-2.0
/* The time of all processes of one name. */
#include <string.h>
#include <sys/param.h>

#include "report.h"

#define USUAL_ROWS 8
#define WAIT_COLUMNS_MAX 3

struct comm_total {
	const char *comm;
	uint64_t processes, rank_ns, time_ns, counted_ns, apart_ns, idle_ns;
	uint64_t bucket_ns[ST_BUCKETS];		/* without waits for children, and idle kernel threads */
	uint64_t idle_bucket_ns[ST_BUCKETS];	/* the part of those that is other waits for work */
	uint64_t counted_bucket_ns[ST_BUCKETS];	/* what text shows */
	struct st_usage usage;
};

struct comm_sums {
	struct st_dict by_name;

	ST_ARRAY(struct comm_total) rows;
};

static struct comm_total *total_of(struct comm_sums *sums, const struct systrace_process *process)
{
	return must(st_dict_value(&sums->by_name, process->comm, strlen(process->comm),
				  sizeof(struct comm_total)));
}

static void add_process(struct comm_sums *sums, const struct systrace_process *process)
{
	struct comm_total *total = total_of(sums, process);

	total->comm = process->comm;
	total->processes += !!process->id;
	st_usage_add(&total->usage, &process->usage);
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		total->bucket_ns[bucket] += process->bucket_ns[bucket];
}

/* Takes up to @ns out of a bucket of @process, and returns what is left of it. */
static uint64_t set_apart(struct comm_sums *sums, const struct systrace_process *process,
			  enum st_bucket bucket, uint64_t ns)
{
	struct comm_total *total = total_of(sums, process);
	uint64_t taken = MIN(ns, MIN(process->bucket_ns[bucket], total->bucket_ns[bucket]));

	total->bucket_ns[bucket] -= taken;
	total->apart_ns += taken;
	return ns - taken;
}

/*
 * Reasons are kept per thread, not per exec. So a thread's wait for children is taken
 * first from the programs that it ran earlier and that had children, then from its last.
 */
static void set_thread_apart(struct comm_sums *sums, const struct systrace_thread *thread)
{
	const struct systrace_process *process = thread->process;
	uint64_t ns = thread->reason_ns[ST_REASON_CHILD];

	for (const struct systrace_process *was = process->parent;
	     ns && thread->tid == process->pid && was && was->pid == process->pid; was = was->parent)
		if (was->first_child->next_sibling)
			ns = set_apart(sums, was, ST_BUCKET_UWAIT, ns);
	set_apart(sums, process, ST_BUCKET_UWAIT, ns);
	set_apart(sums, process, ST_BUCKET_KWAIT, thread->reason_ns[ST_REASON_IDLE]);
}

/* What its last program has no room for was waited by one that the thread ran before. */
static void add_idle(struct comm_sums *sums, const struct systrace_thread *thread, enum st_reason reason)
{
	enum st_bucket bucket = st_reason_bucket(reason);
	uint64_t ns = thread->idle_reason_ns[reason];

	for (const struct systrace_process *process = thread->process;
	     ns && process && process->pid == thread->process->pid; process = process->parent) {
		struct comm_total *total = total_of(sums, process);
		uint64_t taken = MIN(MIN(ns, process->bucket_ns[bucket]),
				     excess(total->bucket_ns[bucket], total->idle_bucket_ns[bucket]));

		total->idle_bucket_ns[bucket] += taken;
		total->idle_ns += taken;
		ns -= taken;
	}
}

static int by_rank(const void *left, const void *right)
{
	const struct comm_total *a = left, *b = right;

	return ST_COMPARE(b->rank_ns, a->rank_ns) ?: ST_COMPARE(b->counted_ns, a->counted_ns) ?:
	       strcmp(a->comm, b->comm);
}

static void gather(struct comm_sums *sums, const struct time_view *view, bool by_work)
{
	const struct systrace_totals *totals = view->totals;

	st_array_for_each(process, &totals->processes)
		add_process(sums, process);
	if (totals->overflow.thread_count)
		add_process(sums, &totals->overflow);
	st_array_for_each(thread, &totals->threads)
		set_thread_apart(sums, thread);
	st_array_for_each(thread, &totals->threads)
		for (int reason = 0; thread->idle_ns && reason < ST_REASONS; reason++)
			if (!st_reason_always_idle(reason))
				add_idle(sums, thread, reason);
	st_dict_for_each(entry, &sums->by_name) {
		struct comm_total *row = must(st_array_push(&sums->rows));

		*row = *(const struct comm_total *)entry->value;
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
			uint64_t ns = row->bucket_ns[bucket] - (view->ranks_idle ? 0 : row->idle_bucket_ns[bucket]);

			row->time_ns += row->bucket_ns[bucket];
			row->counted_bucket_ns[bucket] = ns;
			row->counted_ns += ns;
			if (!by_work || bucket_info[bucket].busy)
				row->rank_ns += ns;
		}
	}
	st_array_sort(&sums->rows, by_rank);
}

struct context {
	const struct systrace_totals *totals;
	uint64_t counted_ns;
	uint64_t bucket_ns[ST_BUCKETS], shown_ns;	/* of the rows that are shown */
};

GETTER(share, struct comm_total,
	cell_share(row->counted_ns, ((const struct context *)query->context)->counted_ns))
GETTER(time, struct comm_total, cell_uint(query->text ? row->counted_ns : row->time_ns))
GETTER(bucket, struct comm_total,
	time_bucket_cell(query->text ? row->counted_bucket_ns : row->bucket_ns, query->column->index, row->counted_ns))
GETTER(usage, struct comm_total, time_usage(((const struct context *)query->context)->totals, &row->usage,
					    row->bucket_ns[ST_BUCKET_ONCPU], query->column->index))

#define BUCKET_COLUMN(id, name, ...) \
	{ name "_ns", #id, COLUMN_TIME | COLUMN_SPARSE, .get = get_bucket, .index = ST_BUCKET_##id },

static const struct column columns[] = {
	{ "comm", "COMMAND", COLUMN_TEXT, .get = FIELD(struct comm_total, comm) },
	{ "processes", "RUNS", COLUMN_COUNT | COLUMN_SPARSE, .get = FIELD(struct comm_total, processes) },
	{ "time_ns", "TIME", COLUMN_TIME, .get = get_time },
	{ NULL, "SHARE", COLUMN_SHARE, .get = get_share },
	ST_BUCKET_LIST(BUCKET_COLUMN)
	{ "set_apart_ns", NULL, COLUMN_TIME, .get = FIELD(struct comm_total, apart_ns) },
	{ "idle_ns", NULL, COLUMN_TIME, .get = FIELD(struct comm_total, idle_ns) },
	TIME_USAGE_COLUMNS(get_usage, "SYS CPU", "MINFLT"),
};

/* Text has room for the CPU and the few waits that matter most. */
static bool is_small_bucket(const struct query *query)
{
	const struct context *context = query->context;
	enum st_bucket bucket = query->column->index;
	int larger = 0;

	/* These two explain only time on a CPU. */
	if (query->text && query->column->get == get_usage)
		return context->bucket_ns[ST_BUCKET_ONCPU] < context->shown_ns / 4;
	if (!query->text || query->column->get != get_bucket || bucket == ST_BUCKET_ONCPU)
		return false;
	for (int other = 0; other < ST_BUCKETS; other++)
		larger += other != ST_BUCKET_ONCPU && context->bucket_ns[other] > context->bucket_ns[bucket];
	return larger >= WAIT_COLUMNS_MAX || context->bucket_ns[bucket] <= context->shown_ns / 1000;
}

void time_print_commands(const struct time_view *view, uint64_t counted)
{
	static const struct layout layout = { "commands", COLUMNS(columns), is_small_bucket };
	const struct systrace_totals *totals = view->totals;
	/* On a whole machine the longest lives are those of daemons that sleep. */
	bool by_work = totals->scope == ST_SCOPE_ALL || totals->scope == ST_SCOPE_CGROUP;
	const char *title = by_work ? "Costliest commands, by CPU, kernel and disk time" : "Costliest commands";
	struct table table = time_table(view, &layout, title);
	bool text = view->out->format == FORMAT_TEXT;
	struct context context = { totals, counted };
	struct comm_sums sums = {};

	gather(&sums, view, by_work);
	table.context = &context;
	table.limit = MIN(sums.rows.count, options_limit(view->options, USUAL_ROWS));
	while (text && !view->options->limit && table.limit && !sums.rows.items[table.limit - 1].counted_ns)
		table.limit--;
	st_array_for_each(row, &sums.rows) {
		if (row == sums.rows.items + table.limit)
			break;
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			context.bucket_ns[bucket] += row->counted_bucket_ns[bucket];
		context.shown_ns += row->counted_ns;
	}
	if (table.limit || !text)
		table_print(&table, sums.rows.items, sums.rows.count);
	st_array_free(&sums.rows);
	st_dict_free(&sums.by_name);
}
