/* SPDX-License-Identifier: GPL-2.0 */
/* The file that a recording goes to. A run that never starts leaves the folder as it was. */
#ifndef CLI_RECORD_TARGET_H
#define CLI_RECORD_TARGET_H

#include <stdbool.h>

struct target {
	const char *path;
	const char *name;	/* for messages */
	int fd;
	bool replaces;
};

/* @path is "-" for standard output. Fails in words. */
void target_open(struct target *target, const char *path, bool force);
/* The run has begun: the file stays, and takes the place of an older one. */
void target_keep(struct target *target);

#endif /* CLI_RECORD_TARGET_H */
