// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "base/fail.h"
#include "base/units.h"
#include "metrics.h"
#include "names.h"

struct totals {
	uint64_t bucket_ns[ST_BUCKETS];
	uint64_t read_bytes, write_bytes;
};

/* Prometheus refuses a whole file for one label that is not UTF-8. */
static void print_label(FILE *file, const char *name, const char *value)
{
	fprintf(file, "%s=\"", name);
	for (const char *byte = safe(value); *byte; byte++) {
		if (*byte == '"' || *byte == '\\')
			fputc('\\', file);
		fputc(*byte, file);
	}
	fputs("\",", file);
}

static struct totals *totals_for(struct st_dict *by_labels, const struct st_series *series)
{
	struct totals *totals;
	char *labels = NULL;
	size_t size;
	FILE *file = must(open_memstream(&labels, &size));

	print_label(file, "cgroup", series->cgroup);
	print_label(file, "command", series->comm);
	if (fclose(file))
		fail_no_memory();
	totals = must(st_dict_value(by_labels, labels, size, sizeof(*totals)));
	free(labels);
	return totals;
}

/* A cgroup that is removed and made again has the same labels, and they may not repeat. */
static struct st_dict merge_series(const struct st_profile *profile)
{
	struct st_dict by_labels = {};

	st_array_for_each(series, &profile->series) {
		struct totals *totals = totals_for(&by_labels, series);

		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			totals->bucket_ns[bucket] += series->bucket_ns[bucket];
		totals->read_bytes += series->read_bytes;
		totals->write_bytes += series->write_bytes;
	}
	return by_labels;
}

static void print_family(FILE *file, const char *name, const char *help)
{
	fprintf(file, "# HELP %s %s\n# TYPE %s counter\n", name, help, name);
}

/* Zeros too: increase() misses the step with which a series first appears. */
static void print_seconds(FILE *file, const struct st_dict *by_labels)
{
	static const char name[] = "systrace_task_seconds_total";

	print_family(file, name, "Time that threads spent in each bucket.");
	st_dict_for_each(entry, by_labels) {
		const struct totals *totals = entry->value;

		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			fprintf(file, "%s{%sbucket=\"%s\"} %llu.%09llu\n", name, entry->key,
				st_bucket_name(bucket), totals->bucket_ns[bucket] / NS_PER_S,
				totals->bucket_ns[bucket] % NS_PER_S);
	}
}

static void print_bytes(FILE *file, const struct st_dict *by_labels)
{
	static const char name[] = "systrace_io_bytes_total";

	print_family(file, name, "Bytes that I/O calls moved, on files of every type.");
	st_dict_for_each(entry, by_labels) {
		const struct totals *totals = entry->value;

		fprintf(file, "%s{%sdirection=\"read\"} %" PRIu64 "\n", name, entry->key,
			totals->read_bytes);
		fprintf(file, "%s{%sdirection=\"write\"} %" PRIu64 "\n", name, entry->key,
			totals->write_bytes);
	}
}

static void print_losses(FILE *file, const struct st_profile *profile)
{
	static const char name[] = "systrace_lost_total";
	struct st_dict counts = {};

	for (int loss = 0; loss < ST_LOSSES; loss++)
		must(st_dict_value(&counts, st_loss_key(loss), strlen(st_loss_key(loss)),
				   sizeof(uint64_t)));
	st_array_for_each(lost, &profile->losses)
		*(uint64_t *)must(st_dict_value(&counts, lost->key, strlen(lost->key),
						sizeof(uint64_t))) += lost->count;

	print_family(file, name, "What the machine-wide watch could not keep apart or track.");
	st_dict_for_each(entry, &counts)
		fprintf(file, "%s{cause=\"%s\"} %" PRIu64 "\n", name, entry->key,
			*(const uint64_t *)entry->value);
	st_dict_free(&counts);
}

void metrics_print(FILE *file, const struct st_profile *profile)
{
	struct st_dict by_labels = merge_series(profile);

	print_seconds(file, &by_labels);
	/* Under watch=time bytes are not counted, and zeros would say that none moved. */
	if (profile->collect & ST_COLLECT_CALLS)
		print_bytes(file, &by_labels);
	print_losses(file, profile);
	st_dict_free(&by_labels);
}
