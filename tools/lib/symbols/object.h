/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that holds mapped code. There is one object for each name and identity,
 * shared by all images and kept as long as the timeline. It is read on first use.
 */
#ifndef ST_SYMBOLS_OBJECT_H
#define ST_SYMBOLS_OBJECT_H

#include <libelf.h>
#include <systrace/timeline.h>

#include "util/containers.h"

struct st_object;

/* Start from zero. */
struct st_objects {
	const struct systrace_info *info;	/* where the run took place, or NULL */
	struct st_dict by_identity, names;
};

/* The object that @pid has mapped, made if it is new. NULL for lack of memory. */
struct st_object *st_object_find(struct st_objects *objects, const struct systrace_map *map,
				 uint32_t pid);
void st_objects_free(struct st_objects *objects);

/* Keeps the struct st_location of the latest mapping, which need not be valid. Returns 0 or -ENOMEM. */
int st_object_set_location(struct st_object *object, const void *location, size_t size);

const char *st_object_name(const struct st_object *object);
/* Whether the file can still be read by its name: as systrace_image_check(). */
int st_object_check(const struct st_object *object);
/*
 * Fills in file_error and the symbol for location->offset. Returns true the first
 * time that the file turns out to be gone or changed.
 */
bool st_object_locate(struct st_object *object, struct systrace_location *location);

/* NULL if the file is gone, has changed or is not ELF. The vDSO is the running kernel's. */
Elf *st_object_elf(struct st_object *object);
/* A new descriptor of the separate debug file, if that has a .debug_frame; or else negative. */
int st_object_open_debug_frame(struct st_object *object);
/* Where the file's first segment is loaded, if its @offset is mapped at @address. */
bool st_object_base(struct st_object *object, uint64_t offset, uint64_t address, uint64_t *base);

#endif /* ST_SYMBOLS_OBJECT_H */
