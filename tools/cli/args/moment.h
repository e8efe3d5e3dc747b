/* SPDX-License-Identifier: GPL-2.0 */
/* --begin and --end: an instant of a run, which may not be known until the run is. */
#ifndef CLI_MOMENT_H
#define CLI_MOMENT_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum moment_kind { MOMENT_NONE, MOMENT_FROM_START, MOMENT_FROM_END, MOMENT_OF_DAY, MOMENT_DATED };

struct moment {
	enum moment_kind kind;
	const char *typed;
	uint64_t ns;		/* for a time of day, only the part of a second */
	struct tm clock;
	bool utc;
};

/* Fails, in words that name @flag, unless @text is a moment. */
struct moment moment_parse(const char *flag, const char *text);
/*
 * How far into a run of @length_ns it is; negative if it is before the start. A time of day is the
 * first such after @from_ns and within the run, or else the nearest to the run.
 */
int64_t moment_offset(const struct moment *moment, uint64_t start_realtime, uint64_t length_ns, uint64_t from_ns);

#endif /* CLI_MOMENT_H */
