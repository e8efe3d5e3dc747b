// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "base/fail.h"
#include "base/text.h"
#include "metrics.h"
#include "util/cgroups.h"
#include "util/names.h"

struct counters {
	uint64_t bucket_ns[ST_BUCKETS], idle_ns[ST_BUCKETS];
	uint64_t read_bytes, write_bytes;
};

/* Prometheus refuses a whole file for one label that is not UTF-8. */
static void add_label(struct text *labels, const char *name, const char *value)
{
	text_printf(labels, "%s=\"", name);
	for (const char *byte = safe(value); *byte; byte++) {
		if (*byte == '"' || *byte == '\\')
			text_char(labels, '\\');
		text_char(labels, *byte);
	}
	text_add(labels, "\",");
}

/* A cgroup that is removed and made again has the same labels, which Prometheus allows only once. */
static struct st_dict merge_series(const struct systrace_totals *totals)
{
	struct st_dict by_labels = {};

	st_array_for_each(series, &totals->series) {
		struct text labels = {};
		struct counters *counters;

		add_label(&labels, "cgroup", series->cgroup);
		add_label(&labels, "command", series->comm);
		counters = must(st_dict_value(&by_labels, labels.bytes, labels.length, sizeof(*counters)));
		text_free(&labels);
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
			counters->bucket_ns[bucket] += series->bucket_ns[bucket];
			counters->idle_ns[bucket] += series->idle_ns[bucket];
		}
		counters->read_bytes += series->read_bytes;
		counters->write_bytes += series->write_bytes;
	}
	return by_labels;
}

static void print_family(FILE *file, const char *name, const char *type, const char *help)
{
	fprintf(file, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_time(FILE *file, const char *name, const char *labels, enum st_bucket bucket, uint64_t ns)
{
	fprintf(file, "%s{%sbucket=\"%s\"} %llu.%09llu\n", name, labels, st_bucket_name(bucket), ns / NS_PER_S,
		ns % NS_PER_S);
}

/* Zeros are printed too, since Prometheus's increase() ignores the first value of a series. */
static void print_seconds(FILE *file, const struct st_dict *by_labels)
{
	static const char name[] = "systrace_task_seconds_total";

	print_family(file, name, "counter", "Time that threads spent in each bucket.");
	st_dict_for_each(entry, by_labels) {
		const struct counters *counters = entry->value;

		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			print_time(file, name, entry->key, bucket, counters->bucket_ns[bucket]);
	}
}

static void print_idle(FILE *file, const struct st_dict *by_labels)
{
	static const enum st_bucket can_idle[] = { ST_BUCKET_ULOCK, ST_BUCKET_UWAIT, ST_BUCKET_KWAIT, ST_BUCKET_NET };
	static const char name[] = "systrace_idle_seconds_total";

	print_family(file, name, "counter", "The part of each bucket that threads spent waiting for work or children.");
	st_dict_for_each(entry, by_labels) {
		const struct counters *counters = entry->value;

		for (size_t i = 0; i < ARRAY_SIZE(can_idle); i++)
			print_time(file, name, entry->key, can_idle[i], counters->idle_ns[can_idle[i]]);
	}
}

static void print_containers(FILE *file, const struct metrics *metrics)
{
	static const char name[] = "systrace_cgroup_info";
	struct st_dict cgroups = {};

	/* "[overflow]" and "[removed]" are no paths. */
	st_array_for_each(series, &metrics->totals->series)
		if (series->cgroup[0] == '/')
			must(st_dict_add(&cgroups, series->cgroup, strlen(series->cgroup)));
	print_family(file, name, "gauge", "The container or systemd unit that a cgroup is for.");
	st_dict_for_each(entry, &cgroups) {
		char *container = st_container_name(entry->key, metrics->root);
		struct text labels = {};

		if (!container)
			continue;
		add_label(&labels, "cgroup", entry->key);
		add_label(&labels, "container", container);
		fprintf(file, "%s{%.*s} 1\n", name, (int)labels.length - 1, labels.bytes);
		text_free(&labels);
		free(container);
	}
	st_dict_free(&cgroups);
}

static void print_bytes(FILE *file, const struct st_dict *by_labels)
{
	static const char name[] = "systrace_io_bytes_total";

	print_family(file, name, "counter", "Bytes that I/O calls moved, on files of every type.");
	st_dict_for_each(entry, by_labels) {
		const struct counters *counters = entry->value;

		fprintf(file, "%s{%sdirection=\"read\"} %" PRIu64 "\n", name, entry->key,
			counters->read_bytes);
		fprintf(file, "%s{%sdirection=\"write\"} %" PRIu64 "\n", name, entry->key,
			counters->write_bytes);
	}
}

static void print_losses(FILE *file, const struct systrace_totals *totals)
{
	static const char name[] = "systrace_lost_total";
	struct st_dict counts = {};

	for (int loss = 0; loss < ST_LOSSES; loss++)
		must(st_dict_value(&counts, st_loss_key(loss), strlen(st_loss_key(loss)),
				   sizeof(uint64_t)));
	st_array_for_each(lost, &totals->losses)
		*(uint64_t *)must(st_dict_value(&counts, lost->key, strlen(lost->key),
						sizeof(uint64_t))) += lost->count;

	print_family(file, name, "counter", "What the machine-wide watch could not keep apart or track.");
	st_dict_for_each(entry, &counts)
		fprintf(file, "%s{cause=\"%s\"} %" PRIu64 "\n", name, entry->key,
			*(const uint64_t *)entry->value);
	st_dict_free(&counts);
}

void metrics_print(FILE *file, const struct metrics *metrics)
{
	const struct systrace_totals *totals = metrics->totals;
	struct st_dict by_labels = merge_series(totals);

	print_seconds(file, &by_labels);
	if (metrics->has_idle)
		print_idle(file, &by_labels);
	/* Under watch=time bytes are not counted, and zeros would say that none moved. */
	if (totals->collect & ST_COLLECT_CALLS)
		print_bytes(file, &by_labels);
	print_containers(file, metrics);
	print_losses(file, totals);
	st_dict_free(&by_labels);
}
