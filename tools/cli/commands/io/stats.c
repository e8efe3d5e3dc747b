// SPDX-License-Identifier: GPL-2.0
#include "print/cells.h"
#include "stats.h"

static const struct column stats_columns[] = {
	{ "kind", "KIND", COLUMN_TEXT },
	{ "count", "COUNT", COLUMN_COUNT },
	{ "errors", "ERRORS", COLUMN_COUNT, COLUMN_SPARSE },
	{ "bytes", "BYTES", COLUMN_SIZE, COLUMN_SPARSE },
	{ "total_ns", "TOTAL", COLUMN_TIME },
	{ "off_cpu_ns", "OFF-CPU", COLUMN_TIME, COLUMN_SPARSE },
	{ "min_ns", "MIN", COLUMN_TIME },
	{ "mean_ns", "MEAN", COLUMN_TIME },
	{ "max_ns", "MAX", COLUMN_TIME },
	{ "deviation_ns", "DEVIATION", COLUMN_TIME },
	{ "p50_ns", "P50", COLUMN_TIME },
	{ "p99_ns", "P99", COLUMN_TIME },
};

static const struct column histogram_columns[] = {
	{ "kind", NULL, COLUMN_TEXT },
	{ "from_ns", "FROM", COLUMN_TIME },
	{ "below_ns", "BELOW", COLUMN_TIME },
	{ "count", "COUNT", COLUMN_COUNT },
	{ NULL, "", COLUMN_BAR, 0, 40 },
};

void io_stats_add(struct io_stats *stats, const struct request *request)
{
	struct io_kind_stats *kind = &stats->kinds[request->kind];

	if (request->unfinished)
		return;
	if (request->error) {
		kind->errors++;
		return;
	}
	kind->latency.precision = LATENCY_FINE;
	latency_add(&kind->latency, request_duration(request));
	kind->bytes += request->bytes;
	kind->off_cpu_ns += request->off_cpu_ns;
}

void io_stats_print(const struct io_stats *stats, struct output *out)
{
	struct table *table;

	output_heading(out, "Latency");
	table = table_begin(out, "stats", stats_columns, ARRAY_SIZE(stats_columns));
	for (int i = 0; i < REQUEST_KINDS; i++) {
		const struct io_kind_stats *kind = &stats->kinds[i];
		const struct latency *latency = &kind->latency;

		if (!latency->count && !kind->errors)
			continue;
		cell_text(table, request_kind_names[i]);
		cell_uint(table, latency->count);
		cell_uint(table, kind->errors);
		cell_uint(table, kind->bytes);
		cell_uint(table, latency->total_ns);
		cell_uint(table, kind->off_cpu_ns);
		cell_known(table, latency->count, latency->min_ns);
		cell_known(table, latency->count, latency_mean(latency));
		cell_known(table, latency->count, latency->max_ns);
		cell_known(table, latency->count, latency_deviation(latency));
		cell_percentile(table, latency, 50);
		cell_percentile(table, latency, 99);
	}
	table_end(table);
}

static void print_histogram(struct table *table, const char *kind, const struct latency *latency)
{
	unsigned int first = latency_octave(latency->min_ns), last = latency_octave(latency->max_ns);
	uint64_t counts[LATENCY_OCTAVES], most = 0;

	latency_octaves(latency, counts);
	for (unsigned int i = first; i <= last; i++)
		most = counts[i] > most ? counts[i] : most;
	for (unsigned int i = first; i <= last; i++) {
		__uint128_t below = (__uint128_t)1 << i;

		cell_text(table, kind);
		cell_uint(table, (uint64_t)(below / 2));
		cell_uint(table, below > UINT64_MAX ? UINT64_MAX : (uint64_t)below);
		cell_uint(table, counts[i]);
		cell_share(table, counts[i], most);
	}
}

static struct table *begin_histogram(struct output *out)
{
	return table_begin(out, "freq", histogram_columns, ARRAY_SIZE(histogram_columns));
}

void io_stats_print_histograms(const struct io_stats *stats, struct output *out)
{
	struct table *shared = out->format == FORMAT_TEXT ? NULL : begin_histogram(out);

	for (int i = 0; i < REQUEST_KINDS; i++) {
		struct table *table;

		if (!stats->kinds[i].latency.count)
			continue;
		output_heading(out, "Latency of %ss", request_kind_names[i]);
		table = shared ?: begin_histogram(out);
		print_histogram(table, request_kind_names[i], &stats->kinds[i].latency);
		if (!shared)
			table_end(table);
	}
	if (shared)
		table_end(shared);
}

void io_stats_free(struct io_stats *stats)
{
	for (int i = 0; i < REQUEST_KINDS; i++)
		latency_free(&stats->kinds[i].latency);
}
