// SPDX-License-Identifier: GPL-2.0
/* The invariants that tie the events to the totals. Each holds to the nanosecond and the byte. */
#include <string.h>

#include "invariants.h"

static struct file_sums sums_of(const struct run *run, const struct st_file_use *use)
{
	const struct file_sums *sums = st_dict_get(&run->files, &use->id, sizeof(use->id));

	return sums ? *sums : (struct file_sums){};
}

static void check_process_states(struct run *run, const struct systrace_process *process, const uint64_t *bucket_ns)
{
	for (unsigned int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		if (bucket_ns[bucket] != process->bucket_ns[bucket])
			complain(run, "process %u has %lu ns of %s, but its states have %lu", process->pid,
				 process->bucket_ns[bucket], st_bucket_name(bucket), bucket_ns[bucket]);
	}
}

static void check_states(struct run *run)
{
	uint64_t (*bucket_ns)[ST_PATH_BUCKETS] = calloc(run->totals->processes.count + 1, sizeof(*bucket_ns));
	uint64_t states_ns[ST_PATH_REASONS] = {}, threads_ns[ST_PATH_REASONS] = {};

	st_array_for_each(track, &run->path->history.tracks) {
		const struct systrace_process *process = (*track)->process->totals;

		if (!process)
			complain(run, "thread %u has states, but no process", (*track)->tid);
		if (!process || run_leaves_out(run, process))
			continue;
		st_array_for_each(span, &(*track)->spans) {
			uint64_t ns = run_span_ns(run, *track, span);

			bucket_ns[process->id][st_path_reason_bucket(span->reason)] += ns;
			states_ns[span->reason] += ns;
		}
	}
	st_array_for_each(process, &run->totals->processes) {
		if (!run_leaves_out(run, process))
			check_process_states(run, process, bucket_ns[process->id]);
	}
	st_array_for_each(thread, &run->totals->threads) {
		for (unsigned int reason = 0; reason < ST_REASONS && !run_leaves_out(run, thread->process); reason++)
			threads_ns[reason] += thread->reason_ns[reason];
	}
	for (unsigned int reason = 0; reason < ST_PATH_REASONS; reason++) {
		if (states_ns[reason] != threads_ns[reason])
			complain(run, "threads have %lu ns of %s, but their states have %lu", threads_ns[reason],
				 st_path_reason_key(reason), states_ns[reason]);
	}
	free(bucket_ns);
}

static void check_exits(struct run *run)
{
	st_map_for_each(entry, &run->exits) {
		const struct systrace_process *process = st_totals_find_process(run->totals, entry->key);
		uint32_t status = (uintptr_t)entry->value - 1;

		/* In a window, a process that is still dying at its end has not ended. */
		if (process && run->totals->saved.trigger && !process->end && st_map_get(&run->at_edges, process->pid))
			continue;
		if (!process || !(process->flags & ST_PROCESS_EXITED) || process->status != status)
			complain(run, "process %u exited with %#x, which the totals do not say",
				 process ? process->pid : 0, status);
	}
}

static void check_calls(struct run *run)
{
	st_array_for_each(call, &run->totals->calls) {
		const struct call_key key = { call->process->pid, call->nr, call->compat };
		struct call_sums *sums = st_dict_value(&run->calls, &key, sizeof(key), sizeof(*sums));

		if (run_leaves_out(run, call->process))
			continue;
		sums->counted_calls += call->calls;
		sums->counted_errors += call->errors;
	}
	st_dict_for_each(entry, &run->calls) {
		const struct call_sums *sums = entry->value;
		struct call_key key;

		memcpy(&key, entry->key, sizeof(key));
		if (key.pid ? !!st_map_get(&run->at_edges, key.pid) : run->at_edges.count)
			continue;
		if (sums->calls != sums->counted_calls || sums->errors != sums->counted_errors)
			complain(run, "process %u made call %u %lu times with %lu errors, but has events for %lu with %lu",
				 key.pid, key.nr, sums->counted_calls, sums->counted_errors,
				 sums->calls, sums->errors);
	}
}

static void check_bytes(struct run *run)
{
	st_array_for_each(use, &run->totals->uses) {
		const struct file_sums sums = sums_of(run, use);

		if (!run_leaves_out(run, use->file->process) &&
		    (sums.read_bytes != use->io.read_bytes || sums.write_bytes != use->io.write_bytes))
			complain(run, "file %u had %llu bytes read and %llu written, but its events have %lu and %lu",
				 use->id, use->io.read_bytes, use->io.write_bytes, sums.read_bytes, sums.write_bytes);
	}
}

void check_events(struct run *run)
{
	if (!run_has_all_rows(run))
		return;
	if (run_has_all(run, ST_EVENTS_PROCESS, ST_LOSS_PROCESS_EVENTS))
		check_exits(run);
	if (run_has_all(run, ST_EVENTS_STATE, ST_LOSS_STATE_EVENTS))
		check_states(run);
	if (run_has_all(run, ST_EVENTS_CALLS, ST_LOSS_CALL_EVENTS)) {
		check_calls(run);
		check_bytes(run);
	}
}

void check_path(struct run *run)
{
	bool complete = run_has_all(run, ST_EVENTS_STATE, ST_LOSS_STATE_EVENTS) && run_has_all_rows(run);
	struct systrace_path_summary summary = { .size = sizeof(summary) };
	struct systrace_segment segment = { .size = sizeof(segment) };
	struct systrace_cause cause = { .size = sizeof(cause) };
	uint64_t now = 0, causes_ns = 0, wall_ns;

	if (!run->path->totals)
		return;
	systrace_path_summary(run->path, &summary);
	wall_ns = run_is_cut(run) ? summary.wall_ns : run->totals->wall_ns;
	for (size_t i = 0; !systrace_path_segment(run->path, i, &segment); i++, now += segment.ns) {
		if (segment.start_ns != now || !segment.ns || segment.ns > wall_ns)
			complain(run, "at %lu comes a segment from %lu for %lu ns", now, segment.start_ns, segment.ns);
		/* Only a command is sure to have a thread at every instant. */
		if (complete && (segment.reason == SYSTRACE_REASON_LOST ||
				 (segment.reason == SYSTRACE_REASON_UNWATCHED && run->totals->scope == ST_SCOPE_COMMAND)))
			complain(run, "nothing was lost, but %lu ns at %lu are %s", segment.ns, now, segment.reason_name);
	}
	for (size_t i = 0; !systrace_path_cause(run->path, i, &cause); i++)
		causes_ns += cause.ns;
	if (now != wall_ns || causes_ns != wall_ns)
		complain(run, "segments have %lu ns and causes %lu, of %lu", now, causes_ns, wall_ns);
	if (complete && summary.gaps && run->totals->scope == ST_SCOPE_COMMAND)
		complain(run, "nothing was lost, but it has %lu gaps", summary.gaps);
}
