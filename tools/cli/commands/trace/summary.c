// SPDX-License-Identifier: GPL-2.0
#include "base/fail.h"
#include "base/latency.h"
#include "calls/table.h"
#include "decode/decode.h"
#include "summary.h"

static void count_key(struct systrace_call_total *total, uint32_t key)
{
	struct st_count one = { .key = key, .count = 1 };
	const struct systrace_counts counts = { .items = &one, .count = 1 };

	if (st_counts_add(&total->counts, &counts))
		fail_no_memory();
}

static uint32_t epoll_op(const struct systrace_call *call, unsigned int machine)
{
	const struct st_call_type *type = st_call_type(st_call_abi(machine, call->compat), call->nr);
	uint32_t op = call->args[1];

	return type && !strcmp(type->name, "epoll_ctl") && st_constant_name(ST_SET_EPOLL_CTL, op) ? op : 0;
}

void trace_summary_add(struct trace_summary *summary, const struct systrace_event *event,
		       unsigned int machine)
{
	const struct systrace_call *call = &event->call;
	uint32_t key[] = { call->nr, call->compat, epoll_op(call, machine) };
	struct systrace_call_total *total = must(st_dict_value(&summary->rows, key, sizeof(key), sizeof(*total)));
	uint64_t ns = call->end - call->begin;

	/* Any thread will do: a row without one is the overflow row. */
	total->tid = event->tid;
	total->nr = call->nr;
	total->compat = call->compat;
	total->op = key[2];
	if (!total->calls++ || ns < total->min_ns)
		total->min_ns = ns;
	if (ns > total->max_ns)
		total->max_ns = ns;
	total->total_ns += ns;
	total->off_cpu_ns += call->off_cpu_ns;
	total->squares += (__uint128_t)ns * ns;
	count_key(total, ST_COUNT_BIN + latency_bin(LATENCY_MODULE, ns));
	if (!call->no_return && decode_is_error(call->ret)) {
		total->errors++;
		count_key(total, -call->ret);
	}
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
