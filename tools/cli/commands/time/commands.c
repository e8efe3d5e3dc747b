// SPDX-License-Identifier: GPL-2.0
/* The time of all processes of one name. */
#include <string.h>
#include <sys/param.h>

#include "report.h"

#define USUAL_ROWS 8
#define WAIT_COLUMNS_MAX 3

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
 * Reasons are kept per thread, not per exec. So a thread's wait for children is taken
 * first from the programs that it ran earlier and that had children, then from its last.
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
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
			row->counted_ns += row->bucket_ns[bucket];
			if (!by_work || bucket_info[bucket].busy)
				row->rank_ns += row->bucket_ns[bucket];
		}
	}
	st_array_sort(&programs->rows, by_rank);
}

struct context {
	uint64_t counted_ns;
	uint64_t bucket_ns[ST_BUCKETS], shown_ns;	/* of the rows that are shown */
};

GETTER(share, struct program, cell_share(row->counted_ns, ((const struct context *)query->context)->counted_ns))
GETTER(bucket, struct program, time_bucket_cell(row->bucket_ns, query->column->index, row->counted_ns))

#define BUCKET_COLUMN(id, name, ...) \
	{ name "_ns", #id, COLUMN_TIME | COLUMN_SPARSE, .get = get_bucket, .index = ST_BUCKET_##id },

static const struct column columns[] = {
	{ "comm", "COMMAND", COLUMN_TEXT, .get = FIELD(struct program, comm) },
	{ "processes", "RUNS", COLUMN_COUNT | COLUMN_SPARSE, .get = FIELD(struct program, processes) },
	{ "time_ns", "TIME", COLUMN_TIME, .get = FIELD(struct program, counted_ns) },
	{ NULL, "SHARE", COLUMN_SHARE, .get = get_share },
	ST_BUCKET_LIST(BUCKET_COLUMN)
	{ "set_apart_ns", NULL, COLUMN_TIME, .get = FIELD(struct program, apart_ns) },
};

/* Text has room for the CPU and the few waits that matter most. */
static bool is_small_bucket(const struct query *query)
{
	const struct context *context = query->context;
	enum st_bucket bucket = query->column->index;
	int larger = 0;

	if (!query->text || query->column->get != get_bucket || bucket == ST_BUCKET_ONCPU)
		return false;
	for (int other = 0; other < ST_BUCKETS; other++)
		larger += other != ST_BUCKET_ONCPU && context->bucket_ns[other] > context->bucket_ns[bucket];
	return larger >= WAIT_COLUMNS_MAX || context->bucket_ns[bucket] <= context->shown_ns / 1000;
}

void time_print_commands(const struct time_view *view, uint64_t counted)
{
	static const struct layout layout = { "commands", COLUMNS(columns), is_small_bucket };
	const struct st_profile *profile = view->profile;
	/* On a whole machine the longest lives are those of daemons that sleep. */
	bool by_work = profile->scope == ST_SCOPE_ALL || profile->scope == ST_SCOPE_CGROUP;
	struct table table = time_table(view, &layout, by_work ? "Costliest commands, by CPU, kernel and disk time" :
								 "Costliest commands");
	bool text = view->out->format == FORMAT_TEXT;
	struct context context = { counted };
	struct programs programs = {};

	gather(&programs, profile, by_work);
	table.context = &context;
	table.limit = MIN(programs.rows.count, options_limit(view->options, USUAL_ROWS));
	while (text && !view->options->limit && table.limit && !programs.rows.items[table.limit - 1].counted_ns)
		table.limit--;
	for (size_t i = 0; i < table.limit; i++) {
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			context.bucket_ns[bucket] += programs.rows.items[i].bucket_ns[bucket];
		context.shown_ns += programs.rows.items[i].counted_ns;
	}
	if (table.limit || !text)
		table_print(&table, programs.rows.items, programs.rows.count);
	st_array_free(&programs.rows);
	st_dict_free(&programs.by_name);
}
