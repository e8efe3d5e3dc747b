// SPDX-License-Identifier: GPL-2.0
#include "device/device.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device/annotate.h"

/* More than any record: each read has room for one. */
#define READ_SIZE (128U << 10)

static int control(const struct st_device *device, unsigned long request, unsigned long argument)
{
	while (ioctl(device->fd, request, argument) < 0)
		if (errno != EINTR)
			return -errno;
	return 0;
}

int st_device_open(struct st_device *device, struct st_module *module)
{
	struct st_module unwanted;
	int fd, err;

	module = module ?: &unwanted;
	*device = (struct st_device){ .fd = -1 };
	fd = st_module_open(module);
	if (fd < 0)
		return fd;
	device->fd = fd;
	module->step = ST_MODULE_ABI;
	err = control(device, ST_IOC_INFO, (unsigned long)&device->info);
	device->info.version[sizeof(device->info.version) - 1] = '\0';
	snprintf(module->version, sizeof(module->version), "%s", device->info.version);
	module->abi = device->info.abi;
	if (err || device->info.abi != ST_ABI_VERSION) {
		st_device_close(device);
		return -EPROTO;
	}
	return 0;
}

int st_device_start(struct st_device *device, const struct st_config *config)
{
	device->config = *config;
	device->config.size = sizeof(*config);
	/* An older module would refuse it. */
	if (!(device->info.features & ST_FEATURE_SERVICES))
		device->config.collect &= ~ST_COLLECT_NEIGHBOURS;
	return control(device, ST_IOC_START, (unsigned long)&device->config);
}

int st_device_stop(struct st_device *device)
{
	return control(device, ST_IOC_STOP, 0);
}

int st_device_sync(struct st_device *device, unsigned int flags, struct st_sync *sync)
{
	*sync = (struct st_sync){ .flags = flags };
	return control(device, ST_IOC_SYNC, (unsigned long)sync);
}

int st_device_forget(struct st_device *device, uint64_t before)
{
	return control(device, ST_IOC_FORGET, (unsigned long)&before);
}

int st_device_read_rows(struct st_device *device, enum st_snapshot_kind kind, struct st_mount_records *rows)
{
	int err = control(device, ST_IOC_SNAPSHOT, kind);
	struct st_mount_records all = {};
	ssize_t got = 1;

	while (!err && got) {
		if (all.room - all.count < READ_SIZE) {
			size_t room = 2 * (all.room ?: READ_SIZE);
			char *larger = realloc(all.items, room);

			if (!larger) {
				err = -ENOMEM;
				break;
			}
			all.items = larger;
			all.room = room;
		}
		got = read(device->fd, all.items + all.count, all.room - all.count);
		if (got >= 0)
			all.count += got;
		else if (errno != EINTR)
			err = -errno;
	}
	if (!err && kind == ST_SNAPSHOT_WATCH)
		st_snapshot_lose_details(&all, device->unread);
	*rows = all;
	return err;
}

int st_device_snapshot(struct st_device *device, enum st_snapshot_kind kind, void **bytes,
		       size_t *size)
{
	struct st_mount_records all;
	int err = st_device_read_rows(device, kind, &all);

	if (!err && kind == ST_SNAPSHOT_WATCH)
		err = st_snapshot_annotate(&all) ?: st_mounts_describe(&all, 0);
	if (err) {
		free(all.items);
		return err;
	}
	*bytes = all.items;
	*size = all.count;
	return 0;
}

int st_device_summary(struct st_device *device, struct st_rec_summary *summary)
{
	int err = control(device, ST_IOC_SNAPSHOT, ST_SNAPSHOT_WATCH);
	ssize_t got;

	if (err)
		return err;
	got = TEMP_FAILURE_RETRY(read(device->fd, summary, sizeof(*summary)));
	if (got != sizeof(*summary) || summary->h.type != ST_REC_SUMMARY)
		return got < 0 ? -errno : -EPROTO;
	/* Another module's may be longer, or shorter. */
	if (summary->h.size < sizeof(*summary))
		memset((char *)summary + summary->h.size, 0, sizeof(*summary) - summary->h.size);
	summary->h.size = sizeof(*summary);
	summary->lost[ST_LOSS_PROCESS_DETAILS] += device->unread;
	return 0;
}

void st_device_close(struct st_device *device)
{
	if (device->fd >= 0)
		st_module_close(device->fd);
	device->fd = -1;
}
