// SPDX-License-Identifier: GPL-2.0
/* A recording as a source. Damage is reported at the end of the round in which it was found. */
#include <errno.h>
#include <inttypes.h>

#include "sources/record/reader.h"

static int next_round(struct st_recording *recording)
{
	struct st_merge *merge = &recording->merge;
	int err;

	recording->losses.count -= recording->losses_told;
	recording->losses_told = 0;
	recording->since = merge->time;
	err = st_recording_read_round(recording) ?:
	      st_merge_round(merge, recording->until, recording->ended);
	/* If the ROUND chunks with the run's beginning are lost, its first record's time is used. */
	if (!err && recording->result.losses && !recording->info.begin && merge->heap.count)
		recording->info.begin = merge->heap.items[0].time;
	return err;
}

static int fetch(void *data, uint64_t *time)
{
	struct st_recording *recording = data;
	struct st_merge *merge = &recording->merge;

	recording->loss = NULL;
	while (recording->decoding) {
		if (st_merge_next(merge)) {
			*time = merge->time;
			return SYSTRACE_READY;
		}
		if (recording->losses_told < recording->losses.count) {
			recording->loss = &recording->losses.items[recording->losses_told++];
			if (merge->time < recording->info.begin)
				merge->time = recording->info.begin;
			*time = merge->time;
			return SYSTRACE_READY;
		}
		if (recording->ended)
			break;
		recording->error = next_round(recording);
		if (recording->error)
			return recording->error;
	}
	return SYSTRACE_END;
}

static int emit_loss(struct st_recording *recording, struct systrace_timeline *timeline)
{
	uint64_t time = recording->merge.time, begin = recording->info.begin;
	struct systrace_event event;

	st_event_start(&event, SYSTRACE_EVENT_LOST, 0, -1, time);
	event.lost = *recording->loss;
	event.lost.since = recording->since > begin ? recording->since : begin;
	return systrace_timeline_emit(timeline, &event);
}

static int apply(void *data, struct systrace_timeline *timeline, const struct systrace_mark *mark)
{
	struct st_recording *recording = data;

	if (mark || !recording->decoding)
		return 0;
	recording->error = recording->loss ? emit_loss(recording, timeline) :
					     st_merge_apply(&recording->merge, timeline, NULL);
	return recording->error;
}

static int print(void *data, FILE *file)
{
	const struct st_recording *recording = data;

	if (!recording->loss)
		return st_merge_print(&recording->merge, file);
	fprintf(file, "%" PRIu64 " UNREADABLE offset=%" PRIu64 " size=%" PRIu64 "\n",
		recording->merge.time, recording->loss->offset, recording->loss->count);
	return ferror(file) ? -EIO : 0;
}

static void destroy(void *data)
{
	struct st_recording *recording = data;

	if (recording->owned)
		st_recording_close(recording);
}

static uint64_t offset(void *data)
{
	return ((const struct st_recording *)data)->found.offset;
}

int st_recording_attach(struct st_recording *recording, struct systrace_timeline *timeline,
			enum systrace_role role)
{
	const struct systrace_source source = {
		.size = sizeof(source),
		.role = role,
		.name = recording->path,
		.info = &recording->info,
		.data = recording,
		.fetch = fetch,
		.apply = apply,
		.print = print,
		.destroy = destroy,
		.offset = offset,
	};

	recording->decoding = true;
	return systrace_timeline_add_source(timeline, &source);
}

int systrace_timeline_add_recording(struct systrace_timeline *timeline, const char *path,
				    enum systrace_role role)
{
	struct st_recording *recording;
	int err = st_recording_open(&recording, path);

	if (err)
		return err;
	recording->owned = true;
	return st_recording_attach(recording, timeline, role);
}
