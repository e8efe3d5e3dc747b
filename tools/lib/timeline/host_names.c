// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "timeline/host_names.h"
#include "timeline/internal.h"

void st_timeline_keep_host_names(struct systrace_timeline *timeline)
{
	timeline->keeps_host_names = true;
}

int st_timeline_locate(struct systrace_timeline *timeline, struct st_mounts *mounts,
		       const struct st_rec_name *record)
{
	const char *name = record->name, *host;
	struct st_place place;
	int found;

	if (!timeline->keeps_host_names)
		return 0;
	found = st_mounts_locate(mounts, name, record->length, name + record->length,
				 record->h.size - sizeof(*record) - record->length, &place);
	if (found <= 0)
		return found;
	if (!place.host[0] || (strlen(place.host) == record->length && !memcmp(place.host, name, record->length))) {
		st_map_remove(&timeline->host_names, record->file);
		return 0;
	}
	host = st_timeline_intern(timeline, place.host);
	return host ? st_map_put(&timeline->host_names, record->file, (void *)host) : -ENOMEM;
}

int st_timeline_locate_code(struct systrace_timeline *timeline, const struct systrace_map *map,
			    const struct st_rec_map *record)
{
	size_t size = record->h.size - sizeof(*record) - record->length;
	struct st_object *object;

	if (size < sizeof(struct st_location))
		return 0;
	object = st_object_find(&timeline->objects, map, 0);
	return object ? st_object_set_location(object, record->name + record->length, size) : -ENOMEM;
}

const char *st_timeline_host_name(const struct systrace_timeline *timeline, uint32_t id)
{
	return st_map_get(&timeline->host_names, id);
}
