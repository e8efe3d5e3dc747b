/* SPDX-License-Identifier: GPL-2.0 */
/* --procname and --tid: which of the watched threads a report is about. */
#ifndef CLI_WHO_H
#define CLI_WHO_H

#include "options.h"

#define WHO_PROCNAME_HELP "only processes or threads with one of these names, which may be globs"
#define WHO_TID_HELP "only these threads"

/* Zeroed, it is everyone. */
struct who {
	ST_ARRAY(char *) names;
	ST_ARRAY(uint32_t) tids;
};

/* Each adds the present flag's comma-separated list. */
void who_add_names(struct who *who, const struct options *options);
void who_add_tids(struct who *who, const struct options *options);
void who_free(struct who *who);

/* A name that is not known is NULL. */
bool who_has(const struct who *who, uint32_t tid, const char *thread, const char *process);

#endif /* CLI_WHO_H */
