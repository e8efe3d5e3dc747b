// SPDX-License-Identifier: GPL-2.0
/* The size wanted may come from a damaged file, so the buffer grows only with what is read. */
#include "util/window.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define READ_SIZE (256U << 10)

/* Moves the bytes to the front. At least as many again then fit behind them. */
static int make_room(struct st_window *window)
{
	if (window->size)
		memmove(window->buffer, window->bytes, window->size);
	window->bytes = window->buffer;
	if (window->room <= 2 * window->size) {
		size_t room = 2 * window->size + READ_SIZE;
		uint8_t *larger = realloc(window->buffer, room);

		if (!larger)
			return -ENOMEM;
		window->buffer = larger;
		window->bytes = larger;
		window->room = room;
	}
	return 0;
}

static size_t used(const struct st_window *window)
{
	return window->bytes - window->buffer + window->size;
}

int st_window_fill(struct st_window *window, int fd, size_t size)
{
	while (window->size < size && !window->drained) {
		ssize_t got;

		if (used(window) == window->room && make_room(window))
			return -ENOMEM;
		got = TEMP_FAILURE_RETRY(read(fd, window->buffer + used(window),
					      window->room - used(window)));
		if (got < 0)
			return -errno;
		window->size += got;
		window->drained = !got;
	}
	return window->size >= size;
}

void st_window_free(struct st_window *window)
{
	free(window->buffer);
	*window = (struct st_window){};
}
