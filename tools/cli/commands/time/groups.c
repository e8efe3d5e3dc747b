// SPDX-License-Identifier: GPL-2.0
/* time --by: the threads of one pool, or of one cgroup. */
#include <string.h>

#include "report.h"
#include "util/short_names.h"

#define USUAL_ROWS 15

struct group {
	struct systrace_thread sum;	/* its cgroup and container are those that all share */
	const char *name, *comm;	/* "comm" is that of their processes, if they share one */
	uint64_t threads, counted_ns;
	uint64_t counted_bucket_ns[ST_BUCKETS];
};

GETTER(bucket, struct group,
	time_bucket_cell(query->text ? row->counted_bucket_ns : row->sum.bucket_ns, query->column->index,
			 row->counted_ns))
GETTER(usage, struct group,
	time_usage(query->context, &row->sum.usage, row->sum.bucket_ns[ST_BUCKET_ONCPU], query->column->index))

#define OF(member) FIELD(struct group, member)
#define BUCKET_COLUMN(id, name, ...)								\
	{ name "_ns", #id, COLUMN_TIME | COLUMN_SPARSE | COLUMN_OPTIONAL, BUCKET_HELP(name), get_bucket, \
	  .index = ST_BUCKET_##id },

static const struct column columns[] = {
	{ "name", "NAME", COLUMN_TEXT | COLUMN_CUT, "the pool, or the container", OF(name) },
	{ "threads", "THREADS", COLUMN_COUNT, "how many it had", OF(threads) },
	{ "idle_ns", "IDLE", COLUMN_TIME | COLUMN_SPARSE | COLUMN_OPTIONAL, TIME_IDLE_HELP, OF(sum.idle_ns) },
	ST_BUCKET_LIST(BUCKET_COLUMN)
	TIME_USAGE_COLUMNS(get_usage, NULL, NULL),
	{ "comm", "COMMAND", COLUMN_TEXT | COLUMN_OPTIONAL, "their processes' name", OF(comm), .terminal = 110 },
	{ "cgroup", NULL, COLUMN_TEXT, "their cgroup", OF(sum.cgroup) },
	{ "container", NULL, COLUMN_TEXT, "that cgroup's container", OF(sum.container) },
};

const struct layout time_groups = { "groups", COLUMNS(columns) };

static const char *in_common(const char *known, const char *text)
{
	return known && text && !strcmp(known, text) ? known : NULL;
}

static void add_thread(const struct time_view *view, struct st_dict *groups, const struct systrace_thread *thread)
{
	char pool[ST_COMM_LEN + 1];
	const char *key = view->by == TIME_BY_THREAD ? pool : thread->cgroup ?: "[unknown]";
	const struct st_dict_entry *entry;
	struct group *group;

	st_pool_name(thread->comm, pool);
	group = must(st_dict_value(groups, key, strlen(key), sizeof(*group)));
	entry = must(st_dict_add(groups, key, strlen(key)));
	if (!group->name)
		*group = (struct group){
			{ .cgroup = thread->cgroup, .container = thread->container },
			view->by == TIME_BY_THREAD ? thread->comm : thread->container ?: entry->key, thread->process->comm,
		};
	if (view->by == TIME_BY_THREAD && strcmp(group->name, thread->comm) != 0)
		group->name = entry->key;
	group->comm = in_common(group->comm, thread->process->comm);
	group->sum.cgroup = in_common(group->sum.cgroup, thread->cgroup);
	group->sum.container = in_common(group->sum.container, thread->container);
	group->threads += !!thread->tid;
	time_add_thread(&group->sum, thread);
	for (int reason = 0; reason < ST_REASONS; reason++) {
		uint64_t ns = thread->reason_ns[reason] - time_set_apart(view, thread, reason);

		group->counted_bucket_ns[st_reason_bucket(reason)] += ns;
		group->counted_ns += ns;
	}
}

static int by_time(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return ST_COMPARE(b->counted_ns, a->counted_ns) ?: strcmp(a->name, b->name);
}

void time_print_groups(const struct time_view *view)
{
	struct table table = time_table(view, &time_groups, view->by == TIME_BY_THREAD ? "Threads, by name" : "Cgroups");
	struct st_dict groups = {};

	ST_ARRAY(struct group) rows = {};

	st_array_for_each(thread, &view->totals->threads)
		add_thread(view, &groups, thread);
	st_dict_for_each(entry, &groups)
		*must(st_array_push(&rows)) = *(const struct group *)entry->value;
	st_array_sort(&rows, by_time);
	table.limit = options_limit(view->options, USUAL_ROWS);
	table_print(&table, rows.items, rows.count);
	st_array_free(&rows);
	st_dict_free(&groups);
}
