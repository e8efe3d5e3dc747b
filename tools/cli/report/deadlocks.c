// SPDX-License-Identifier: GPL-2.0
#include "deadlocks.h"

#include "analysis/deadlocks.h"
#include "stacks.h"

static struct cell get_lock(const struct query *query)
{
	const struct deadlock_sources *sources = query->context;
	const struct systrace_file_total *file = ((const struct st_deadlocked *)query->row)->thread->waits_on;
	const char *symbol = file && sources->symbol ? sources->symbol(sources->data, file) : NULL;

	return symbol ? cell_format("%s (%s)", symbol, file->name) : cell_text(file ? file->label : NULL);
}

static struct cell get_stack(const struct query *query)
{
	struct st_profile *profile = ((const struct deadlock_sources *)query->context)->profile;
	const struct st_stacks *stacks = profile ? profile->stacks : NULL;
	uint32_t tid = ((const struct st_deadlocked *)query->row)->thread->tid, stack = 0;
	const struct st_track *track = stacks ? st_history_track(profile->history, tid) : NULL;

	if (track) {
		struct st_piece wait = st_piece_of(profile->history, track, st_track_last(track));

		stack = st_profile_stack_of(profile, &wait);
	}
	if (!query->json)
		return cell_take(stack ? stack_in_brief(stacks, stack) : NULL);
	stack_json(query->json, NULL, stacks, stack);
	return cell_written();
}

GETTER(tid, struct st_deadlocked, cell_uint(row->thread->tid))
GETTER(pid, struct st_deadlocked, cell_uint(row->thread->pid))
GETTER(comm, struct st_deadlocked, cell_text(row->thread->comm))
GETTER(held_by, struct st_deadlocked, cell_uint(row->holder->tid))

static const struct column columns[] = {
	{ "tid", "TID", COLUMN_ID, .get = get_tid },
	{ "pid", NULL, COLUMN_ID, .get = get_pid },
	{ "comm", "COMMAND", COLUMN_TEXT, .get = get_comm },
	{ "lock", "WAITS FOR", COLUMN_TEXT | COLUMN_CUT, .get = get_lock },
	{ "held_by", "HELD BY", COLUMN_ID, .get = get_held_by },
	{ "stack", "IN", COLUMN_TEXT | COLUMN_OPTIONAL, .get = get_stack },
};

void deadlocks_print(struct output *out, const struct systrace_totals *totals, struct deadlock_sources sources)
{
	static const struct layout layout = { NULL, COLUMNS(columns) };
	struct json *json = out->format == FORMAT_JSON ? output_json(out) : NULL;
	struct st_deadlocks all = {};

	if (st_deadlocks_find(&all, totals))
		fail_no_memory();
	if (json)
		json_begin_array(json, "deadlocks");
	for (size_t first = 0, end = 0; first < all.count && out->format != FORMAT_CSV; first = end) {
		while (end < all.count && all.items[end].cycle == all.items[first].cycle)
			end++;
		if (end - first == 1)
			output_heading(out, "Deadlock: a thread waits for a lock that it holds");
		else
			output_heading(out, "Deadlock: %zu threads wait for each other", end - first);
		table_print((&(struct table){ &layout, out, .context = &sources, .indent = 2 }), all.items + first, end - first);
	}
	if (json) {
		json_end(json);
		if (all.unexamined)
			json_uint(json, "deadlocks_unexamined", all.unexamined);
	} else if (all.unexamined) {
		output_heading(out, "Stuck threads not checked for a deadlock (too many, or their memory is locked): %s",
			       human_count(all.unexamined).text);
	}
	st_array_free(&all);
}
