// SPDX-License-Identifier: GPL-2.0
#include "columns.h"

#include "calls/calls.h"

struct cell column_process_id(const struct query *query)
{
	const struct systrace_process *process = *(const struct systrace_process *const *)query->row;

	return cell_known(process, process->id);
}

struct cell column_process_pid(const struct query *query)
{
	const struct systrace_process *process = *(const struct systrace_process *const *)query->row;

	return cell_known(process, process->pid);
}

struct cell column_latency(const struct query *query)
{
	enum latency_figure figure = query->column->index;
	const struct latency *latency = query->row;
	uint64_t ns = 0;

	switch (figure) {
	case LATENCY_MIN:
		return cell_known(latency->count, latency->min_ns);
	case LATENCY_MEAN:
		return cell_known(latency->count, latency_mean(latency));
	case LATENCY_MAX:
		return cell_known(latency->count, latency->max_ns);
	case LATENCY_DEVIATION:
		return cell_known(latency->count, latency_deviation(latency));
	case LATENCY_P50:
	case LATENCY_P99:
		break;
	}
	return cell_known(latency_percentile(latency, figure == LATENCY_P50 ? 50 : 99, &ns), ns);
}

static int commonest_first(const void *left, const void *right)
{
	const struct st_count *a = left, *b = right;

	return ST_COMPARE(b->count, a->count) ?: ST_COMPARE(a->key, b->key);
}

struct cell column_errnos(const struct query *query)
{
	struct systrace_counts errnos = {};
	char name[ST_ERRNO_NAME_MAX];
	struct pairs pairs = pairs_begin(query->json);

	st_array_for_each(entry, (const struct systrace_counts *)query->row)
		if (entry->key < ST_COUNT_BIN)
			*must(st_array_push(&errnos)) = *entry;
	st_array_sort(&errnos, commonest_first);
	st_array_for_each(entry, &errnos)
		pairs_add(&pairs, st_errno_name(entry->key, name), entry->count);
	st_array_free(&errnos);
	return pairs_end(&pairs);
}

struct pairs pairs_begin(struct json *json)
{
	if (json)
		json_begin_object(json, NULL);
	return (struct pairs){ json };
}

void pairs_add(struct pairs *pairs, const char *name, uint64_t number)
{
	if (pairs->json)
		json_uint(pairs->json, name, number);
	else
		text_printf(&pairs->text, "%s%s:%s", pairs->text.length ? " " : "", name,
			    plain_number(number).text);
}

struct cell pairs_end(struct pairs *pairs)
{
	if (!pairs->json)
		return cell_take(pairs->text.bytes);
	json_end(pairs->json);
	return cell_written();
}
