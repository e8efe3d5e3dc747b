// SPDX-License-Identifier: GPL-2.0
/* Takes in a recording's chunks, and keeps account of what cannot be read. */
#include <errno.h>
#include <string.h>

#include "sources/record/reader.h"

/* If a round is this much larger than the rings, its ROUND chunk is lost: it ends here. */
#define ROUND_SLACK (256ULL << 20)
#define ROUND_LOSSES_MAX 1024

static int note_loss(struct st_recording *recording, enum systrace_lost_kind kind, uint64_t offset,
		     uint64_t bytes)
{
	struct st_recording_result *result = &recording->result;

	if (!result->losses++)
		result->first_loss_offset = offset;
	result->lost_bytes += bytes;
	result->cut |= kind == SYSTRACE_LOST_CUT;
	recording->next_part = 0;
	if (!recording->decoding && recording->info_read)
		return 0;
	return st_array_append(&recording->losses, {
		.kind = kind,
		.cause = ST_LOSS_PROCESS_EVENTS,
		.count = bytes,
		.file = recording->path,
		.offset = offset,
	});
}

static void take_info_string(struct st_recording *recording, const char *text)
{
	struct systrace_info *info = &recording->info;

#define TAKE_STRING(name)					\
	if (!strncmp(text, #name "=", sizeof(#name)))		\
		info->name = text + sizeof(#name);
	ST_INFO_STRINGS(TAKE_STRING)
	if (!strncmp(text, "arg=", 4)) {
		size_t size = strlen(text + 4) + 1;

		memcpy(recording->command + info->command_size, text + 4, size);
		info->command_size += size;
		info->command = recording->command;
	}
}

static int take_info(struct st_recording *recording, const void *payload, size_t size)
{
	struct st_chunk_info numbers;

	if (size < sizeof(numbers) || recording->info_text)
		return -EBADMSG;
	memcpy(&numbers, payload, sizeof(numbers));
	if (numbers.size < sizeof(numbers) || numbers.size > size)
		return -EBADMSG;
#define TAKE_NUMBER(name) recording->info.name = numbers.name;
	ST_INFO_NUMBERS(TAKE_NUMBER)

	recording->info_text = calloc(1, size + 1);
	recording->command = calloc(1, size + 1);
	if (!recording->info_text || !recording->command)
		return -ENOMEM;
	memcpy(recording->info_text, payload, size);
	for (size_t at = numbers.size; at < size; at += strlen(recording->info_text + at) + 1)
		take_info_string(recording, recording->info_text + at);
	return 0;
}

static int take_events(struct st_recording *recording, const struct st_found *found, size_t size)
{
	uint32_t cpu = found->chunk.arg;
	size_t valid;
	int err;

	if (cpu >= ST_CPUS_MAX && cpu != ST_CHUNK_NO_CPU)
		return -EBADMSG;
	err = st_merge_add(&recording->merge, (int)cpu, found->payload, size, &valid);
	if (err || valid == size)
		return err;
	if (found->chunk.flags & ST_CHUNK_ZSTD)
		return -EBADMSG;
	return note_loss(recording, SYSTRACE_LOST_DAMAGE,
			 found->offset + sizeof(found->chunk) + valid, size - valid);
}

/* Returns 1: the round is over. */
static int take_round(struct st_recording *recording, const void *payload, size_t size)
{
	struct st_chunk_round round;

	if (size < sizeof(round))
		return -EBADMSG;
	memcpy(&round, payload, sizeof(round));
	recording->until = round.until;
	if (round.begin || round.begin_realtime) {
		recording->info.begin = round.begin;
		recording->info.begin_realtime = round.begin_realtime;
	}
	return 1;
}

static int take_snapshot(struct st_recording *recording, const struct st_found *found, size_t size)
{
	struct st_snapshot_bytes *partial = &recording->partial, older = recording->snapshot;
	uint8_t *room;

	/* Its first parts are missing, which has been counted as a loss already. */
	if (found->chunk.arg && found->chunk.arg != recording->next_part)
		return 0;
	if (!size)
		return -EBADMSG;
	if (!found->chunk.arg)
		partial->count = 0;
	room = st_array_extend(partial, size);
	if (!room)
		return -ENOMEM;
	memcpy(room, found->payload, size);
	recording->next_part = found->chunk.arg + 1;
	if (found->chunk.flags & ST_CHUNK_FINAL_PART) {
		recording->snapshot = *partial;
		recording->result.snapshot_last = found->chunk.flags & ST_CHUNK_WHOLE_RUN;
		*partial = older;
		recording->next_part = 0;
	}
	return 0;
}

static int take_payload(struct st_recording *recording, struct st_found *found)
{
	size_t size;
	int err;

	if (found->chunk.type == ST_CHUNK_EVENTS && !recording->decoding)
		return 0;
	err = st_chunks_unpack(&recording->chunks, found, &size);
	if (err)
		return err;
	switch (found->chunk.type) {
	case ST_CHUNK_INFO:
		return take_info(recording, found->payload, size);
	case ST_CHUNK_EVENTS:
		return take_events(recording, found, size);
	case ST_CHUNK_ROUND:
		return take_round(recording, found->payload, size);
	case ST_CHUNK_SNAPSHOT:
		return take_snapshot(recording, found, size);
	case ST_CHUNK_END:
		recording->whole = true;
		return 0;
	default:
		return 0;
	}
}

/* Returns 1 at the end of a round or of the file. */
static int take_chunk(struct st_recording *recording)
{
	struct st_found *found = &recording->found;
	int result = recording->found_result;

	if (!recording->found_waits)
		result = st_chunks_next(&recording->chunks, found);
	recording->found_waits = false;
	if (result < 0)
		return result;
	if (!result) {
		recording->ended = true;
		if (recording->whole && !found->skipped)
			return 1;
		return note_loss(recording, recording->whole ? SYSTRACE_LOST_DAMAGE : SYSTRACE_LOST_CUT,
				 found->offset - found->skipped, found->skipped) ?: 1;
	}
	if ((found->skipped || found->missing) &&
	    note_loss(recording, SYSTRACE_LOST_DAMAGE, found->offset - found->skipped, found->skipped))
		return -ENOMEM;
	result = take_payload(recording, found);
	if (result != -EBADMSG)
		return result;
	return note_loss(recording, SYSTRACE_LOST_DAMAGE, found->offset,
			 sizeof(found->chunk) + found->chunk.size);
}

static bool round_overflows(struct st_recording *recording)
{
	uint64_t rings = (uint64_t)recording->info.cpus * recording->info.ring_size;

	if (recording->merge.held > ROUND_SLACK && recording->merge.held - ROUND_SLACK > rings) {
		recording->until = UINT64_MAX;
		return true;
	}
	return recording->losses.count >= ROUND_LOSSES_MAX;
}

int st_recording_read_round(struct st_recording *recording)
{
	const struct st_chunks *chunks = &recording->chunks;
	const struct st_window *window = &chunks->window;
	int result = 0;

	while (!result && !round_overflows(recording)) {
		result = take_chunk(recording);
		if (recording->progress)
			recording->progress(window->offset, chunks->total, recording->progress_data);
	}
	if (result < 0)
		recording->error = result;
	return recording->error;
}

int st_recording_open(struct st_recording **opened, const char *path)
{
	struct st_recording *recording = calloc(1, sizeof(*recording));
	const struct st_found *found;
	int err;

	if (!recording)
		return -ENOMEM;
	err = st_chunks_open(&recording->chunks, path);
	if (err) {
		free(recording);
		return err;
	}
	recording->path = strdup(path);
	recording->info = (struct systrace_info){
		.size = sizeof(recording->info),
		/* Should the INFO chunk be damaged, no report is turned away. */
		.collect = ST_COLLECT_TIME | ST_COLLECT_CALLS | ST_COLLECT_DETAIL | ST_COLLECT_PAGES |
			   ST_COLLECT_STACKS,
		.events = ST_EVENTS_PROCESS | ST_EVENTS_STATE | ST_EVENTS_CALLS | ST_EVENTS_SIGNALS |
			  ST_EVENTS_MAPS,
		.version = "", .kernel = "", .kernel_build = "", .host = "", .command = "",
	};
	recording->merge.decoder.info = &recording->info;

	found = &recording->found;
	recording->found_result = st_chunks_next(&recording->chunks, &recording->found);
	recording->found_waits = true;
	err = recording->path ? recording->found_result : -ENOMEM;
	if (err > 0 && found->chunk.type == ST_CHUNK_INFO)
		err = take_chunk(recording);
	if (err < 0) {
		st_recording_close(recording);
		return err;
	}
	recording->info_read = true;
	*opened = recording;
	return 0;
}

void st_recording_close(struct st_recording *recording)
{
	if (!recording)
		return;
	st_chunks_close(&recording->chunks);
	st_merge_free(&recording->merge);
	st_array_free(&recording->losses);
	st_array_free(&recording->snapshot);
	st_array_free(&recording->partial);
	free(recording->info_text);
	free(recording->command);
	free(recording->path);
	free(recording);
}

const struct systrace_info *st_recording_info(const struct st_recording *recording)
{
	return &recording->info;
}

void st_recording_on_progress(struct st_recording *recording,
			      void (*notify)(uint64_t done, uint64_t total, void *data), void *data)
{
	recording->progress = notify;
	recording->progress_data = data;
}

int st_recording_finish(struct st_recording *recording, struct st_recording_result *result)
{
	recording->decoding = false;
	recording->losses.count = 0;
	recording->merge.held = 0;
	while (!recording->ended && !recording->error)
		st_recording_read_round(recording);
	st_array_free(&recording->partial);
	*result = recording->result;
	result->snapshot = recording->snapshot.count ? recording->snapshot.items : NULL;
	result->snapshot_size = recording->snapshot.count;
	return recording->error;
}
