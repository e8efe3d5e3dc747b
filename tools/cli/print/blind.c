// SPDX-License-Identifier: GPL-2.0
#include "blind.h"

#include "base/text.h"
#include "calls/calls.h"

#define BLIND_ROW(id, key, text) { key, text },

static const struct {
	const char *key, *text;
} spots[] = { ST_BLIND_LIST(BLIND_ROW) };

char *blind_describe(uint32_t blind, const char *between)
{
	struct text text = {};

	for (size_t i = 0; i < ARRAY_SIZE(spots); i++)
		if (blind >> i & 1)
			text_printf(&text, "%s%s", text.length ? between : "", spots[i].text);
	return text.bytes;
}

static bool used_uring(const struct systrace_totals *totals)
{
	const int setup = st_call_number(ST_CALLS_X86_64, "io_uring_setup"), enter = st_call_number(ST_CALLS_X86_64, "io_uring_enter");

	/* Every ABI has these two under the same numbers. */
	st_array_for_each(call, &totals->calls)
		if ((int)call->nr == setup || (int)call->nr == enter)
			return true;
	return false;
}

static bool waited_for(const struct systrace_totals *totals, enum st_reason reason)
{
	st_array_for_each(thread, &totals->threads)
		if (thread->reason_ns[reason])
			return true;
	return false;
}

uint32_t blind_that_matter(const struct systrace_totals *totals, bool times)
{
	uint32_t matter = 0;

	if (!totals->blind)
		return 0;
	matter |= times << ST_BLIND_LOCKS;
	matter |= (times && waited_for(totals, ST_REASON_FAULT)) << ST_BLIND_FAULTS;
	matter |= waited_for(totals, ST_REASON_UDP) << ST_BLIND_READINESS;
	matter |= waited_for(totals, ST_REASON_TCP) << ST_BLIND_SOCKETS;
	matter |= used_uring(totals) << ST_BLIND_URING;
	matter |= !!(totals->collect & ST_COLLECT_PAGES) << ST_BLIND_PAGES;
	matter |= !!(totals->collect & ST_COLLECT_OWN_RSS) << ST_BLIND_RSS;
	matter |= (times && totals->collect & ST_COLLECT_NEIGHBOURS) << ST_BLIND_NEIGHBOURS;
	return totals->blind & matter;
}

void blind_json(struct json *json, const struct systrace_totals *totals)
{
	json_begin_array(json, "blind");
	for (size_t i = 0; i < ARRAY_SIZE(spots); i++)
		if (totals->blind >> i & 1)
			json_text(json, NULL, spots[i].key);
	json_end(json);
}
