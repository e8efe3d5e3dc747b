// SPDX-License-Identifier: GPL-2.0
#include "watch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

/* More than any record: each read has room for one. */
#define READ_SIZE (128U << 10)

static int control(const struct st_watch *watch, unsigned long request, unsigned long argument)
{
	while (ioctl(watch->fd, request, argument) < 0)
		if (errno != EINTR)
			return -errno;
	return 0;
}

int st_watch_open(struct st_watch *watch, struct st_module *module)
{
	struct st_module unwanted;
	int fd, err;

	module = module ?: &unwanted;
	*watch = (struct st_watch){ .fd = -1 };
	fd = st_module_open(module);
	if (fd < 0)
		return fd;
	watch->fd = fd;
	module->step = ST_MODULE_ABI;
	err = control(watch, ST_IOC_INFO, (unsigned long)&watch->info);
	watch->info.version[sizeof(watch->info.version) - 1] = '\0';
	snprintf(module->version, sizeof(module->version), "%s", watch->info.version);
	module->abi = watch->info.abi;
	if (err || watch->info.abi != ST_ABI_VERSION) {
		st_watch_close(watch);
		return -EPROTO;
	}
	return 0;
}

int st_watch_start(struct st_watch *watch, const struct st_config *config)
{
	watch->config = *config;
	watch->config.size = sizeof(*config);
	return control(watch, ST_IOC_START, (unsigned long)&watch->config);
}

int st_watch_stop(struct st_watch *watch)
{
	return control(watch, ST_IOC_STOP, 0);
}

int st_watch_sync(struct st_watch *watch, unsigned int flags, struct st_sync *sync)
{
	*sync = (struct st_sync){ .flags = flags };
	return control(watch, ST_IOC_SYNC, (unsigned long)sync);
}

int st_watch_snapshot(struct st_watch *watch, enum st_snapshot_kind kind, void **bytes,
		      size_t *size)
{
	int err = control(watch, ST_IOC_SNAPSHOT, kind);
	size_t used = 0, room = 0;
	char *buffer = NULL;

	while (!err) {
		ssize_t got;

		if (room - used < READ_SIZE) {
			char *larger = realloc(buffer, 2 * (room ?: READ_SIZE));

			if (!larger) {
				err = -ENOMEM;
				break;
			}
			buffer = larger;
			room = 2 * (room ?: READ_SIZE);
		}
		got = read(watch->fd, buffer + used, room - used);
		if (!got) {
			*bytes = buffer;
			*size = used;
			return 0;
		}
		if (got > 0)
			used += got;
		else if (errno != EINTR)
			err = -errno;
	}
	free(buffer);
	return err;
}

/* A mapped ring keeps the device open. Zeros take its place, for its owner to unmap later. */
static void release_rings(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[PATH_MAX + 128], *rest;

	while (maps && fgets(line, sizeof(line), maps)) {
		unsigned long start = strtoul(line, &rest, 16), end = strtoul(rest + 1, NULL, 16);

		if (strstr(line, " " ST_DEVICE_PATH "\n") &&
		    mmap((void *)start, end - start, PROT_READ | PROT_WRITE,
			 MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED)
			break;
	}
	if (maps)
		fclose(maps);
}

void st_watch_abandon(struct st_watch *watch)
{
	if (watch->fd >= 0 && watch->config.events)
		release_rings();
	st_watch_close(watch);
}

void st_watch_close(struct st_watch *watch)
{
	if (watch->fd >= 0)
		st_module_close(watch->fd);
	watch->fd = -1;
}
