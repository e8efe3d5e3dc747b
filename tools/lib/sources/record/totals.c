// SPDX-License-Identifier: GPL-2.0
/* The totals of a recording. Those of a damaged one are as good as its last whole snapshot. */
#include <errno.h>
#include <inttypes.h>

#include "sources/record/reader.h"
#include "totals/totals.h"
#include "util/units.h"

static int add_damage(struct systrace_totals *totals, const struct st_recording_result *result)
{
	char text[200];

	snprintf(text, sizeof(text),
		 "damaged or missing part%s of the recording, from offset %" PRIu64 " (%s skipped%s)",
		 result->losses == 1 ? "" : "s", result->first_loss_offset,
		 human_size(result->lost_bytes).text,
		 result->snapshot_last ? "" : "; the totals stop short of the end");
	return st_totals_add_loss(totals, "recording", result->losses, text, NULL);
}

int st_recording_totals(struct st_recording *recording, bool again, struct systrace_totals **totals)
{
	const struct systrace_info *info = &recording->info;
	struct st_recording_result result;
	struct systrace_totals *parsed;
	int err = st_recording_finish(recording, &result);

	if (err)
		return err;
	if (again) {
		err = st_totals_parse(result.snapshot, result.snapshot_size, &parsed);
	} else {
		err = st_totals_parse_and_free(recording->snapshot.items, result.snapshot_size, &parsed);
		recording->snapshot = (struct st_snapshot_bytes){};
	}
	if (err == -EBADMSG)
		err = st_totals_parse(NULL, 0, &parsed);
	if (err)
		return err;
	parsed->machine = info->machine;
	if (!parsed->end) {
		parsed->begin = info->begin;
		parsed->end = info->begin;
		parsed->begin_realtime = info->begin_realtime;
		parsed->scope = info->scope;
	}
	err = add_damage(parsed, &result);
	if (err)
		systrace_totals_free(parsed);
	else
		*totals = parsed;
	return err;
}

int systrace_totals_read(const char *path, struct systrace_timeline *timeline,
			 struct systrace_totals **totals)
{
	struct st_recording *recording;
	int result = st_recording_open(&recording, path);

	if (result)
		return result;
	if (timeline) {
		recording->owned = true;
		result = st_recording_attach(recording, timeline, SYSTRACE_PRIMARY) ?:
			 systrace_timeline_run(timeline, UINT64_MAX);
	}
	if (result >= 0)
		result = st_recording_totals(recording, false, totals);
	if (!timeline)
		st_recording_close(recording);
	return result;
}
