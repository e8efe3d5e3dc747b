/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a recording once from start to end, so a pipe will do. */
#ifndef ST_RECORD_RECORDING_H
#define ST_RECORD_RECORDING_H

#include <systrace/timeline.h>

struct st_recording;
struct systrace_totals;

/* "-" is standard input. Fails as systrace_timeline_add_recording() does. */
int st_recording_open(struct st_recording **opened, const char *path);
void st_recording_close(struct st_recording *recording);

const struct systrace_info *st_recording_info(const struct st_recording *recording);

/* Called after each chunk. "total" is 0 for a pipe. */
void st_recording_on_progress(struct st_recording *recording,
			      void (*notify)(uint64_t done, uint64_t total, void *data),
			      void *data);

/* Makes its events a source. Close the recording only after freeing the timeline. */
int st_recording_attach(struct st_recording *recording, struct systrace_timeline *timeline,
			enum systrace_role role);

struct st_recording_result {
	/* The last whole snapshot, 8-aligned and owned by the recording; NULL if none. */
	const void *snapshot;
	size_t snapshot_size;
	bool snapshot_last;	/* false: the totals stop short of the run's end */
	uint64_t losses;	/* damaged stretches, and one more if the file is cut */
	uint64_t lost_bytes;
	uint64_t first_loss_offset;
	bool cut;
};

/*
 * Reads whatever is left without decoding its events: call it after running the
 * timeline, or with no timeline for a report that needs only totals.
 */
int st_recording_finish(struct st_recording *recording, struct st_recording_result *result);
/* The same, but parses the snapshot, and counts any damage as a loss. Without @again, the snapshot is then gone. */
int st_recording_totals(struct st_recording *recording, bool again, struct systrace_totals **totals);

#endif /* ST_RECORD_RECORDING_H */
