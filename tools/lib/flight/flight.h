/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A flight recorder: keeps the last stretch of a watch with ST_WATCH_AGES in memory.
 *
 * Call st_flight_pump() whenever the watch wants its reader, and once after it has stopped. To save, take
 * st_flight_cut(), and before the next pump fork a process for st_flight_write(). Failures are negative errnos.
 */
#ifndef ST_FLIGHT_H
#define ST_FLIGHT_H

#include "totals/saved.h"
#include "util/mounts.h"
#include "watch/recorder.h"

struct st_flight;

struct st_flight_options {
	uint64_t keep_ns;
	size_t max_bytes;
	struct st_recorder_options file;	/* but for "output". Its command must outlast the recorder */
	/* Whether a process is writing a save, so that its stalls call for no other. */
	bool (*is_own)(uint32_t pid, void *data);
	void *data;
};

/* The end of a save. */
struct st_cut {
	struct st_rec_saved saved;	/* the caller may set "status" */
	struct st_stalls stalls;
	uint64_t begin, end;
	uint64_t end_realtime;		/* by the system's clock as it is now, which may have been set meanwhile */
	struct st_mount_records rows;	/* the module's, from just after the end */
};

int st_flight_open(struct st_flight **opened, struct systrace_watch *watch, const struct st_flight_options *options);
int st_flight_pump(struct st_flight *flight);
/* Whether a stall calls for a save now. */
bool st_flight_stalled(const struct st_flight *flight);
/* Only while the watch is open. Free the cut after a failure too. */
int st_flight_cut(struct st_flight *flight, enum st_trigger trigger, struct st_cut *cut);
void st_cut_free(struct st_cut *cut);
/* Writes a whole recording. It spoils the recorder, and may leave a thread blocked: the process is to exit then. */
int st_flight_write(struct st_flight *flight, struct st_cut *cut, int fd);
/* For a fork that has no use for the window: gives its memory back. */
void st_flight_shed(struct st_flight *flight);
/* Before or after the watch's own close. Takes NULL. */
void st_flight_close(struct st_flight *flight);

#endif /* ST_FLIGHT_H */
