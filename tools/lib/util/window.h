/* SPDX-License-Identifier: GPL-2.0 */
/* The next bytes of a file that is read once from start to end, so a pipe will do. */
#ifndef ST_WINDOW_H
#define ST_WINDOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start from zero. */
struct st_window {
	const uint8_t *bytes;	/* not aligned; they stay in place until the next fill */
	size_t size;
	uint64_t offset;	/* of "bytes" in the file */

	/* Private. */
	uint8_t *buffer;
	size_t room;
	bool drained;
};

/* Returns 1 once there are @size bytes, 0 if the file ends first, or a negative errno. */
int st_window_fill(struct st_window *window, int fd, size_t size);
void st_window_free(struct st_window *window);

/* @size is at most the window's. */
static inline void st_window_skip(struct st_window *window, size_t size)
{
	window->bytes += size;
	window->size -= size;
	window->offset += size;
}

#endif /* ST_WINDOW_H */
