/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The saves that are being written. Each has two processes: the composer has a copy of the window,
 * and sends a recording to the writer, which alone touches the folder. So a frozen file system
 * holds neither the recorder nor, for long, the window's memory.
 */
#ifndef CLI_RECORD_SAVES_H
#define CLI_RECORD_SAVES_H

#include "folder.h"

#define SAVES_AT_ONCE 4

struct save_child {
	pid_t pid;
	int status;		/* as wait() gives it */
	bool running;
};

/* Set the first four, and zero the rest. */
struct saves {
	struct st_flight *flight;
	struct folder folder;
	int device;		/* the watch's descriptor, or -1 */
	bool quiet;

	struct save {
		char *path;	/* NULL if the slot is free */
		char *cause;
		struct save_child composer, writer;
		uint64_t began;
		bool told_slow;
	} slots[SAVES_AT_ONCE];
};

/* There is one composer at a time. */
bool saves_busy(const struct saves *saves);
/* Each failure from here on is only a message. */
void saves_start(struct saves *saves, struct st_cut *cut);
void saves_reap(struct saves *saves);
/* Says what became of those that have been reaped, and forgets their pids. */
void saves_tell(struct saves *saves);
/* For st_flight_options. */
bool saves_own(uint32_t pid, void *saves);
/* For the end. Gives up on a folder that does not answer, whose save may still appear later. */
void saves_wait(struct saves *saves);

#endif /* CLI_RECORD_SAVES_H */
