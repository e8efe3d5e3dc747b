// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "totals/places.h"

/* The file system that was last used under a device's number. Only it can still be mounted. */
struct newest {
	uint64_t first_use;
	uint32_t tag;
};

int st_places_note(struct st_places *places, uint64_t first_use, const void *tail, size_t size)
{
	struct st_location location;
	struct newest *newest;

	if (size < sizeof(location))
		return 0;
	memcpy(&location, tail, sizeof(location));
	/* A row that is known only by its inode has no tag. */
	if (location.flags & ST_LOCATION_AS_GIVEN || !location.tag)
		return 0;
	newest = st_dict_value(&places->devices, &location.device, sizeof(location.device), sizeof(*newest));
	if (newest && first_use >= newest->first_use)
		*newest = (struct newest){ first_use, location.tag };
	return newest ? 0 : -ENOMEM;
}

int st_places_locate(struct st_places *places, struct systrace_totals *totals, const char *name,
		     size_t length, const void *tail, size_t size, struct st_loose_use *row)
{
	struct st_place place;
	const struct st_location *location = &place.location;
	int found = st_mounts_locate(&places->mounts, name, length, tail, size, &place);
	const struct newest *newest;
	bool on_host;

	if (found <= 0)
		return found;
	newest = st_dict_get(&places->devices, &location->device, sizeof(location->device));
	row->device = location->device;
	row->as_given = location->flags & ST_LOCATION_AS_GIVEN;
	on_host = place.host[0] && (row->as_given || (newest && newest->tag == location->tag));
	if (!on_host && row->as_given)
		snprintf(place.host, sizeof(place.host), "in namespace #%08x", location->tag);
	else if (!on_host)
		snprintf(place.host, sizeof(place.host), "%s on %u:%u #%08x", place.inner,
			 major(location->device), minor(location->device), location->tag);
	row->place = st_totals_intern(totals, place.host, sizeof(place.host));
	row->host_name = on_host ? row->place : NULL;
	return row->place ? 0 : -ENOMEM;
}

void st_places_free(struct st_places *places)
{
	st_mounts_free(&places->mounts);
	st_dict_free(&places->devices);
}
