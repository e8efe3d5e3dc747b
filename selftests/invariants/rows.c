// SPDX-License-Identifier: GPL-2.0
/* The waits on files, sockets and locks, against the threads' buckets and states, reason by reason. */
#include <string.h>

#include "invariants.h"

struct both_sides {
	uint64_t rows_ns[ST_PATH_REASONS], states_ns[ST_PATH_REASONS];
};

static void check_row(struct run *run, const struct systrace_file_total *file)
{
	uint64_t waits = 0, wait_ns = 0, longest_ns = 0, named_ns = 0;

	st_array_for_each(part, &file->reasons) {
		waits += part->waits;
		wait_ns += part->wait_ns;
		if (part->wait_ns > longest_ns)
			longest_ns = part->wait_ns;
		if (part->reason == file->reason)
			named_ns = part->wait_ns;
	}
	if (waits != file->io.waits || wait_ns != file->io.wait_ns)
		complain(run, "%s has %llu waits of %llu ns, but its reasons have %lu of %lu", file->label,
			 file->io.waits, file->io.wait_ns, waits, wait_ns);
	if (named_ns != longest_ns)
		complain(run, "%s goes by %s, which is not its longest reason", file->label, st_reason_key(file->reason));
}

/* Not every wait is on something, so a reason may have more than its rows. */
static void check_reasons(struct run *run)
{
	struct systrace_summary summary = { .size = sizeof(summary) };
	uint64_t rows_ns[ST_REASONS] = {};

	systrace_totals_summary(run->totals, &summary);
	st_array_for_each(file, &run->totals->files) {
		/* The overflow row keeps no reasons. */
		if (!file->process->id)
			continue;
		st_array_for_each(part, &file->reasons)
			rows_ns[part->reason] += part->wait_ns;
	}
	for (unsigned int reason = 0; reason < ST_REASONS; reason++) {
		if (rows_ns[reason] > (st_reason_is_active(reason) ? 0 : summary.reason_ns[reason]))
			complain(run, "rows have %lu ns of %s, but threads have %lu", rows_ns[reason],
				 st_reason_key(reason), summary.reason_ns[reason]);
	}
}

static struct both_sides *sides_of(struct st_dict *labels, const char *label)
{
	return value_of(labels, label, strlen(label), sizeof(struct both_sides));
}

static void check_states(struct run *run)
{
	const struct st_history *history = &run->path->history;
	struct st_dict labels = {};

	st_array_for_each(file, &run->totals->files) {
		if (file->type == ST_TYPE_STACK || run_leaves_out(run, file->process))
			continue;
		st_array_for_each(part, &file->reasons)
			sides_of(&labels, file->label)->rows_ns[part->reason] += part->wait_ns;
	}
	st_array_for_each(track, &history->tracks) {
		if (!(*track)->process->totals || run_leaves_out(run, (*track)->process->totals))
			continue;
		st_array_for_each(span, &(*track)->spans) {
			uint32_t on = st_span_wait(history, span)->on;

			if (on)
				sides_of(&labels, st_history_label(history, on))->states_ns[span->reason] +=
					run_span_ns(run, *track, span);
		}
	}
	st_dict_for_each(entry, &labels) {
		const struct both_sides *sides = entry->value;

		for (unsigned int reason = 0; reason < ST_PATH_REASONS; reason++) {
			if (sides->rows_ns[reason] != sides->states_ns[reason])
				complain(run, "%s has %lu ns of %s, but the states on it have %lu", entry->key,
					 sides->rows_ns[reason], st_path_reason_key(reason), sides->states_ns[reason]);
		}
	}
	st_dict_free(&labels);
}

void check_rows(struct run *run)
{
	/* Totals that are taken on the run read a thread and its rows at different instants. */
	if (!run->totals->stopped || run_lost(run, ST_LOSS_MEMORY))
		return;
	st_array_for_each(file, &run->totals->files)
		check_row(run, file);
	check_reasons(run);
	if (run_has_all(run, ST_EVENTS_STATE, ST_LOSS_STATE_EVENTS) && run_has_all_rows(run))
		check_states(run);
}
