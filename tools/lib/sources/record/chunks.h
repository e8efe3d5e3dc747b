/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the whole chunks of a recording, whatever lies between them. */
#ifndef ST_RECORD_CHUNKS_H
#define ST_RECORD_CHUNKS_H

#include <stdbool.h>
#include <zstd.h>

#include "sources/record/format.h"
#include "util/window.h"

struct st_chunks {
	int fd;
	struct st_window window;
	uint64_t total;		/* 0 for a pipe */
	uint32_t sequence;	/* the next one expected */
	uint8_t *unpacked;
	ZSTD_DCtx *zstd;
};

struct st_found {
	struct st_chunk chunk;
	const void *payload;	/* not aligned; valid until the next call */
	uint64_t offset;	/* of the chunk, or of the file's end */
	uint64_t skipped;	/* unreadable bytes just before that */
	bool missing;		/* chunks are missing before this one, even if no bytes were skipped */
};

/* Checks the file's header. After a failure there is nothing to close. */
int st_chunks_open(struct st_chunks *chunks, const char *path);
/* 1, or 0 at the end of the file, or a negative errno. */
int st_chunks_next(struct st_chunks *chunks, struct st_found *found);
/* Decompresses the payload if need be. -EBADMSG if it is not valid. */
int st_chunks_unpack(struct st_chunks *chunks, struct st_found *found, size_t *size);
void st_chunks_close(struct st_chunks *chunks);

#endif /* ST_RECORD_CHUNKS_H */
