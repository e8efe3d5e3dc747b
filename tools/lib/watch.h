/* SPDX-License-Identifier: GPL-2.0 */
/* One watch on /dev/systrace. Failures are negative errnos. */
#ifndef ST_WATCH_H
#define ST_WATCH_H

#include <stddef.h>

#include "module.h"
#include "systrace.h"

struct st_watch {
	int fd;				/* to poll and to map */
	struct st_info info;
	struct st_config config;	/* as started; what it points to may be gone */
};

/* Loads the module if it is absent. @module, which may be NULL, explains a failure. */
int st_watch_open(struct st_watch *watch, struct st_module *module);
/* @config->size is filled in. */
int st_watch_start(struct st_watch *watch, const struct st_config *config);
int st_watch_stop(struct st_watch *watch);
/* @flags are enum st_sync_flags. */
int st_watch_sync(struct st_watch *watch, unsigned int flags, struct st_sync *sync);
/* All the records of one snapshot, which the caller frees. */
int st_watch_snapshot(struct st_watch *watch, enum st_snapshot_kind kind, void **bytes,
		      size_t *size);
/* Unmap the rings first, or the module stays loaded. Closing twice is harmless. */
void st_watch_close(struct st_watch *watch);
/* For a process with only this watch: closes it even if its rings are still mapped. */
void st_watch_abandon(struct st_watch *watch);

#endif /* ST_WATCH_H */
