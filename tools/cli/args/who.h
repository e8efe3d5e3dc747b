/* SPDX-License-Identifier: GPL-2.0 */
/* --procname and --tid: which of the watched threads a report is about. */
#ifndef CLI_WHO_H
#define CLI_WHO_H

#include <systrace/event.h>

#include "util/containers.h"

struct options;

#define WHO_PROCNAME_HELP "only processes or threads with one of these names, which may be globs"
#define WHO_TID_HELP "only these threads"

/* Zeroed, it is everyone. */
struct who {
	ST_ARRAY(char *) names;
	ST_ARRAY(uint32_t) tids;
	struct st_dict histories;	/* by process and tid: when it had one of the names */
};

/* Whether what a thread did over some time was done under one of the names. */
enum who_match {
	WHO_NEVER,
	WHO_ALWAYS,
	WHO_AT_TIMES,	/* it was renamed meanwhile */
};

struct who_span {
	uint64_t process;		/* its key */
	uint32_t pid, tid;
	uint64_t first, last;
	/* The last names, for a thread of which no event told. One that is not known is NULL. */
	const char *thread_name, *process_name;
};

/* Each adds the present flag's comma-separated list. */
void who_add_names(struct who *who, const struct options *options);
void who_add_tids(struct who *who, const struct options *options);
void who_free(struct who *who);
/* Frees only what who_follow() has learnt. */
void who_forget(struct who *who);

/* A name that is not known is NULL. */
bool who_has(const struct who *who, uint32_t tid, const char *thread, const char *process);

/* Takes BEGIN, EXEC and RENAME events, and ignores the rest. */
void who_follow(struct who *who, const struct systrace_event *event);
/* After the last event. What a child did before its first exec counts under the program's name. */
enum who_match who_had(const struct who *who, const struct who_span *span);

#endif /* CLI_WHO_H */
