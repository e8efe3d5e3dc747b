// SPDX-License-Identifier: GPL-2.0
/* Recordings. Checksums are made right first, or no mutation would get past them. */
#include <string.h>

#include "fuzz.h"
#include "sources/record/format.h"
#include "sources/record/recording.h"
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t *bytes = memcpy(malloc(size + 1), data, size);
	struct st_recording_result result;
	struct systrace_timeline *timeline;
	struct st_recording *recording;
	struct systrace_totals *totals;
	int err;

	seal(bytes, size);
	err = st_recording_open(&recording, fuzz_file(bytes, size));
	free(bytes);
	if (err)
		return 0;
	timeline = systrace_timeline_new();
	if (!st_recording_attach(recording, timeline, SYSTRACE_PRIMARY))
		fuzz_run(timeline);
	systrace_timeline_free(timeline);
	if (!st_recording_finish(recording, &result) &&
	    !st_totals_parse(result.snapshot, result.snapshot_size, &totals))
		systrace_totals_free(totals);
	st_recording_close(recording);
	return 0;
}
