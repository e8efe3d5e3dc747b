// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "paths.h"
#include "util/containers.h"

#define for_each_element(element, array) \
	for (size_t i_ = 0; ((element) = json_object_array_get_idx(array, i_)); i_++)

static bool has(json_object *object, const char *key, const char *value)
{
	const char *text = json_object_get_string(json_object_object_get(object, key));

	return !value || (text && !strcmp(text, value));
}

json_object *t_check_path(json_object *report)
{
	static const char *const sums[] = { "path", "causes", "buckets", "parallelism" };
	json_object *segment;
	int64_t now = 0;

	for_each_element(segment, t_json_get(report, "path")) {
		if (t_json_int(segment, "start_ns") != now || t_json_int(segment, "ns") <= 0)
			t_die("at %ld the path has %s", now, json_object_get_string(segment));
		now += t_json_int(segment, "ns");
	}
	for (size_t i = 0; i < ARRAY_SIZE(sums); i++) {
		int64_t sum = t_json_sum(t_json_get(report, sums[i]), "ns", NULL, NULL);

		if (sum != t_json_int(report, "wall_ns"))
			t_die("%s sums to %ld, not %ld", sums[i], sum, t_json_int(report, "wall_ns"));
	}
	return report;
}

int64_t t_path_ns(json_object *report, const char *comm, const char *reason)
{
	json_object *segment;
	int64_t sum = 0;

	for_each_element(segment, t_json_get(report, "path")) {
		if (has(segment, "comm", comm) && has(segment, "reason", reason))
			sum += t_json_int(segment, "ns");
	}
	return sum;
}

char *t_path_text(json_object *report)
{
	json_object *segment;
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	for_each_element(segment, t_json_get(report, "path"))
		fprintf(file, "%s%s:%s:%ld", ftell(file) ? " " : "",
			json_object_get_string(t_json_get(segment, "comm")) ?: "-",
			t_json_string(segment, "reason"), t_json_int(segment, "ns") / 1000);
	fclose(file);
	return text;
}

int64_t t_trace_ns(json_object *event, const char *key)
{
	return llround(json_object_get_double(t_json_get(event, key)) * 1000);
}

json_object *t_trace_find(json_object *events, const char *phase, const char *name)
{
	json_object *event;

	for_each_element(event, events) {
		if (has(event, "ph", phase) && has(event, "name", name))
			return event;
	}
	return NULL;
}

struct lane {
	ST_ARRAY(int64_t) ends;		/* of the slices that are open */
	int64_t states_begin, states_end;
	bool has_states;
};

static struct lane *lane_of(struct st_dict *lanes, json_object *event)
{
	const int64_t key[] = { t_json_int(event, "pid"), t_json_int(event, "tid") };

	return st_dict_value(lanes, key, sizeof(key), sizeof(struct lane));
}

struct slice {
	int64_t start;
	size_t order;
	json_object *event;
};

static int compare_slices(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return ST_COMPARE(a->start, b->start) ?: ST_COMPARE(a->order, b->order);
}

static void check_slice(struct lane *lane, const struct slice *slice)
{
	int64_t end = slice->start + t_trace_ns(slice->event, "dur");

	while (lane->ends.count && lane->ends.items[lane->ends.count - 1] <= slice->start)
		lane->ends.count--;
	if (end < slice->start || (lane->ends.count && end > lane->ends.items[lane->ends.count - 1]))
		t_die("it does not nest: %s", json_object_get_string(slice->event));
	*st_array_push(&lane->ends) = end;
	if (!has(slice->event, "cat", "state"))
		return;
	if (!lane->has_states)
		lane->states_begin = slice->start;
	else if (slice->start != lane->states_end)
		t_die("the last state ended at %ld: %s", lane->states_end, json_object_get_string(slice->event));
	lane->has_states = true;
	lane->states_end = end;
}

static void check_arrow_end(struct st_map *tails, const struct lane *lane, json_object *event)
{
	int64_t time = t_trace_ns(event, "ts"), id = t_json_int(event, "id");
	json_object *tail = st_map_remove(tails, id);

	if (time < lane->states_begin || time >= lane->states_end)
		t_die("no slice holds %s", json_object_get_string(event));
	if (has(event, "ph", "s") ? !!tail : !tail || t_trace_ns(tail, "ts") > time)
		t_die("the other end is wrong: %s", json_object_get_string(event));
	if (!tail)
		*st_map_slot(tails, id) = event;
}

json_object *t_check_trace(json_object *trace)
{
	json_object *events = t_json_get(trace, "traceEvents"), *event;

	ST_ARRAY(struct slice) slices = {};
	struct st_dict lanes = {};
	struct st_map tails = {};

	for_each_element(event, events) {
		const size_t order = slices.count;

		if (has(event, "ph", "X"))
			*st_array_push(&slices) = (struct slice){ t_trace_ns(event, "ts"), order, event };
	}
	st_array_sort(&slices, compare_slices);
	st_array_for_each(slice, &slices)
		check_slice(lane_of(&lanes, slice->event), slice);
	for_each_element(event, events) {
		if (has(event, "ph", "s") || has(event, "ph", "f"))
			check_arrow_end(&tails, lane_of(&lanes, event), event);
	}
	if (tails.count)
		t_die("%zu arrows have no head", tails.count);
	st_array_free(&slices);
	return events;
}
