// SPDX-License-Identifier: GPL-2.0
/* A chunk counts only if both its checksums hold. Otherwise the search goes on inside it. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sources/record/chunks.h"

static int have(struct st_chunks *chunks, size_t size)
{
	return st_window_fill(&chunks->window, chunks->fd, size);
}

static int read_header(struct st_chunks *chunks)
{
	struct st_window *window = &chunks->window;
	struct st_file_header header;
	int whole = have(chunks, sizeof(header));

	if (whole < 0)
		return whole;
	if (memcmp(window->bytes, ST_FORMAT_MAGIC, MIN(window->size, sizeof(header.magic))) != 0)
		return -EMEDIUMTYPE;
	if (!whole)
		return -ENODATA;
	memcpy(&header, window->bytes, sizeof(header));
	st_window_skip(window, sizeof(header));
	if (!header.version)
		return -EMEDIUMTYPE;
	return header.version > ST_FORMAT_VERSION ? -EPROTONOSUPPORT : 0;
}

int st_chunks_open(struct st_chunks *chunks, const char *path)
{
	struct stat status;
	int err;

	*chunks = (struct st_chunks){};
	chunks->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) :
					 fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
	if (chunks->fd < 0)
		return -errno;
	if (!fstat(chunks->fd, &status) && S_ISREG(status.st_mode))
		chunks->total = status.st_size;
	err = read_header(chunks);
	if (err)
		st_chunks_close(chunks);
	return err;
}

void st_chunks_close(struct st_chunks *chunks)
{
	ZSTD_freeDCtx(chunks->zstd);
	free(chunks->unpacked);
	st_window_free(&chunks->window);
	close(chunks->fd);
}

/* Whether a whole chunk begins here. One that has been seen before does not count. */
static int at_chunk(struct st_chunks *chunks, struct st_chunk *chunk)
{
	int whole;

	memcpy(chunk, chunks->window.bytes, sizeof(*chunk));
	if (chunk->magic != ST_CHUNK_MAGIC || chunk->size > ST_CHUNK_MAX ||
	    chunk->check != st_chunk_check(chunk) || (int32_t)(chunk->sequence - chunks->sequence) < 0)
		return 0;
	whole = have(chunks, sizeof(*chunk) + chunk->size);
	if (whole <= 0)
		return whole;
	return chunk->checksum == st_checksum(chunks->window.bytes + sizeof(*chunk), chunk->size);
}

static void skip_to_magic(struct st_window *window)
{
	const uint8_t *next = memchr(window->bytes + 1, ST_CHUNK_MAGIC & 0xff, window->size - 1);

	st_window_skip(window, next ? (size_t)(next - window->bytes) : window->size);
}

int st_chunks_next(struct st_chunks *chunks, struct st_found *found)
{
	struct st_window *window = &chunks->window;
	uint64_t from = window->offset;
	int result;

	while ((result = have(chunks, sizeof(found->chunk))) > 0) {
		result = at_chunk(chunks, &found->chunk);
		if (result)
			break;
		skip_to_magic(window);
	}
	if (!result)
		st_window_skip(window, window->size);
	found->offset = window->offset;
	found->skipped = window->offset - from;
	if (result <= 0)
		return result;

	found->payload = window->bytes + sizeof(found->chunk);
	found->missing = found->chunk.sequence != chunks->sequence;
	chunks->sequence = found->chunk.sequence + 1;
	st_window_skip(window, sizeof(found->chunk) + found->chunk.size);
	return 1;
}

int st_chunks_unpack(struct st_chunks *chunks, struct st_found *found, size_t *size)
{
	*size = found->chunk.size;
	if (!(found->chunk.flags & ST_CHUNK_ZSTD))
		return 0;
	chunks->zstd = chunks->zstd ?: ZSTD_createDCtx();
	chunks->unpacked = chunks->unpacked ?: malloc(ST_CHUNK_MAX);
	if (!chunks->zstd || !chunks->unpacked)
		return -ENOMEM;
	*size = ZSTD_decompressDCtx(chunks->zstd, chunks->unpacked, ST_CHUNK_MAX, found->payload,
				    *size);
	found->payload = chunks->unpacked;
	return ZSTD_isError(*size) ? -EBADMSG : 0;
}
