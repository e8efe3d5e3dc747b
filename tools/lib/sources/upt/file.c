// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sources/upt/file.h"

#define HEADER_SIZE (ST_UPT_MAGIC_SIZE + sizeof(uint32_t))
/* The kernel allows an exec 6 MiB of strings: a longer event is a damaged length. */
#define EVENT_MAX (16U << 20)

static void skip_byte(struct st_upt_reader *reader)
{
	if (!reader->skipping && !reader->damage.places++)
		reader->damage.first_offset = reader->window.offset;
	reader->skipping = true;
	reader->damage.bytes++;
	st_window_skip(&reader->window, 1);
}

/* Returns 0 if no whole record begins just here. */
static int take_record(struct st_upt_reader *reader, StUpt__Event **event)
{
	struct st_window *window = &reader->window;
	uint32_t size;
	int ret;

	ret = st_window_fill(window, reader->fd, ST_UPT_MAGIC_SIZE);
	if (ret <= 0)
		return ret;
	if (memcmp(window->bytes, ST_UPT_MAGIC, ST_UPT_MAGIC_SIZE) != 0)
		return 0;
	reader->saw_magic = true;

	ret = st_window_fill(window, reader->fd, HEADER_SIZE);
	if (ret <= 0)
		return ret;
	memcpy(&size, window->bytes + ST_UPT_MAGIC_SIZE, sizeof(size));
	size = be32toh(size);
	ret = size > EVENT_MAX ? 0 : st_window_fill(window, reader->fd, HEADER_SIZE + size);
	if (ret <= 0)
		return ret;

	*event = st_upt__event__unpack(NULL, size, window->bytes + HEADER_SIZE);
	if (!*event)
		return 0;
	st_window_skip(window, HEADER_SIZE + size);
	reader->skipping = false;
	return 1;
}

int st_upt_read(struct st_upt_reader *reader, StUpt__Event **event)
{
	while (reader->saw_magic || reader->window.offset < EVENT_MAX) {
		int ret = take_record(reader, event);

		if (ret)
			return ret;
		if (!reader->window.size)
			break;
		skip_byte(reader);
	}
	return reader->saw_magic || reader->window.offset < ST_UPT_MAGIC_SIZE ? 0 : -EMEDIUMTYPE;
}

void st_upt_reader_release(struct st_upt_reader *reader)
{
	st_window_free(&reader->window);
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
