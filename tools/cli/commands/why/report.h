/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the answer, in text or JSON. */
#ifndef CLI_WHY_REPORT_H
#define CLI_WHY_REPORT_H

#include <systrace/path.h>

#include "report/columns.h"

struct st_cause;
struct st_profile;
struct st_requests;

extern const struct layout why_causes;

/* How text lists causes. */
struct why_listing {
	size_t rows;		/* unless --limit says otherwise */
	unsigned int indent;
	bool idle_last;
};

void report_causes(struct output *out, const struct options *options, const struct systrace_path *path,
		   struct why_listing listing);
/* Whether a twentieth of the path is such waits. */
bool report_waits_for_cpu(const struct systrace_path *path);
void report_buckets(struct output *out, const struct systrace_path *path);
void report_gaps(struct output *out, const struct systrace_path *path);
void report_housekeepers(struct output *out, const struct systrace_path *path);
void report_path(struct output *out, const struct systrace_path *path);
/* functions.c, for a path that has a profile. @cause may be NULL. */
struct cell functions_cell(struct json *json, const struct st_profile *profile, const struct st_cause *cause);
void report_functions(struct output *out, const struct options *options, const struct systrace_path *path,
		      struct why_listing listing);
/* slowest.c. It leaves @path as that of the last request shown. */
void report_slowest(struct output *out, const struct options *options, struct systrace_path *path,
		    struct st_requests *requests, size_t count);
/* chart.c */
void report_parallelism(struct output *out, const struct systrace_path *path);
/* stalls.c */
void report_stalls(struct output *out, const struct options *options, const struct systrace_totals *totals);

#endif /* CLI_WHY_REPORT_H */
