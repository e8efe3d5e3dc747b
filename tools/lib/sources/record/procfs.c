// SPDX-License-Identifier: GPL-2.0
/* A process's TEXT and MAP records, from /proc. It can end meanwhile: what is gone is left out. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sources/record/survey.h"
#include "systrace.h"
#include "util/mounts.h"
#include "util/scout.h"

#define READ_STEP 4096

bool st_procfs_usable(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

/* The path of a deleted file comes without " (deleted)", as it does from the module. */
static size_t read_link(int folder, const char *name, char path[PATH_MAX])
{
	static const char mark[] = " (deleted)";
	ssize_t length = readlinkat(folder, name, path, PATH_MAX - 1);
	const ssize_t mark_length = sizeof(mark) - 1;
	struct stat status;

	length = length < 0 ? 0 : length;
	path[length] = '\0';
	if (length > mark_length && !strcmp(path + length - mark_length, mark) && stat(path, &status))
		length -= mark_length;
	path[length] = '\0';
	return length;
}

static void add_link(struct st_records *records, uint64_t process, enum st_text_kind kind,
		     int folder, const char *name)
{
	char path[PATH_MAX];
	size_t length = read_link(folder, name, path);

	st_records_text(records, process, kind, path, length);
}

/* If the process exits during the read, the read ends early as if the file were whole. */
static bool still_readable(int fd)
{
	char first;

	return TEMP_FAILURE_RETRY(pread(fd, &first, 1, 0)) == 1;
}

/* The text is empty if it cannot be read, or if there is no @folder. */
static void add_file(struct st_records *records, uint64_t process, enum st_text_kind kind,
		     int folder, const char *name)
{
	int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);

	ST_ARRAY(char) text = {};
	ssize_t got = fd >= 0;

	while (got > 0) {
		char *room = st_array_extend(&text, READ_STEP);

		if (!room) {
			records->error = records->error ?: -ENOMEM;
			break;
		}
		got = TEMP_FAILURE_RETRY(read(fd, room, READ_STEP));
		text.count -= READ_STEP - (got > 0 ? got : 0);
	}
	/* Leave out what may be only a part. */
	if (got || !still_readable(fd))
		text.count = 0;
	st_records_text(records, process, kind, text.items, text.count);
	st_array_free(&text);
	if (fd >= 0)
		close(fd);
}

static char *skip_field(char *at)
{
	at += strcspn(at, " ");
	return at + strspn(at, " ");
}

/* "start-end rwxp offset device inode name" */
static void add_map(struct st_records *records, uint64_t process, int folder, struct st_mounts *mounts,
		    char *line)
{
	struct st_place place;
	char link[64], path[PATH_MAX], *at;
	struct systrace_map map = {};
	struct stat status;

	line[strcspn(line, "\n")] = '\0';
	map.start = strtoull(line, &at, 16);
	if (*at != '-')
		return;
	map.end = strtoull(at + 1, &at, 16);
	if (strlen(at) < 6 || at[3] != 'x')
		return;
	map.offset = strtoull(at + 6, &at, 16);
	map.inode = strtoull(skip_field(skip_field(at)), &at, 10);
	map.name = at + strspn(at, " ");
	if (!strcmp(map.name, "[vsyscall]"))
		return;
	if (!map.inode && strcmp(map.name, "[vdso]") != 0)
		map.name = "";

	snprintf(link, sizeof(link), "map_files/%" PRIx64 "-%" PRIx64, map.start, map.end);
	if (map.inode && read_link(folder, link, path))
		map.name = path;
	if (map.inode && !fstatat(folder, link, &status, 0)) {
		map.inode = status.st_ino;
		map.file_size = status.st_size;
		map.mtime_ns = status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec;
	}
	if (map.inode && st_mounts_place(mounts, map.name, &place))
		st_records_placed_map(records, process, &map, &place);
	else
		st_records_map(records, process, &map);
}

/* Only those of another namespace, whose paths will lead nowhere once the process has ended. */
static void read_mounts(struct st_records *records, struct st_mounts *mounts, int folder)
{
	struct stat its, own;
	char path[32];

	if (fstatat(folder, "ns/mnt", &its, 0) || stat("/proc/self/ns/mnt", &own) || its.st_ino == own.st_ino)
		return;
	snprintf(path, sizeof(path), "/proc/%u/mountinfo", records->tid);
	records->error = records->error ?: st_mounts_read(mounts, path);
}

static void add_maps(struct st_records *records, uint64_t process, int folder)
{
	int fd = openat(folder, "maps", O_RDONLY | O_CLOEXEC);
	FILE *maps = fd < 0 ? NULL : fdopen(fd, "r");
	struct st_mounts mounts = {};
	char *line = NULL;
	size_t room = 0;

	if (!maps) {
		if (fd >= 0)
			close(fd);
		return;
	}
	read_mounts(records, &mounts, folder);
	while (getline(&line, &room, maps) > 0)
		add_map(records, process, folder, &mounts, line);
	st_mounts_free(&mounts);
	free(line);
	fclose(maps);
}

bool st_procfs_describe(struct st_records *records, uint64_t process, uint32_t events)
{
	char path[32];
	int folder;
	bool stuck;

	snprintf(path, sizeof(path), "/proc/%u", records->tid);
	folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return true;
	stuck = events & (ST_EVENTS_PROCESS | ST_EVENTS_MAPS) && st_memory_is_stuck(records->tid, records->tid);
	if (events & ST_EVENTS_PROCESS) {
		add_link(records, process, ST_TEXT_EXE, folder, "exe");
		add_link(records, process, ST_TEXT_CWD, folder, "cwd");
		add_file(records, process, ST_TEXT_ARGV, stuck ? -1 : folder, "cmdline");
		if (events & ST_EVENTS_ENV)
			add_file(records, process, ST_TEXT_ENV, stuck ? -1 : folder, "environ");
	}
	if (events & ST_EVENTS_MAPS && !stuck)
		add_maps(records, process, folder);
	close(folder);
	return !stuck;
}
