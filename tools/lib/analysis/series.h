/* SPDX-License-Identifier: GPL-2.0 */
/* Which processes of a path are summed as one cause, under a process that they all descend from. */
#ifndef ST_ANALYSIS_SERIES_H
#define ST_ANALYSIS_SERIES_H

#include "analysis/history.h"

/* There is one for each process, by index. */
struct st_family {
	const struct st_history_process *head;	/* of the series that this process is in, or NULL */
	uint32_t members;			/* of the series that it is the head of */

	/* Private. */
	uint64_t short_ns, all_ns;		/* from here down: of the short ones in no series, and of all */
	uint32_t short_count, all_count;
	bool whole;				/* its series takes all but the longest */
};

/* @ns has each process's time on a path of @path_ns. The caller frees the array; NULL without memory. */
struct st_family *st_find_series(const struct st_history *history, const uint64_t *ns, uint64_t path_ns);

#endif /* ST_ANALYSIS_SERIES_H */
