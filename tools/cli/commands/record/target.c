// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"
#include "target.h"

#define OPEN_FLAGS (O_WRONLY | O_CLOEXEC | O_NOCTTY)
#define PRIVATE 0600

/* What to remove if the program ends before the run begins. */
static char *provisional;

static void remove_provisional(void)
{
	if (provisional)
		unlink(provisional);
}

static int open_existing(struct target *target, bool force)
{
	struct stat file, link;
	bool holds_data;
	int fd;

	if (stat(target->path, &file) || lstat(target->path, &link))
		return -1;
	holds_data = S_ISREG(file.st_mode) || S_ISBLK(file.st_mode);
	if (holds_data && !force)
		fail("%s already exists\n  name another file with -o, or replace it with --force",
		     safe(target->path));
	/* A new file, so that neither the old one's mode nor its open readers carry over. */
	if (S_ISREG(link.st_mode)) {
		provisional = format_text("%s.XXXXXX", target->path);
		target->replaces = true;
		fd = mkostemp(provisional, O_CLOEXEC);
		if (fd < 0)
			provisional[0] = '\0';
		return fd;
	}
	fd = open(target->path, OPEN_FLAGS);
	if (fd >= 0 && S_ISREG(file.st_mode) && (fchmod(fd, PRIVATE) || ftruncate(fd, 0)))
		fail("cannot replace %s: %m\n  name another file with -o", safe(target->path));
	return fd;
}

void target_open(struct target *target, const char *path, bool force)
{
	*target = (struct target){ .path = path, .name = path };
	atexit(remove_provisional);
	if (!strcmp(path, "-")) {
		target->name = "standard output";
		target->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
	} else {
		target->fd = open(path, OPEN_FLAGS | O_CREAT | O_EXCL, PRIVATE);
		if (target->fd >= 0)
			provisional = must(strdup(path));
		else if (errno == EEXIST)
			target->fd = open_existing(target, force);
	}
	if (target->fd < 0)
		fail("cannot write to %s: %m\n  give -o a file in a folder that exists and is writable",
		     safe(target->name));
	if (isatty(target->fd))
		fail("a recording is not text, and %s is a terminal\n  name a file with -o, or pipe it",
		     safe(target->name));
}

void target_keep(struct target *target)
{
	if (provisional && target->replaces && rename(provisional, target->path)) {
		warning("warning: cannot replace %s: %m\n  the recording is in %s", safe(target->path),
			safe(provisional));
		target->name = must(strdup(provisional));
	}
	free(provisional);
	provisional = NULL;
}
