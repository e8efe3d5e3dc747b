// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"
#include "metrics.h"

/* node_exporter does not run as root. */
#define NEW_MODE 0644

/* Closes @fd. Returns 0 or an errno. */
static int print_to(int fd, const struct metrics *metrics, bool sync)
{
	FILE *file = must(fdopen(fd, "w"));
	int error = 0;

	errno = 0;
	metrics_print(file, metrics);
	if (fflush(file) || ferror(file) || (sync && fsync(fd)))
		error = errno ?: EIO;
	if (fclose(file) && !error)
		error = errno;
	return error;
}

/* @old is the file that is replaced, if any: who may read it does not change. */
static int replace(const char *path, const struct stat *old, const struct metrics *metrics)
{
	/* The collector reads only names that end in .prom. */
	char *temporary = format_text("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC);
	int error = fd < 0 ? errno : 0;

	if (fd >= 0) {
		if ((old && !geteuid() && fchown(fd, old->st_uid, old->st_gid)) ||
		    fchmod(fd, old ? old->st_mode & ACCESSPERMS : NEW_MODE))
			warning("cannot set who may read %s: %s", safe(path), strerror(errno));
		error = print_to(fd, metrics, true);
		if (!error && rename(temporary, path))
			error = errno;
		if (error)
			unlink(temporary);
	}
	free(temporary);
	return error;
}

void metrics_write(const char *path, const struct metrics *metrics)
{
	struct stat old;
	const bool exists = !stat(path, &old);
	sigset_t all, before;
	int error;

	if (exists && !S_ISREG(old.st_mode)) {
		/* A device or a pipe is written to, never replaced. */
		int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);

		error = fd < 0 ? errno : print_to(fd, metrics, false);
	} else {
		char *target = realpath(path, NULL);

		/* So that a signal leaves no temporary file behind. */
		sigfillset(&all);
		sigprocmask(SIG_BLOCK, &all, &before);
		error = replace(target ?: path, exists ? &old : NULL, metrics);
		sigprocmask(SIG_SETMASK, &before, NULL);
		free(target);
	}
	if (error)
		fail("cannot write %s: %s\n  -o takes a file in a folder that can be written, such as\n"
		     "  /var/lib/prometheus/node-exporter/systrace.prom", safe(path), strerror(error));
}
