/* SPDX-License-Identifier: GPL-2.0 */
/*
 * uproctrace files. There is no header: each record is the magic, a big-endian
 * 32-bit length and one event.
 */
#ifndef ST_UPT_FILE_H
#define ST_UPT_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <upt.pb-c.h>

#include "util/window.h"

#define ST_UPT_MAGIC "upt0"
#define ST_UPT_MAGIC_SIZE 4
#define ST_UPT_SECOND UINT64_C(1000000000)

/* What lay between the whole records. */
struct st_upt_damage {
	uint64_t places;
	uint64_t bytes;
	uint64_t first_offset;
};

/* Set "fd" and zero the rest. The descriptor stays the caller's, and may be a pipe. */
struct st_upt_reader {
	int fd;
	struct st_upt_damage damage;

	/* Private. */
	struct st_window window;
	bool skipping, saw_magic;
};

/*
 * Returns 1 and the next whole event, which st_upt_event_free() frees, or 0 at
 * the end. -EMEDIUMTYPE means that the file is of another kind.
 */
int st_upt_read(struct st_upt_reader *reader, StUpt__Event **event);
void st_upt_reader_release(struct st_upt_reader *reader);
void st_upt_event_free(StUpt__Event *event);

/* Writes a record with one write(), so that appenders can share a file. */
int st_upt_write(int fd, const StUpt__Event *event);

#endif /* ST_UPT_FILE_H */
