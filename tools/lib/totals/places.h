/* SPDX-License-Identifier: GPL-2.0 */
/* Where the files of one snapshot are. Functions return 0 or -ENOMEM. */
#ifndef ST_TOTALS_PLACES_H
#define ST_TOTALS_PLACES_H

#include "totals/join.h"
#include "util/mounts.h"

/* Start from zero. */
struct st_places {
	struct st_mounts mounts;
	struct st_dict devices;
};

/* For every FILE record, before any is located. @tail is as for st_mounts_locate(). */
int st_places_note(struct st_places *places, uint64_t first_use, const void *tail, size_t size);
/* Sets the row's host name and place. */
int st_places_locate(struct st_places *places, struct systrace_totals *totals, const char *name,
		     size_t length, const void *tail, size_t size, struct st_loose_use *row);
void st_places_free(struct st_places *places);

#endif /* ST_TOTALS_PLACES_H */
