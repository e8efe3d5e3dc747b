// SPDX-License-Identifier: GPL-2.0
#include "tree.h"

struct summary {
	uint64_t count, min, max, sum;
	uint64_t overflow;	/* part of the total, but of no one process */
};

static const struct column columns[] = {
	{ "name", "", COLUMN_TEXT },
	{ "count", "PROCESSES", COLUMN_COUNT },
	{ "min", "MIN", COLUMN_TEXT, COLUMN_RIGHT },
	{ "mean", "MEAN", COLUMN_TEXT, COLUMN_RIGHT },
	{ "max", "MAX", COLUMN_TEXT, COLUMN_RIGHT },
	{ "sum", "SUM", COLUMN_TEXT, COLUMN_RIGHT },
};

static void add_process(struct summary *summaries, const struct tree *tree,
			const struct st_process *process)
{
	const struct measured measured = tree_measure(tree->profile, process);

	for (int id = 0; id < MEASURES; id++) {
		struct summary *summary = &summaries[id];
		const uint64_t value = measured.value[id];

		if (!measured.known[id])
			continue;
		if (!process->id) {
			summary->overflow = value;
			continue;
		}
		if (!summary->count++ || value < summary->min)
			summary->min = value;
		if (value > summary->max)
			summary->max = value;
		summary->sum += value;
	}
}

static void print_row(struct table *table, enum measure_id id, const struct summary *summary,
		      bool text)
{
	const double mean = (double)summary->sum / (double)summary->count;
	const uint64_t sum = summary->sum + summary->overflow;

	cell_text(table, text ? tree_measures[id].label : tree_measures[id].column.key);
	cell_uint(table, summary->count);
	if (!text) {
		cell_uint(table, summary->min);
		cell_real(table, mean);
		cell_uint(table, summary->max);
		cell_uint(table, sum);
		return;
	}
	cell_text(table, tree_measure_words(id, summary->min).text);
	if (tree_measures[id].column.kind == COLUMN_COUNT && mean < 1000)
		cell_format(table, "%.1f", mean);
	else
		cell_text(table, tree_measure_words(id, summary->sum / summary->count).text);
	cell_text(table, tree_measure_words(id, summary->max).text);
	cell_text(table, tree_measure_words(id, sum).text);
}

void tree_print_stats(const struct tree *tree)
{
	struct table *table = table_begin(tree->out, "stats", columns, ARRAY_SIZE(columns));
	struct summary summaries[MEASURES] = {};

	st_array_for_each(process, &tree->profile->processes)
		if (tree->kept[process->id])
			add_process(summaries, tree, process);
	if (tree->kept[0])
		add_process(summaries, tree, &tree->profile->overflow);
	for (int id = 0; id < MEASURES; id++)
		if (summaries[id].count)
			print_row(table, id, &summaries[id], tree->out->format == FORMAT_TEXT);
	table_end(table);
}
