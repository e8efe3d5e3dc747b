// SPDX-License-Identifier: GPL-2.0
/* What a slow call waited for. */
#include "decode.h"
#include "util/containers.h"
#include "util/names.h"

struct share {
	const char *reason;
	uint64_t ns;
};

static int by_time(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return ST_COMPARE(b->ns, a->ns);
}

/* Longest first. What the module had no room for is "more". */
static size_t share_out(const struct systrace_call *call, struct share shares[ST_WAITED_REASONS + 1])
{
	uint64_t rest = call->off_cpu_ns;
	size_t count = 0;

	for (size_t i = 0; i < ST_WAITED_REASONS && call->waits->ns[i]; i++) {
		shares[count++] = (struct share){ st_reason_key(call->waits->reasons[i]), call->waits->ns[i] };
		rest = excess(rest, call->waits->ns[i]);
	}
	qsort(shares, count, sizeof(*shares), by_time);
	if (rest)
		shares[count++] = (struct share){ "more", rest };
	return count;
}

void decode_waited(struct text *out, const struct systrace_call *call)
{
	struct share shares[ST_WAITED_REASONS + 1];
	const size_t count = share_out(call, shares);

	text_add(out, " <waited");
	for (size_t i = 0; i < count; i++)
		text_printf(out, "%s %s %s", i ? "," : "", human_time(shares[i].ns).text, shares[i].reason);
	text_char(out, '>');
}

void decode_waited_json(struct json *json, const struct systrace_call *call)
{
	struct share shares[ST_WAITED_REASONS + 1];
	const size_t count = share_out(call, shares);

	json_begin_array(json, "waited");
	for (size_t i = 0; i < count; i++) {
		json_begin_object(json, NULL);
		json_text(json, "reason", shares[i].reason);
		json_uint(json, "ns", shares[i].ns);
		json_end(json);
	}
	json_end(json);
}
