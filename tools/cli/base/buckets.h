/* SPDX-License-Identifier: GPL-2.0 */
/* What the program knows of each bucket, beyond its name. */
#ifndef CLI_BUCKETS_H
#define CLI_BUCKETS_H

#include <stdbool.h>

#include "util/names.h"

struct bucket_info {
	const char *label;
	const char *colour;	/* an escape sequence */
	short curses_colour;
	char letter;		/* in top's bars */
	int urgency;		/* top shows a process by the thread that has most */
	bool busy;		/* running, or held up by this machine, not by a program or a peer */
};

extern const struct bucket_info bucket_info[ST_BUCKETS];

/* Each bucket, with the word for it that --sort takes. */
#define BUCKET_SORT_KEYS(kwait_key)								\
	{ "cpu", "oncpu_ns" }, { "ulock", "ulock_ns" }, { "uwait", "uwait_ns" }, { "klock", "klock_ns" }, \
	{ "kwait", kwait_key }, { "net", "net_ns" }, { "disk", "disk_ns" }, { "faults", "faults_ns" }

#endif /* CLI_BUCKETS_H */
