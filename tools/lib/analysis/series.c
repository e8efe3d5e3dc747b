// SPDX-License-Identifier: GPL-2.0
/*
 * Left alone, a thousand short processes would each rank too low to be seen, though together
 * they are the answer. And a script that is a part of the run is one answer, not several.
 */
#include "analysis/series.h"

/* Parts of the path's time. */
#define SHORT_PROCESS	20
#define LONG_PROCESS	6
#define SERIES_MIN	8	/* processes */

/* Short processes belong to the lowest process under which they are no longer short. */
static void sum_upwards(const struct st_history *history, struct st_family *families, const uint64_t *ns,
			uint64_t path_ns)
{
	for (size_t i = history->processes.count; i--;) {
		const struct st_history_process *process = history->processes.items[i];
		struct st_family *family = &families[i], *parent = process->parent ? &families[process->parent->index] : NULL;
		bool is_short = ns[i] && ns[i] < path_ns / SHORT_PROCESS;

		family->short_ns += is_short ? ns[i] : 0;
		family->short_count += is_short;
		family->all_ns += ns[i];
		family->all_count += !!ns[i];
		if (family->short_count >= SERIES_MIN && (!parent || family->short_ns >= path_ns / SHORT_PROCESS))
			family->head = process;
		if (!parent)
			continue;
		parent->all_ns += family->all_ns;
		parent->all_count += family->all_count;
		parent->short_ns += family->head ? 0 : family->short_ns;
		parent->short_count += family->head ? 0 : family->short_count;
	}
}

/* A subtree that is nearly all of the path would say nothing as one cause. */
static bool is_one_answer(const struct st_family *family, uint64_t path_ns)
{
	return family->all_count >= SERIES_MIN && family->all_ns >= path_ns / SHORT_PROCESS &&
	       family->all_ns <= path_ns - path_ns / 10;
}

struct st_family *st_find_series(const struct st_history *history, const uint64_t *ns, uint64_t path_ns)
{
	struct st_family *families = calloc(history->processes.count + 1, sizeof(*families));

	if (!families)
		return NULL;
	sum_upwards(history, families, ns, path_ns);
	st_array_for_each(process, &history->processes) {
		const struct st_family *parent = (*process)->parent ? &families[(*process)->parent->index] : NULL;
		struct st_family *family = &families[(*process)->index];

		family->whole = parent && (parent->whole || is_one_answer(family, path_ns));
		if (parent && (parent->whole || (!family->whole && !family->head)))
			family->head = parent->head;
		else if (family->whole)
			family->head = *process;
	}
	for (size_t i = 0; i < history->processes.count; i++) {
		if (!ns[i] || ns[i] >= path_ns / (families[i].whole ? LONG_PROCESS : SHORT_PROCESS))
			families[i].head = NULL;
		if (families[i].head)
			families[families[i].head->index].members++;
	}
	return families;
}
