// SPDX-License-Identifier: GPL-2.0
/* Finds a process's /tmp/perf-PID.map, under its own root and pid. It may be written only as the process ends. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "sampler/space.h"
#include "util/procfs.h"

#define STARTED_FIELD 22

/* In whole seconds of CLOCK_REALTIME, and never too late. */
static time_t start_of(uint32_t pid)
{
	char text[1024], *at = st_proc_read(pid, "stat", text, sizeof(text)) ? strrchr(text, ')') : NULL;
	struct timespec booted;

	for (int field = 2; at && field < STARTED_FIELD; field++)
		at = strchr(at + 1, ' ');
	clock_gettime(CLOCK_BOOTTIME, &booted);
	return at ? time(NULL) - booted.tv_sec + strtol(at, NULL, 10) / sysconf(_SC_CLK_TCK) - 2 : 0;
}

void st_jit_find(struct st_space *space)
{
	struct st_proc_ids ids = st_proc_ids(space->pid);
	char path[40];

	snprintf(path, sizeof(path), "/proc/%u/root/tmp", space->pid);
	space->jit.folder = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	space->jit.pid = ids.own_tid;
	space->jit.owner = ids.owner;
	space->jit.began = start_of(space->pid);
}

/* Anyone can write to /tmp, and an earlier process may have had the pid. */
static bool is_its_own(const struct st_space *space, const struct stat *status)
{
	return S_ISREG(status->st_mode) && status->st_nlink == 1 && status->st_mtime >= space->jit.began &&
	       (status->st_uid == space->jit.owner || !status->st_uid);
}

static FILE *open_map(const struct st_space *space)
{
	struct stat status;
	char name[32];
	FILE *file;
	int found;

	snprintf(name, sizeof(name), "perf-%u.map", space->jit.pid);
	/* Without opening it yet, as it may be a device. */
	found = openat(space->jit.folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (found < 0)
		return NULL;
	snprintf(name, sizeof(name), "/proc/self/fd/%d", found);
	file = !fstat(found, &status) && is_its_own(space, &status) ? fopen(name, "re") : NULL;
	close(found);
	return file;
}

void st_jit_name(struct st_space *space)
{
	struct st_catalog *catalog = &space->all->catalog;
	FILE *map = space->jit.folder < 0 ? NULL : open_map(space);

	if (map) {
		catalog->out.error = st_late_names_read_map(&space->compiled, map) ?: catalog->out.error;
		fclose(map);
	}
	if (space->jit.folder >= 0)
		close(space->jit.folder);
	st_catalog_name(catalog, &space->compiled, ST_FRAME_JIT);
}
