/* SPDX-License-Identifier: GPL-2.0 */
/* What the command line of "systrace io" asks for. */
#ifndef CLI_IO_SETTINGS_H
#define CLI_IO_SETTINGS_H

#include "usage.h"

enum io_view {
	VIEW_USAGE	= 1 << 0,
	VIEW_PAGES	= 1 << 1,
	VIEW_FDS	= 1 << 2,
	VIEW_TOP	= 1 << 3,
	VIEW_LOG	= 1 << 4,
	VIEW_STATS	= 1 << 5,
	VIEW_FREQ	= 1 << 6,
};

struct io_settings {
	unsigned int views;		/* enum io_view */
	enum io_grouping grouping;
	struct io_arrangement arrangement;
	struct io_filter filter;
};

extern const struct flag io_flags[];

/* Reads the rest of the command line, and fails if its parts do not go together. */
void io_settings_parse(struct io_settings *settings, struct options *options);

#endif /* CLI_IO_SETTINGS_H */
