/* SPDX-License-Identifier: GPL-2.0 */
/* What reading a recording (recording.c) and playing it to a timeline (replay.c) share. */
#ifndef ST_RECORD_READER_H
#define ST_RECORD_READER_H

#include "sources/record/chunks.h"
#include "sources/record/merge.h"
#include "sources/record/recording.h"

struct st_snapshot_bytes {
	uint8_t *items;
	size_t count, room;
};

struct st_recording {
	char *path;
	struct st_chunks chunks;
	struct systrace_info info;
	char *info_text, *command;
	bool info_read;		/* until then losses are kept, in case events are wanted */
	int error;
	bool whole;		/* its END has been read */
	bool ended;		/* there is no more to read */

	bool decoding;		/* events are wanted */
	struct st_merge merge;
	uint64_t since, until;	/* the ends of the last two rounds */

	ST_ARRAY(struct systrace_lost) losses;	/* found in this round */
	size_t losses_told;
	const struct systrace_lost *loss;	/* the fetched record, if it is one of those */
	bool owned;		/* by the timeline */

	struct st_snapshot_bytes snapshot, partial;
	uint32_t next_part;
	struct st_recording_result result;

	/* The first chunk, if it was not the INFO that it should be. */
	struct st_found found;
	int found_result;
	bool found_waits;

	void (*progress)(uint64_t done, uint64_t total, void *data);
	void *progress_data;
};

/* Reads up to the end of the next round, or of the file. */
int st_recording_read_round(struct st_recording *recording);

#endif /* ST_RECORD_READER_H */
