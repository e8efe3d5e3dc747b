// SPDX-License-Identifier: GPL-2.0
/* Who was held up in the incident that made a flight recorder save. JSON has them in its envelope. */
#include "analysis/reasons.h"
#include "print/saved.h"
#include "print/table.h"
#include "report.h"

#define USUAL_ROWS 8

GETTER(start, struct st_rec_stall, cell_uint(st_totals_offset(query->context, row->since)))
GETTER(ns, struct st_rec_stall, cell_uint(row->until - row->since))
GETTER(tid, struct st_rec_stall, cell_uint(row->h.tid))
GETTER(comm, struct st_rec_stall, cell_text(row->comm))
GETTER(state, struct st_rec_stall, cell_format("%s%s", st_path_reason_phrase(row->reason),
					       row->h.flags & ST_STALL_PENDING ? ", to the end" : ""))
GETTER(on, struct st_rec_stall, cell_text(stall_label(query->context, row)))

static const struct column columns[] = {
	{ NULL, "FROM", COLUMN_INSTANT, .get = get_start },
	{ NULL, "FOR", COLUMN_TIME, .get = get_ns },
	{ NULL, "TID", COLUMN_ID, .get = get_tid },
	{ NULL, "COMMAND", COLUMN_TEXT, .get = get_comm },
	{ NULL, "STATE", COLUMN_TEXT, .get = get_state },
	{ NULL, "ON", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_CUT, .get = get_on },
};

void report_stalls(struct output *out, const struct options *options, const struct systrace_totals *totals)
{
	static const struct layout layout = { NULL, COLUMNS(columns) };
	struct table table = { &layout, out, NULL, totals, options_limit(options, USUAL_ROWS), "Who was held up" };

	if (out->format == FORMAT_TEXT && totals->stalls.count)
		table_print(&table, totals->stalls.items, totals->stalls.count);
}
