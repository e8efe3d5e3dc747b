// SPDX-License-Identifier: GPL-2.0
/* File locks as /proc shows them. A descriptor's fdinfo lists its locks, in every process that shares it. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "device/owners.h"
#include "util/procfs.h"

/* A process with more descriptors than this is searched only so far. */
#define DESCRIPTORS_MAX 4096

enum { FIELD_FAMILY = 1, FIELD_ACCESS = 3, FIELD_PID, FIELD_FILE, FIELD_FIRST, FIELD_LAST, FIELDS };

static bool stat_fd(uint32_t tid, int fd, struct statx *status)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/%u/fd/%d", tid, fd);
	/* The file system may be what is stuck. */
	return !statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_INO, status);
}

static bool read_range(uint32_t tid, unsigned long address, struct st_file_lock *lock)
{
	struct flock range;

	if (!st_proc_peek(tid, address, &range, sizeof(range)) || range.l_whence != SEEK_SET || range.l_len < 0)
		return false;
	lock->writes = range.l_type == F_WRLCK;
	lock->first = range.l_start;
	lock->last = range.l_len ? lock->first + range.l_len - 1 : UINT64_MAX;
	return true;
}

bool st_file_lock_wanted(uint32_t tid, const struct st_blocked_call *call, struct st_file_lock *lock)
{
	const int command = (int)call->args[1];
	struct statx status;

	*lock = (struct st_file_lock){ .fd = (int)call->args[0], .writes = command & LOCK_EX, .last = UINT64_MAX };
	if (call->nr == SYS_fcntl && (command == F_SETLKW || command == F_OFD_SETLKW)) {
		lock->family = command == F_SETLKW ? ST_LOCK_POSIX : ST_LOCK_OFD;
		if (!read_range(tid, call->args[2], lock))
			return false;
	} else if (call->nr != SYS_flock) {
		return false;
	}
	if (!stat_fd(tid, lock->fd, &status))
		return false;
	lock->device = makedev(status.stx_dev_major, status.stx_dev_minor);
	lock->inode = status.stx_ino;
	return true;
}

/* "1: POSIX ADVISORY WRITE 812 08:01:1234 0 EOF". A waiter's line has "->" after its number, and fails. */
static bool parse(char *line, struct st_file_lock *lock, uint32_t *pid)
{
	static const char *const families[] = { "FLOCK", "POSIX", "OFDLCK" };
	char *fields[FIELDS], *at;
	unsigned int major, minor;

	for (int i = 0; i < FIELDS; i++) {
		fields[i] = strtok_r(i ? NULL : line, "\n ", &at);
		if (!fields[i])
			return false;
	}
	major = strtoul(fields[FIELD_FILE], &at, 16);
	minor = strtoul(at + !!*at, &at, 16);
	*lock = (struct st_file_lock){
		makedev(major, minor), strtoull(at + !!*at, NULL, 10), .writes = !strcmp(fields[FIELD_ACCESS], "WRITE"),
		.first = strtoull(fields[FIELD_FIRST], NULL, 10),
		.last = strcmp(fields[FIELD_LAST], "EOF") ? strtoull(fields[FIELD_LAST], NULL, 10) : UINT64_MAX,
	};
	*pid = strtol(fields[FIELD_PID], NULL, 10);
	for (; lock->family < ARRAY_SIZE(families); lock->family++)
		if (!strcmp(fields[FIELD_FAMILY], families[lock->family]))
			return true;
	return false;
}

static bool conflict(const struct st_file_lock *a, const struct st_file_lock *b)
{
	return (a->family == ST_LOCK_FLOCK) == (b->family == ST_LOCK_FLOCK) && (a->writes || b->writes) &&
	       a->first <= b->last && b->first <= a->last;
}

static bool descriptor_holds(uint32_t tid, int fd, const struct st_file_lock *wanted, bool own)
{
	char name[32], text[8192], *rest = text, *line;
	struct st_file_lock held;
	uint32_t pid;

	snprintf(name, sizeof(name), "fdinfo/%d", fd);
	st_proc_read(tid, name, text, sizeof(text));
	while ((line = strsep(&rest, "\n"))) {
		if (strncmp(line, "lock:", 5) != 0 || !parse(line + 5, &held, &pid) || !conflict(&held, wanted))
			continue;
		/* A lock is no obstacle to its own owner. */
		if (!own || held.family != wanted->family || (held.family != ST_LOCK_POSIX && fd != wanted->fd))
			return true;
	}
	return false;
}

bool st_file_lock_held(uint32_t tid, const struct st_file_lock *wanted, bool own)
{
	const struct dirent *entry;
	struct statx status;
	bool held = false;
	char path[32];
	DIR *folder;

	snprintf(path, sizeof(path), "/proc/%u/fd", tid);
	folder = opendir(path);
	for (int left = DESCRIPTORS_MAX; folder && left && !held && (entry = readdir(folder)); left--) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		held = *entry->d_name != '.' && stat_fd(tid, fd, &status) && status.stx_ino == wanted->inode &&
		       makedev(status.stx_dev_major, status.stx_dev_minor) == wanted->device &&
		       descriptor_holds(tid, fd, wanted, own);
	}
	if (folder)
		closedir(folder);
	return held;
}

uint32_t st_file_lock_taker(const struct st_file_lock *wanted)
{
	FILE *locks = fopen("/proc/locks", "re");
	struct st_file_lock held;
	uint32_t pid, found = 0;
	char line[256];

	while (locks && !found && fgets(line, sizeof(line), locks))
		if (parse(line, &held, &pid) && held.inode == wanted->inode && held.device == wanted->device &&
		    conflict(&held, wanted) && (int32_t)pid > 0)
			found = pid;
	if (locks)
		fclose(locks);
	return found;
}
