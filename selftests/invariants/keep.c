// SPDX-License-Identifier: GPL-2.0
/*
 * Linked into the systrace that tests run in a guest, around four of its functions, so that
 * vm/run-tests gets every recording: also one that goes to a pipe, is replaced or is removed.
 *
 * Each byte that reaches a recording is written to a copy in memory too. If the recording is
 * finished, the last totals that the module gave are kept beside the copy.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "device/device.h"
#include "sources/record/writer.h"

/* Not from the environment, which a test may clear. vm/run-tests makes it. */
#define FOLDER "/run/recordings"
#define COPY_MAX (8 << 20)

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are those of ld's --wrap */
typeof(st_writer_open) __real_st_writer_open, __wrap_st_writer_open;
typeof(st_writer_close) __real_st_writer_close, __wrap_st_writer_close;
typeof(st_device_snapshot) __real_st_device_snapshot, __wrap_st_device_snapshot;
typeof(writev) __real_writev, __wrap_writev;

static char name[64], latest[80];
static int original = -1, copy = -1;
static ssize_t room;

/* A copy that is too long, or has no room to grow, is checked as far as it goes. */
static void stop_copying(void)
{
	if (copy >= 0)
		close(copy);
	copy = -1;
}

int __wrap_st_writer_open(struct st_file_writer **opened, int fd, const struct systrace_info *info, bool compress)
{
	stop_copying();
	snprintf(name, sizeof(name), FOLDER "/%d-XXXXXX.st", getpid());
	copy = mkostemps(name, strlen(".st"), O_CLOEXEC);
	snprintf(latest, sizeof(latest), "%s.latest", name);
	original = fd;
	room = COPY_MAX;
	return __real_st_writer_open(opened, fd, info, compress);
}

ssize_t __wrap_writev(int fd, const struct iovec *parts, int count)
{
	ssize_t written = __real_writev(fd, parts, count), left = fd == original ? written : 0;

	for (; copy >= 0 && left > 0; parts++) {
		ssize_t size = MIN((ssize_t)parts->iov_len, left);

		room -= size;
		if (room < 0 || write(copy, parts->iov_base, size) != size)
			stop_copying();
		left -= size;
	}
	return written;
}

int __wrap_st_writer_close(struct st_file_writer *writer)
{
	int err = __real_st_writer_close(writer);
	char live[sizeof(latest)];

	snprintf(live, sizeof(live), "%s.live", name);
	if (!err && copy >= 0)
		rename(latest, live);
	stop_copying();
	return err;
}

int __wrap_st_device_snapshot(struct st_device *device, enum st_snapshot_kind kind, void **bytes, size_t *size)
{
	int err = __real_st_device_snapshot(device, kind, bytes, size);
	int fd = err || copy < 0 ? -1 : open(latest, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0)
		return err;
	if (write(fd, *bytes, *size) != (ssize_t)*size)
		unlink(latest);
	close(fd);
	return 0;
}

/* NOLINTEND(bugprone-reserved-identifier) */
