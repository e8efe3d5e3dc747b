/* SPDX-License-Identifier: GPL-2.0 */
/* Copies a live watch's rings and totals to a file, without decoding them. */
#ifndef ST_WATCH_RECORDER_H
#define ST_WATCH_RECORDER_H

#include <systrace/watch.h>

struct st_recorder;
struct st_rings;

struct st_recorder_options {
	int output;		/* a descriptor, which stays the caller's */
	bool compress;
	uint32_t max_stack;	/* these four go to the header: see struct systrace_info */
	uint32_t strings;
	const char *command;
	size_t command_size;
};

/* In place of systrace_watch_feed(). */
int st_recorder_open(struct st_recorder **opened, struct systrace_watch *watch,
		     const struct st_recorder_options *options);

/*
 * Call it when the watch is readable, and at least twice a second. If it fails, as on
 * a full disk, it has stopped the watch, so that no task is left waiting for a ring.
 */
int st_recorder_pump(struct st_recorder *recorder);

/* The last snapshot, as st_totals_parse_brief() gives it. NULL until that is written. */
struct systrace_totals *st_recorder_take_totals(struct st_recorder *recorder);

/* After the stop: writes the rest and frees the recorder. Returns the first failure. */
int st_recorder_close(struct st_recorder *recorder, uint64_t *bytes);

/* For other kinds of recorder: makes @rings the watch's reader. Their info points at the options' command. */
int st_watch_map_rings(struct systrace_watch *watch, struct st_rings *rings, const struct st_recorder_options *options);
/* A recording with stacks has all its symbols, and so those of its locks too. The bytes may move. */
int st_snapshot_add_symbols(void **bytes, size_t *size);

#endif /* ST_WATCH_RECORDER_H */
