// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "base/fail.h"
#include "calls.h"
#include "cells.h"

static int commonest_first(const void *left, const void *right)
{
	const struct st_count *a = left, *b = right;

	return ST_COMPARE(b->count, a->count) ?: ST_COMPARE(a->key, b->key);
}

static void print_json(struct json *json, const struct st_counts *errnos)
{
	char name[ST_ERRNO_NAME_MAX];

	json_begin_object(json, NULL);
	st_array_for_each(entry, errnos)
		json_uint(json, st_errno_name(entry->key, name), entry->count);
	json_end(json);
}

static void print_text(struct table *table, const struct st_counts *errnos)
{
	char name[ST_ERRNO_NAME_MAX], *text = NULL;

	st_array_for_each(entry, errnos) {
		char *before = text;

		text = format_text("%s%s%s:%" PRIu64, before ?: "", before ? " " : "",
				   st_errno_name(entry->key, name), (uint64_t)entry->count);
		free(before);
	}
	cell_text(table, text);
	free(text);
}

void cell_errnos(struct table *table, const struct st_counts *counts)
{
	struct json *json = cell_json(table);
	struct st_counts errnos = {};

	st_array_for_each(entry, counts) {
		if (entry->key < ST_COUNT_BIN)
			*must(st_array_push(&errnos)) = *entry;
	}
	st_array_sort(&errnos, commonest_first);
	if (json) {
		print_json(json, &errnos);
		cell_done(table);
	} else {
		print_text(table, &errnos);
	}
	st_array_free(&errnos);
}

void cell_percentile(struct table *table, const struct latency *latency, unsigned int percent)
{
	uint64_t ns = 0;
	bool known = latency_percentile(latency, percent, &ns);

	cell_known(table, known, ns);
}

struct table *table_begin_fitted(struct output *out, const char *key, const struct column *columns,
				 size_t count, const struct spare_column *spares)
{
	struct table *table = table_begin(out, key, columns, count);

	for (; out->width && spares->heading; spares++) {
		for (size_t i = 0; i < count && out->width < spares->width; i++) {
			if (columns[i].heading && !strcmp(columns[i].heading, spares->heading))
				table_hide(table, i);
		}
	}
	return table;
}
