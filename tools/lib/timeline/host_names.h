/* SPDX-License-Identifier: GPL-2.0 */
/* The paths that the files of events have for the tool, where those are not their names. */
#ifndef ST_TIMELINE_HOST_NAMES_H
#define ST_TIMELINE_HOST_NAMES_H

#include <systrace/timeline.h>

#include "util/mounts.h"

/* Call it before the first event. Without it no file has another path: finding one takes time. */
void st_timeline_keep_host_names(struct systrace_timeline *timeline);
/* The record must be valid. Returns 0 or -ENOMEM. */
int st_timeline_locate(struct systrace_timeline *timeline, struct st_mounts *mounts,
		       const struct st_rec_name *record);
/* Likewise, for the file of a mapping that is about to be emitted. */
int st_timeline_locate_code(struct systrace_timeline *timeline, const struct systrace_map *map,
			    const struct st_rec_map *record);
/* NULL if the file has no other path. */
const char *st_timeline_host_name(const struct systrace_timeline *timeline, uint32_t id);

#endif /* ST_TIMELINE_HOST_NAMES_H */
