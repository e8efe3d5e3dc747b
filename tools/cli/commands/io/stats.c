// SPDX-License-Identifier: GPL-2.0
#include "stats.h"

#include "report/columns.h"

#define OF(member) FIELD(struct io_kind_stats, member)

static const struct column stats_columns[] = {
	{ "kind", "KIND", COLUMN_TEXT, REQUEST_KINDS_HELP, OF(name) },
	{ "count", "COUNT", COLUMN_COUNT, "requests that succeeded", OF(latency.count) },
	{ "errors", "ERRORS", COLUMN_COUNT | COLUMN_SPARSE, "requests that failed", OF(errors) },
	{ "bytes", "BYTES", COLUMN_SIZE | COLUMN_SPARSE, "bytes read or written", OF(bytes) },
	{ "total_ns", "TOTAL", COLUMN_TIME, "the time in those that succeeded", OF(latency.total_ns) },
	{ "off_cpu_ns", "OFF-CPU", COLUMN_TIME | COLUMN_SPARSE, "the part of that not spent running",
	  OF(off_cpu_ns) },
	{ "min_ns", "MIN", COLUMN_TIME, LATENCY(struct io_kind_stats, MIN) },
	{ "mean_ns", "MEAN", COLUMN_TIME, LATENCY(struct io_kind_stats, MEAN) },
	{ "max_ns", "MAX", COLUMN_TIME, LATENCY(struct io_kind_stats, MAX) },
	{ "deviation_ns", "DEVIATION", COLUMN_TIME, LATENCY(struct io_kind_stats, DEVIATION) },
	{ "p50_ns", "P50", COLUMN_TIME, LATENCY(struct io_kind_stats, P50) },
	{ "p99_ns", "P99", COLUMN_TIME, LATENCY(struct io_kind_stats, P99) },
};

/* One line of a histogram. */
struct bin {
	const char *kind;
	unsigned int octave;
	uint64_t count, most;
};

GETTER(from, struct bin, cell_uint(row->octave ? 1ULL << (row->octave - 1) : 0))
GETTER(below, struct bin, cell_uint(row->octave < 64 ? 1ULL << row->octave : UINT64_MAX))
GETTER(bar, struct bin, cell_share(row->count, row->most))

static const struct column freq_columns[] = {
	{ "kind", NULL, COLUMN_TEXT, REQUEST_KINDS_HELP, FIELD(struct bin, kind) },
	{ "from_ns", "FROM", COLUMN_TIME, "the least latency of this bin", get_from },
	{ "below_ns", "BELOW", COLUMN_TIME, "the least of the next", get_below },
	{ "count", "COUNT", COLUMN_COUNT, "requests in the bin", FIELD(struct bin, count) },
	{ "bar", "", COLUMN_BAR | COLUMN_NO_DATA, "that count beside the largest", get_bar, .width = 40 },
};

const struct layout io_stats_layout = { "stats", COLUMNS(stats_columns) };
const struct layout io_freq_layout = { "freq", COLUMNS(freq_columns) };

void io_stats_add(struct io_stats *stats, const struct request *request)
{
	struct io_kind_stats *kind = &stats->kinds[request->kind];

	if (request->unfinished)
		return;
	kind->name = request_kind_names[request->kind];
	kind->plural = request_kind_plurals[request->kind];
	if (request->error) {
		kind->errors++;
		return;
	}
	kind->latency.precision = LATENCY_FINE;
	latency_add(&kind->latency, request_duration(request));
	kind->bytes += request->bytes;
	kind->off_cpu_ns += request->off_cpu_ns;
}

void io_stats_print(const struct io_stats *stats, struct session *session)
{
	struct table table = { &io_stats_layout, &session->out, session->options, .title = "Latency" };

	table_begin(&table);
	for (int i = 0; i < REQUEST_KINDS; i++)
		if (stats->kinds[i].name)
			table_add(&table, &stats->kinds[i]);
	table_end(&table);
}

static void add_histogram(struct table *table, const struct io_kind_stats *kind)
{
	unsigned int first = latency_octave(kind->latency.min_ns), last = latency_octave(kind->latency.max_ns);
	uint64_t counts[LATENCY_OCTAVES], most = 0;

	latency_octaves(&kind->latency, counts);
	for (unsigned int i = first; i <= last; i++)
		most = counts[i] > most ? counts[i] : most;
	table_section(table);
	output_heading(table->out, "Latency of %s", kind->plural);
	for (unsigned int i = first; i <= last; i++)
		table_add(table, &(struct bin){ kind->name, i, counts[i], most });
}

void io_stats_print_histograms(const struct io_stats *stats, struct session *session)
{
	struct table table = { &io_freq_layout, &session->out, session->options };

	table_begin(&table);
	for (int i = 0; i < REQUEST_KINDS; i++)
		if (stats->kinds[i].latency.count)
			add_histogram(&table, &stats->kinds[i]);
	table_end(&table);
}

void io_stats_free(struct io_stats *stats)
{
	for (int i = 0; i < REQUEST_KINDS; i++)
		latency_free(&stats->kinds[i].latency);
}
