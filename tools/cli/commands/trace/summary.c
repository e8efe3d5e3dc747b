// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/fail.h"
#include "summary.h"
#include "totals/call_sums.h"

void trace_summary_add(struct trace_summary *summary, const struct systrace_event *event,
		       unsigned int machine)
{
	const struct systrace_call *call = &event->call;
	uint32_t key[] = { call->nr, call->compat, st_call_total_op(call, machine) };
	struct systrace_call_total *total = must(st_dict_value(&summary->rows, key, sizeof(key), sizeof(*total)));

	/* Any thread will do: a row without one is the overflow row. */
	total->tid = event->tid;
	if (st_call_total_add(total, call, machine))
		fail_no_memory();
}

void trace_summary_move(struct trace_summary *summary, struct systrace_totals *totals)
{
	st_array_for_each(total, &totals->calls)
		st_array_free(&total->counts);
	totals->calls.count = 0;
	totals->collect |= ST_COLLECT_DETAIL;
	st_dict_for_each(entry, &summary->rows) {
		struct systrace_call_total *total = must(st_array_push(&totals->calls));

		memcpy(total, entry->value, sizeof(*total));
		total->process = &totals->overflow;
	}
	st_dict_free(&summary->rows);
}
