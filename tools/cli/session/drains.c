// SPDX-License-Identifier: GPL-2.0
#include "drains.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/major.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/units.h"

#define PTMX_DEVICE	makedev(TTYAUX_MAJOR, 2)
#define SETTLE_TRIES	4
#define SETTLE_US	25000

static void add(struct drains *drains, int32_t pid)
{
	for (uint32_t i = 0; i < drains->count; i++)
		if (drains->pids[i] == pid)
			return;
	if (pid > 0 && drains->count < ST_MUTED_MAX)
		drains->pids[drains->count++] = pid;
}

static bool is_master_of(int pid, const char *fd, unsigned int index)
{
	char path[PATH_MAX], wanted[32], line[64];
	bool found = false;
	FILE *info;

	snprintf(path, sizeof(path), "/proc/%d/fdinfo/%s", pid, fd);
	snprintf(wanted, sizeof(wanted), "tty-index:\t%u\n", index);
	info = fopen(path, "re");
	if (!info)
		return false;
	while (!found && fgets(line, sizeof(line), info))
		found = !strcmp(line, wanted);
	fclose(info);
	return found;
}

/* Whether the descriptor @fd, in the folder @fds of @pid, is the far end of @sink. */
static bool is_far_end(int pid, int fds, const char *fd, const struct stat *sink)
{
	struct statx file;
	struct stat link;

	/* Without asking its file system, which may be hung. */
	if (statx(fds, fd, AT_STATX_DONT_SYNC, STATX_INO | STATX_TYPE, &file))
		return false;
	if (S_ISCHR(sink->st_mode))
		return S_ISCHR(file.stx_mode) &&
		       makedev(file.stx_rdev_major, file.stx_rdev_minor) == PTMX_DEVICE &&
		       is_master_of(pid, fd, minor(sink->st_rdev));
	return file.stx_ino == sink->st_ino &&
	       makedev(file.stx_dev_major, file.stx_dev_minor) == sink->st_dev &&
	       !fstatat(fds, fd, &link, AT_SYMLINK_NOFOLLOW) && (link.st_mode & 0400);
}

static bool reads(int pid, const struct stat *sink)
{
	const struct dirent *entry;
	bool found = false;
	char path[32];
	DIR *fds;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	fds = opendir(path);
	if (!fds)
		return false;
	while (!found && (entry = readdir(fds)))
		found = entry->d_name[0] != '.' && is_far_end(pid, dirfd(fds), entry->d_name, sink);
	closedir(fds);
	return found;
}

static void add_readers(struct drains *drains, const struct stat *sink)
{
	bool terminal = S_ISCHR(sink->st_mode) && major(sink->st_rdev) == UNIX98_PTY_SLAVE_MAJOR;
	const struct dirent *entry;
	DIR *processes;
	uint64_t pid;

	if (!terminal && !S_ISFIFO(sink->st_mode))
		return;
	/* A shell holds a pipe's far end until it has started the next command. */
	for (int i = 0; !terminal && i < SETTLE_TRIES && reads(getppid(), sink); i++)
		usleep(SETTLE_US);
	processes = opendir("/proc");
	if (!processes)
		return;
	while ((entry = readdir(processes)))
		if (parse_count(entry->d_name, &pid) && reads((int)pid, sink))
			add(drains, (int32_t)pid);
	closedir(processes);
}

void drains_find(struct drains *drains, int fd)
{
	socklen_t size = sizeof(struct ucred);
	struct ucred peer;
	struct stat sink;
	char path[32];

	*drains = (struct drains){ .pids = { getpid() }, .count = 1 };
	if (fstat(fd, &sink))
		return;
	if (S_ISSOCK(sink.st_mode) && !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		add(drains, peer.pid);
	add_readers(drains, &sink);
	for (uint32_t i = 1; i < drains->count; i++) {
		snprintf(path, sizeof(path), "/proc/%d/fd/1", drains->pids[i]);
		if (!stat(path, &sink))
			add_readers(drains, &sink);
	}
}
