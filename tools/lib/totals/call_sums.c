// SPDX-License-Identifier: GPL-2.0
#include "totals/call_sums.h"

#include <string.h>

#include "calls/constants.h"
#include "calls/table.h"

int st_counts_add_one(struct systrace_counts *counts, uint32_t key)
{
	struct st_count one = { .key = key, .count = 1 };

	return st_counts_add(counts, &(struct systrace_counts){ .items = &one, .count = 1 });
}

uint16_t st_call_total_op(const struct systrace_call *call, unsigned int machine)
{
	const struct st_call_type *type = st_call_type(st_call_abi(machine, call->compat), call->nr);
	uint32_t op = call->args[1];

	return type && !strcmp(type->name, "epoll_ctl") && st_constant_name(ST_SET_EPOLL_CTL, op) ? op : 0;
}

/* As struct st_count has it. */
static uint32_t bin_of(uint64_t ns)
{
	unsigned int shift = ns < 8 ? 0 : 60 - __builtin_clzll(ns);

	return ST_COUNT_BIN + 8 * shift + (ns >> shift);
}

int st_call_total_add(struct systrace_call_total *total, const struct systrace_call *call, unsigned int machine)
{
	uint64_t ns = call->end - call->begin;

	if (!total->calls++) {
		total->nr = call->nr;
		total->compat = call->compat;
		total->op = st_call_total_op(call, machine);
		total->min_ns = ns;
	}
	if (ns < total->min_ns)
		total->min_ns = ns;
	if (ns > total->max_ns)
		total->max_ns = ns;
	total->total_ns += ns;
	total->off_cpu_ns += call->off_cpu_ns;
	total->squares += (__uint128_t)ns * ns;
	total->errors += st_call_failed(call);
	if (st_call_failed(call) && st_counts_add_one(&total->counts, -call->ret))
		return -ENOMEM;
	return st_counts_add_one(&total->counts, bin_of(ns));
}
