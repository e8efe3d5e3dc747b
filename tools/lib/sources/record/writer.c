// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing is buffered: a chunk goes to the file straight from the caller's memory,
 * which for a recorder is the mapped ring. So a killed writer loses at most one chunk.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <zstd.h>

#include "sources/record/format.h"
#include "sources/record/writer.h"

#define PAYLOAD_MAX (ST_CHUNK_MAX - sizeof(struct st_chunk))
#define COMPRESSION_LEVEL 1
#define COMPRESS_FROM 128

struct st_file_writer {
	int fd;
	int error;
	const struct systrace_info *info;
	uint32_t sequence;
	uint64_t size;
	volatile __u64 *progress;
	size_t piece;		/* the most of a payload to write at once */
	ZSTD_CCtx *zstd;
	char packed[];
};

static int put(struct st_file_writer *writer, const void *head, size_t head_size, const void *body,
	       size_t body_size)
{
	struct iovec parts[] = { { (void *)head, head_size }, { (void *)body, body_size } };

	while (!writer->error && parts[0].iov_len + parts[1].iov_len) {
		struct iovec piece[] = {
			parts[0], { parts[1].iov_base, MIN(parts[1].iov_len, writer->piece) },
		};
		ssize_t written = writev(writer->fd, piece, 2);

		if (written < 0 && errno == EINTR)
			continue;
		if (written <= 0) {
			writer->error = written ? -errno : -ENOSPC;
			break;
		}
		writer->size += written;
		if (writer->progress)
			++*writer->progress;
		for (struct iovec *part = parts; part < parts + 2; part++) {
			size_t step = (size_t)written < part->iov_len ? (size_t)written : part->iov_len;

			part->iov_base = (char *)part->iov_base + step;
			part->iov_len -= step;
			written -= (ssize_t)step;
		}
	}
	return writer->error;
}

static int put_chunk(struct st_file_writer *writer, struct st_chunk chunk, const void *payload,
		     size_t size)
{
	if (writer->zstd && size >= COMPRESS_FROM) {
		size_t packed = ZSTD_compressCCtx(writer->zstd, writer->packed, size - 1, payload,
						  size, COMPRESSION_LEVEL);

		/* It fails if it would not be smaller. */
		if (!ZSTD_isError(packed)) {
			chunk.flags |= ST_CHUNK_ZSTD;
			payload = writer->packed;
			size = packed;
		}
	}
	chunk.magic = ST_CHUNK_MAGIC;
	chunk.size = size;
	chunk.checksum = st_checksum(payload, size);
	chunk.sequence = writer->sequence++;
	chunk.check = st_chunk_check(&chunk);
	return put(writer, &chunk, sizeof(chunk), payload, size);
}

static int put_info(struct st_file_writer *writer)
{
	const struct systrace_info *info = writer->info;
	struct st_chunk_info numbers = { .size = sizeof(numbers) };
	char *payload = NULL;
	size_t size = 0;
	FILE *text = open_memstream(&payload, &size);

	if (!text)
		return -ENOMEM;
#define PUT_NUMBER(name) numbers.name = info->name;
#define PUT_STRING(name) fprintf(text, #name "=%.255s%c", info->name ?: "", 0);
	ST_INFO_NUMBERS(PUT_NUMBER)
	fwrite(&numbers, sizeof(numbers), 1, text);
	ST_INFO_STRINGS(PUT_STRING)
	for (size_t at = 0; info->command && at < info->command_size;) {
		size_t length = strnlen(info->command + at, info->command_size - at);

		/* The events have the whole of a command that is too long for this. */
		if (ftell(text) + length + 32 > PAYLOAD_MAX) {
			fprintf(text, "arg=...%c", 0);
			break;
		}
		fprintf(text, "arg=%.*s%c", (int)length, info->command + at, 0);
		at += length + 1;
	}
	if (fclose(text))
		writer->error = -ENOMEM;
	else
		put_chunk(writer, (struct st_chunk){ .type = ST_CHUNK_INFO }, payload, size);
	free(payload);
	return writer->error;
}

void st_writer_abandon(struct st_file_writer *writer)
{
	ZSTD_freeCCtx(writer->zstd);
	free(writer);
}

int st_writer_open(struct st_file_writer **opened, int fd, const struct systrace_info *info,
		   bool compress)
{
	struct st_file_writer *writer = malloc(sizeof(*writer) + (compress ? ST_CHUNK_MAX : 0));
	struct st_file_header header = { .version = ST_FORMAT_VERSION };
	int err;

	if (!writer)
		return -ENOMEM;
	*writer = (struct st_file_writer){ .fd = fd, .info = info, .piece = SIZE_MAX };
	if (compress) {
		writer->zstd = ZSTD_createCCtx();
		writer->error = writer->zstd ? 0 : -ENOMEM;
	}
	memcpy(header.magic, ST_FORMAT_MAGIC, sizeof(header.magic));
	err = put(writer, &header, sizeof(header), "", 0) ?: put_info(writer);
	if (err) {
		st_writer_abandon(writer);
		return err;
	}
	*opened = writer;
	return 0;
}

void st_writer_show_progress(struct st_file_writer *writer, volatile __u64 *progress)
{
	struct stat status;

	writer->progress = progress;
	if (!fstat(writer->fd, &status) && !S_ISREG(status.st_mode))
		writer->piece = PIPE_BUF;
}

/* As many whole records as a chunk holds, and at least one; 0 if they are not records. */
static size_t fitting(const uint8_t *records, size_t size)
{
	const uint8_t *at = records, *limit = records + PAYLOAD_MAX;
	size_t step;

	if (size <= PAYLOAD_MAX)
		return size;
	/* This runs for every record, so a size of 0 is looked for only after every eighth. */
	do {
#pragma GCC unroll 8
		for (int i = 0; i < 8; i++) {
			step = ((const struct st_record *)at)->size;
			at += step;
			if (at > limit)
				break;
		}
	} while (step && at <= limit);
	if (!step || (size_t)(at - records) > size)
		return 0;
	return (size_t)(at - step - records) ?: step;
}

int st_writer_events(struct st_file_writer *writer, int cpu, const void *records, size_t size)
{
	struct st_chunk chunk = { .type = ST_CHUNK_EVENTS, .arg = cpu < 0 ? ST_CHUNK_NO_CPU : (uint32_t)cpu };
	const uint8_t *at = records;

	while (size && !writer->error) {
		size_t length = fitting(at, size);

		if (length)
			put_chunk(writer, chunk, at, length);
		else
			writer->error = -EBADMSG;
		at += length;
		size -= length;
	}
	return writer->error;
}

int st_writer_round(struct st_file_writer *writer, uint64_t until)
{
	struct st_chunk_round round = { until, writer->info->begin, writer->info->begin_realtime };

	return put_chunk(writer, (struct st_chunk){ .type = ST_CHUNK_ROUND }, &round, sizeof(round));
}

int st_writer_snapshot(struct st_file_writer *writer, const void *records, size_t size, bool last)
{
	struct st_chunk chunk = { .type = ST_CHUNK_SNAPSHOT };
	const uint8_t *at = records;

	for (; size > PAYLOAD_MAX; size -= PAYLOAD_MAX, at += PAYLOAD_MAX, chunk.arg++)
		put_chunk(writer, chunk, at, PAYLOAD_MAX);
	chunk.flags = ST_CHUNK_FINAL_PART | (last ? ST_CHUNK_WHOLE_RUN : 0);
	return put_chunk(writer, chunk, at, size);
}

uint64_t st_writer_size(const struct st_file_writer *writer)
{
	return writer->size;
}

int st_writer_close(struct st_file_writer *writer)
{
	int err = put_chunk(writer, (struct st_chunk){ .type = ST_CHUNK_END }, "", 0);

	st_writer_abandon(writer);
	return err;
}
