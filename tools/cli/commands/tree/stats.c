// SPDX-License-Identifier: GPL-2.0
#include "tree.h"

struct summary {
	enum measure_id id;
	uint64_t count, min, max, sum;
	uint64_t overflow;	/* part of the total, but of no one process */
};

/* Each row has a unit of its own. */
static struct cell in_unit(const struct query *query, uint64_t value)
{
	const struct summary *summary = query->row;

	return query->text ? cell_format("%s", column_words(tree_measure_column(summary->id), value).text) :
			     cell_uint(value);
}

static struct cell get_mean(const struct query *query)
{
	const struct summary *row = query->row;

	if (!query->text)
		return cell_share(row->sum, row->count);
	if ((tree_measure_column(row->id)->style & COLUMN_UNIT) == COLUMN_COUNT && row->sum / row->count < 1000)
		return cell_format("%.1f", (double)row->sum / (double)row->count);
	return in_unit(query, row->sum / row->count);
}

GETTER(name, struct summary,
	cell_text(query->text ? tree_measure_label(row->id) : tree_measure_column(row->id)->key))
GETTER(min, struct summary, in_unit(query, row->min))
GETTER(max, struct summary, in_unit(query, row->max))
GETTER(sum, struct summary, in_unit(query, row->sum + row->overflow))

static const struct column columns[] = {
	{ "name", "", COLUMN_TEXT, "what is measured", get_name },
	{ "count", "PROCESSES", COLUMN_COUNT, "the processes for which it is known",
	  FIELD(struct summary, count) },
	{ "min", "MIN", COLUMN_COUNT, "the least value", get_min },
	{ "mean", "MEAN", COLUMN_COUNT, "the mean", get_mean },
	{ "max", "MAX", COLUMN_COUNT, "the greatest", get_max },
	{ "sum", "SUM", COLUMN_COUNT, "the sum", get_sum },
};

const struct layout tree_stats_layout = { "stats", COLUMNS(columns) };

static void add_process(struct summary *summaries, const struct tree *tree,
			const struct systrace_process *process)
{
	const struct measured measured = tree_measure(tree->totals, process);

	for (int id = 0; id < MEASURES; id++) {
		struct summary *summary = &summaries[id];
		const uint64_t value = measured.value[id];

		summary->id = id;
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

void tree_print_stats(const struct tree *tree)
{
	struct table table = { &tree_stats_layout, tree->out, tree->options };
	struct summary summaries[MEASURES] = {};

	st_array_for_each(process, &tree->totals->processes)
		if (tree->kept[process->id])
			add_process(summaries, tree, process);
	if (tree->kept[0])
		add_process(summaries, tree, &tree->totals->overflow);
	table_begin(&table);
	for (int id = 0; id < MEASURES; id++)
		if (summaries[id].count)
			table_add(&table, &summaries[id]);
	table_end(&table);
}
