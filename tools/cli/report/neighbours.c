// SPDX-License-Identifier: GPL-2.0
#include "neighbours.h"

#define USUAL_ROWS	4
#define TOO_SMALL	20

#define OF(member) FIELD(struct systrace_neighbour, member)

GETTER(share, struct systrace_neighbour, cell_share(row->ns, *(const uint64_t *)query->context))
GETTER(cgroup, struct systrace_neighbour, cell_text(query->text && !row->container ? NULL : row->cgroup))

static const struct column columns[] = {
	{ "ns", "TIME", COLUMN_TIME, .get = OF(ns) },
	{ NULL, "SHARE", COLUMN_SHARE, .get = get_share },
	{ "comm", "COMMAND", COLUMN_TEXT, .get = OF(comm) },
	{ "container", "CONTAINER", COLUMN_TEXT | COLUMN_OPTIONAL, .get = OF(container) },
	{ "cgroup", "CGROUP", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_CUT, .get = get_cgroup },
};

void neighbours_print(struct output *out, const struct options *options, const struct systrace_totals *totals,
		      uint64_t busy_ns, unsigned int indent)
{
	static const struct layout layout = { "preempted_by", COLUMNS(columns) };
	const struct systrace_neighbour *rows = totals->neighbours.items;
	uint64_t all_ns = 0;
	struct table table = { &layout, out, NULL, &all_ns, options_limit(options, USUAL_ROWS),
			       "Who had the CPU while threads waited for it", indent };

	st_array_for_each(neighbour, &totals->neighbours)
		all_ns += neighbour->ns;
	if (out->format == FORMAT_TEXT && (!all_ns || all_ns < busy_ns / TOO_SMALL))
		return;
	while (out->format == FORMAT_TEXT && !options->limit && table.limit > 1 &&
	       (table.limit > totals->neighbours.count || rows[table.limit - 1].ns < all_ns / TOO_SMALL))
		table.limit--;
	table_print(&table, rows, totals->neighbours.count);
}
