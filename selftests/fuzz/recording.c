// SPDX-License-Identifier: GPL-2.0
/* Recordings. Checksums are made right first, or no mutation would get past them. */
#include <string.h>

#include "analysis/locks.h"
#include "fuzz.h"
#include "sources/record/format.h"
#include "sources/record/recording.h"
#include "timeline/feed.h"
#include "totals/totals.h"

/* A chunk whose sequence has its top bit set is left as it is, to exercise damage. */
static void seal(uint8_t *bytes, size_t size)
{
	struct st_chunk chunk;

	for (size_t at = sizeof(struct st_file_header); at + sizeof(chunk) <= size;) {
		memcpy(&chunk, bytes + at, sizeof(chunk));
		if (chunk.magic != ST_CHUNK_MAGIC || chunk.sequence >> 31 ||
		    chunk.size > size - at - sizeof(chunk)) {
			at++;
			continue;
		}
		chunk.checksum = st_checksum(bytes + at + sizeof(chunk), chunk.size);
		chunk.check = st_chunk_check(&chunk);
		memcpy(bytes + at, &chunk, sizeof(chunk));
		at += sizeof(chunk) + chunk.size;
	}
}

static int remember(const struct systrace_event *event, void *history)
{
	return st_history_visit(history, event);
}

static void weigh(struct st_history *history, struct st_stacks *stacks, const struct systrace_totals *totals)
{
	struct st_profile profile = { .history = history, .stacks = stacks };
	struct st_locks locks = { .waiters = profile, .holders = profile };

	if (st_history_settle(history, totals) || st_stacks_settle(stacks))
		return;
	require(!st_profile_add_all(&profile) && !st_profile_finish(&profile) && !st_locks_find(&locks, totals));
	st_array_for_each(weight, &profile.weights)
		require(st_stack_own(stacks, weight->stack) <= weight->stack);
	st_locks_free(&locks);
	st_profile_free(&profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t *bytes = memcpy(malloc(size + 1), data, size);
	struct st_recording_result result;
	struct systrace_timeline *timeline;
	struct st_recording *recording;
	struct systrace_totals *totals = NULL;
	struct st_history history = { 0 };
	struct st_stacks stacks = { 0 };
	int err;

	seal(bytes, size);
	err = st_recording_open(&recording, fuzz_file(bytes, size));
	free(bytes);
	if (err)
		return 0;
	timeline = systrace_timeline_new();
	st_timeline_keep_stacks(timeline, &stacks);
	require(!systrace_timeline_visit(timeline, SYSTRACE_ALL_EVENTS, remember, &history));
	err = st_recording_attach(recording, timeline, SYSTRACE_PRIMARY);
	if (!err)
		fuzz_run(timeline);
	if (!err && !st_recording_finish(recording, &result) &&
	    !st_totals_parse(result.snapshot, result.snapshot_size, &totals))
		weigh(&history, &stacks, totals);
	st_history_free(&history);
	st_stacks_free(&stacks);
	systrace_timeline_free(timeline);
	systrace_totals_free(totals);
	st_recording_close(recording);
	return 0;
}
