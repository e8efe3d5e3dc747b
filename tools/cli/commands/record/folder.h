/* SPDX-License-Identifier: GPL-2.0 */
/* The folder of a flight recorder's saves. Only folder_open() is for the recorder's own process: the rest may block. */
#ifndef CLI_RECORD_FOLDER_H
#define CLI_RECORD_FOLDER_H

#include "flight/flight.h"

struct folder {
	const char *path;
	uint32_t mark;		/* in the name of each save: it stands for the recorder's command line */
	size_t max_saves;	/* 0 for no limit */
};

/* Makes it if it is missing. Fails in words. */
void folder_open(struct folder *folder, int argc, char **argv);
/* The caller frees the path. */
char *folder_name_save(const struct folder *folder, const struct st_cut *cut);
/* Copies a recording from @input, which appears as @path only if it is whole. Returns 0 or an errno. */
int folder_put(const char *path, int input);
/* Removes the oldest of this recorder's saves that are past the limit, but never @latest. Likewise. */
int folder_prune(const struct folder *folder, const char *latest);

#endif /* CLI_RECORD_FOLDER_H */
