// SPDX-License-Identifier: GPL-2.0
#include "folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/text.h"
#include "sources/record/format.h"

#define COPY_SIZE (128U << 10)

void folder_open(struct folder *folder, int argc, char **argv)
{
	struct text line = {};
	struct stat status;

	for (int i = 0; i < argc; i++)
		text_bytes(&line, argv[i], strlen(argv[i]) + 1);
	folder->mark = st_checksum(line.bytes, line.length);
	text_free(&line);
	if ((mkdir(folder->path, 0700) && errno != EEXIST) || stat(folder->path, &status))
		fail("cannot make the folder %s: %m\n  give -o a folder, or a new name in one that exists", safe(folder->path));
	if (!S_ISDIR(status.st_mode))
		fail("%s is not a folder\n  with --keep, -o names the folder that saves go to", safe(folder->path));
	if (eaccess(folder->path, W_OK | X_OK))
		fail("cannot write to %s: %m\n  give -o a folder that is writable", safe(folder->path));
}

char *folder_name_save(const struct folder *folder, const struct st_cut *cut)
{
	const time_t seconds = (time_t)(cut->end_realtime / NS_PER_S);
	const size_t length = strlen(folder->path);
	char stamp[32];
	struct tm utc;

	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%S", gmtime_r(&seconds, &utc));
	return format_text("%s%s%s.%06uZ-%s-%08x.st", folder->path, folder->path[length - 1] == '/' ? "" : "/", stamp,
			   (unsigned int)(cut->end_realtime % NS_PER_S / NS_PER_US), st_trigger_name(cut->saved.trigger),
			   folder->mark);
}

static bool is_whole(int fd, off_t size)
{
	struct st_chunk last;

	return pread(fd, &last, sizeof(last), size - (off_t)sizeof(last)) == sizeof(last) && last.type == ST_CHUNK_END &&
	       last.check == st_chunk_check(&last);
}

static int copy(int input, FILE *file)
{
	static char buffer[COPY_SIZE];
	ssize_t got;

	while ((got = read(input, buffer, sizeof(buffer))) > 0)
		if (!fwrite(buffer, got, 1, file))
			return errno;
	if (got || fflush(file))
		return errno;
	if (!is_whole(fileno(file), ftello(file)))
		return ECANCELED;
	return fsync(fileno(file)) ? errno : 0;
}

int folder_put(const char *path, int input)
{
	const char *name = basename(path);
	char *hidden = format_text("%.*s.%s.XXXXXX", (int)(name - path), path, name);
	int fd = mkstemp(hidden), error;
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	error = !file || fchmod(fd, 0600) ? errno : copy(input, file);
	if (file && fclose(file))
		error = error ?: errno;
	if (!error && rename(hidden, path))
		error = errno;
	if (error && fd >= 0)
		unlink(hidden);
	free(hidden);
	return error;
}

int folder_prune(const struct folder *folder, const char *latest)
{
	int fd = open(folder->path, O_PATH | O_DIRECTORY), count, error;
	struct dirent **entries = NULL;
	char pattern[64];
	size_t kept = 1;

	snprintf(pattern, sizeof(pattern), "[0-9]*T??????.??????Z-*-%08x.st", folder->mark);
	count = fd < 0 ? -1 : scandirat(fd, ".", &entries, NULL, versionsort);
	error = count < 0 ? errno : 0;
	for (int i = count - 1; i >= 0; free(entries[i--])) {
		const char *name = entries[i]->d_name;
		struct stat status;

		if (fnmatch(pattern, name, 0) || !strcmp(name, basename(latest)) ||
		    fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode))
			continue;
		if (kept++ >= folder->max_saves && unlinkat(fd, name, 0) && errno != ENOENT)
			error = errno;
	}
	free(entries);
	if (fd >= 0)
		close(fd);
	return error;
}
