/* SPDX-License-Identifier: GPL-2.0 */
/* One open /dev/systrace, and its ioctls. Failures are negative errnos. */
#ifndef ST_DEVICE_H
#define ST_DEVICE_H

#include <stddef.h>

#include "device/module.h"
#include "systrace.h"
#include "util/mounts.h"

struct st_device {
	int fd;				/* to poll and to map */
	struct st_info info;
	struct st_config config;	/* as started; what it points to may be gone */
	uint64_t unread;		/* details that /proc did not give: they count in the watch's summary */
};

/* Loads the module if it is absent. @module, which may be NULL, explains a failure. */
int st_device_open(struct st_device *device, struct st_module *module);
/* @config->size is filled in. */
int st_device_start(struct st_device *device, const struct st_config *config);
int st_device_stop(struct st_device *device);
/* @flags are enum st_sync_flags. */
int st_device_sync(struct st_device *device, unsigned int flags, struct st_sync *sync);
int st_device_forget(struct st_device *device, uint64_t before);
/* The module's own records of one snapshot. The caller frees them, also after a failure. */
int st_device_read_rows(struct st_device *device, enum st_snapshot_kind kind, struct st_mount_records *rows);
/* All the records of one snapshot, and after a watch's the tool's own. The caller frees them. */
int st_device_snapshot(struct st_device *device, enum st_snapshot_kind kind, void **bytes,
		       size_t *size);
/* Only the head of the watch's snapshot. The module drops the rest when the next one begins. */
int st_device_summary(struct st_device *device, struct st_rec_summary *summary);
/* Unmap the rings first, or the module stays loaded. Closing twice is harmless. */
void st_device_close(struct st_device *device);

#endif /* ST_DEVICE_H */
