// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "upt/file.h"

#define HEADER_SIZE (ST_UPT_MAGIC_SIZE + sizeof(uint32_t))
#define READ_SIZE (64U << 10)
/* The kernel allows an exec 6 MiB of strings: a longer event is a damaged length. */
#define EVENT_MAX (16U << 20)

static size_t available(const struct st_upt_reader *reader)
{
	return reader->end - reader->start;
}

static int make_room(struct st_upt_reader *reader)
{
	size_t kept = available(reader);

	if (reader->capacity < 2 * kept + READ_SIZE) {
		uint8_t *buffer = realloc(reader->buffer, 2 * kept + READ_SIZE);

		if (!buffer)
			return -ENOMEM;
		reader->buffer = buffer;
		reader->capacity = 2 * kept + READ_SIZE;
	}
	memmove(reader->buffer, reader->buffer + reader->start, kept);
	reader->start = 0;
	reader->end = kept;
	return 0;
}

/* Returns 1 once "size" bytes are buffered, and 0 if the file ends first. */
static int fill(struct st_upt_reader *reader, size_t size)
{
	while (available(reader) < size && !reader->at_eof) {
		ssize_t got;

		if (reader->end == reader->capacity && make_room(reader))
			return -ENOMEM;
		got = read(reader->fd, reader->buffer + reader->end,
			   reader->capacity - reader->end);
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return -errno;
		reader->end += got;
		reader->at_eof = !got;
	}
	return available(reader) >= size;
}

static void consume(struct st_upt_reader *reader, size_t size)
{
	reader->start += size;
	reader->offset += size;
}

static void skip_byte(struct st_upt_reader *reader)
{
	if (!reader->skipping && !reader->damage.places++)
		reader->damage.first_offset = reader->offset;
	reader->skipping = true;
	reader->damage.bytes++;
	consume(reader, 1);
}

/* Returns 0 if no whole record begins just here. */
static int take_record(struct st_upt_reader *reader, StUpt__Event **event)
{
	uint32_t size;
	int ret;

	ret = fill(reader, ST_UPT_MAGIC_SIZE);
	if (ret <= 0)
		return ret;
	if (memcmp(reader->buffer + reader->start, ST_UPT_MAGIC, ST_UPT_MAGIC_SIZE) != 0)
		return 0;
	reader->saw_magic = true;

	ret = fill(reader, HEADER_SIZE);
	if (ret <= 0)
		return ret;
	memcpy(&size, reader->buffer + reader->start + ST_UPT_MAGIC_SIZE, sizeof(size));
	size = be32toh(size);
	ret = size > EVENT_MAX ? 0 : fill(reader, HEADER_SIZE + size);
	if (ret <= 0)
		return ret;

	*event = st_upt__event__unpack(NULL, size, reader->buffer + reader->start + HEADER_SIZE);
	if (!*event)
		return 0;
	consume(reader, HEADER_SIZE + size);
	reader->skipping = false;
	return 1;
}

int st_upt_read(struct st_upt_reader *reader, StUpt__Event **event)
{
	while (reader->saw_magic || reader->offset < EVENT_MAX) {
		int ret = take_record(reader, event);

		if (ret)
			return ret;
		if (!available(reader))
			break;
		skip_byte(reader);
	}
	return reader->saw_magic || reader->offset < ST_UPT_MAGIC_SIZE ? 0 : -EMEDIUMTYPE;
}

void st_upt_reader_release(struct st_upt_reader *reader)
{
	free(reader->buffer);
	reader->buffer = NULL;
}

void st_upt_event_free(StUpt__Event *event)
{
	st_upt__event__free_unpacked(event, NULL);
}

int st_upt_write(int fd, const StUpt__Event *event)
{
	size_t size = st_upt__event__get_packed_size(event);
	uint32_t length = htobe32(size);
	uint8_t *record = malloc(HEADER_SIZE + size);
	int err = 0;

	if (!record)
		return -ENOMEM;
	memcpy(mempcpy(record, ST_UPT_MAGIC, ST_UPT_MAGIC_SIZE), &length, sizeof(length));
	size = HEADER_SIZE + st_upt__event__pack(event, record + HEADER_SIZE);
	for (size_t done = 0; done < size && !err;) {
		ssize_t wrote = write(fd, record + done, size - done);

		if (wrote >= 0)
			done += wrote;
		else if (errno != EINTR)
			err = -errno;
	}
	free(record);
	return err;
}
