// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "base/fail.h"
#include "upt.h"

/* In the order of add_process()'s values. The spelling is uproctrace's. */
static const struct {
	const char *title, *unit;
} attributes[] = {
	{ "CPU Time", "s" },
	{ "Kernel Time", "s" },
	{ "User Time", "s" },
	{ "Fileystem Input Operations", "" },
	{ "Fileystem Output Operations", "" },
	{ "Major page fault count", "" },
	{ "Minor page fault count", "" },
	{ "Maximum Resident Set Size", "KiB" },
};

struct summary {
	size_t count;
	double min, max, sum;
};

static double time_value(const StUpt__Time *time)
{
	return time ? upt_seconds(time) : NAN;
}

static double number_value(struct upt_number number)
{
	return number.known ? (double)number.value : NAN;
}

static void add_process(struct summary *summaries, const StUpt__End *end)
{
	const double values[ARRAY_SIZE(attributes)] = {
		time_value(end->cpu_time),
		time_value(end->sys_time),
		time_value(end->user_time),
		number_value(UPT_FIELD(end, in_block)),
		number_value(UPT_FIELD(end, ou_block)),
		number_value(UPT_FIELD(end, maj_flt)),
		number_value(UPT_FIELD(end, min_flt)),
		number_value(UPT_FIELD(end, max_rss_kb)),
	};

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		struct summary *summary = &summaries[i];

		if (isnan(values[i]))
			continue;
		summary->min = summary->count ? fmin(summary->min, values[i]) : values[i];
		summary->max = summary->count ? fmax(summary->max, values[i]) : values[i];
		summary->sum += values[i];
		summary->count++;
	}
}

static void add_file(struct summary *summaries, const char *path)
{
	struct upt_trace trace;

	upt_trace_load(&trace, path);
	st_array_for_each(process, &trace.processes)
		if ((*process)->begin && (*process)->end)
			add_process(summaries, upt_end_of(*process));
	upt_trace_free(&trace);
}

static void print_stats(char *const *files, int count)
{
	static const char *const headings[] = { "Attribute", "Min", "Mean", "Max", "Cumulative" };
	struct summary summaries[ARRAY_SIZE(attributes)] = {};
	struct upt_table table = { ARRAY_SIZE(headings) };

	for (int i = 0; i < count; i++)
		add_file(summaries, files[i]);

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		upt_table_add(&table, must(strdup(headings[i])));
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++) {
		const struct summary *s = &summaries[i];
		const double mean = s->count ? s->sum / (double)s->count : 0;
		const double values[] = { s->min, mean, s->max, s->sum };

		upt_table_add(&table, must(strdup(attributes[i].title)));
		for (size_t j = 0; j < ARRAY_SIZE(values); j++)
			upt_table_add(&table, format_text("%.2f%s", values[j], attributes[i].unit));
	}
	upt_table_finish(&table, UPT_TABLE);
}

void upt_stats(const struct upt_settings *settings)
{
	if (!settings->per_trace) {
		print_stats(settings->files, settings->file_count);
		return;
	}
	for (int i = 0; i < settings->file_count; i++) {
		upt_print_title(settings->files[i]);
		print_stats(&settings->files[i], 1);
		putchar('\n');
	}
}
