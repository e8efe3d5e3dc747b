/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Process contexts and their memory images.
 *
 * A context is one address space: a fork gets a copy of its parent's image, and
 * an exec or a reused pid gets a new context. The timeline drops its reference
 * when the process ends or execs; whoever took one keeps the image as it was then,
 * but must put it before the timeline is freed.
 *
 * Functions that return int give 0, or a negative errno.
 */
#ifndef SYSTRACE_IMAGE_H
#define SYSTRACE_IMAGE_H

#include "event.h"

struct systrace_timeline;
struct systrace_image;

/* The timeline's own reference, or NULL. */
struct systrace_context *systrace_context_find(struct systrace_timeline *timeline, uint32_t pid);
/* The same, but makes an empty one if there is none. NULL for lack of memory. */
struct systrace_context *systrace_context_create(struct systrace_timeline *timeline,
						 uint32_t pid);
/* The pid no longer finds it. -ESRCH if there is none. */
int systrace_context_remove(struct systrace_timeline *timeline, uint32_t pid);

struct systrace_context *systrace_context_get(struct systrace_context *context);
void systrace_context_put(struct systrace_context *context);	/* takes NULL too */

uint32_t systrace_context_pid(const struct systrace_context *context);
uint64_t systrace_context_process(const struct systrace_context *context);
const char *systrace_context_comm(const struct systrace_context *context);
struct systrace_image *systrace_context_image(struct systrace_context *context);

/* The image that lies under every context's. It starts empty. */
struct systrace_image *systrace_timeline_kernel_image(struct systrace_timeline *timeline);

/* Replaces whatever was in the range. The name is copied. -EINVAL for an empty range. */
int systrace_image_map(struct systrace_image *image, const struct systrace_map *map, size_t size);
int systrace_image_unmap(struct systrace_image *image, uint64_t start, uint64_t end);

/*
 * The image's own mappings by address, then NULL. The pointer holds until the
 * image changes; the name is kept as long as the timeline.
 */
const struct systrace_map *systrace_image_mapping(const struct systrace_image *image,
						  size_t index);
/* Changes with the image. Two images of a timeline with one version have the same mappings. */
uint64_t systrace_image_version(const struct systrace_image *image);

/*
 * Whether the mapping at the address can be read through its name: 0, -ENXIO if
 * nothing is mapped, -ESTALE if the file has changed, -ENOENT and so on.
 */
int systrace_image_check(struct systrace_image *image, uint64_t address);

/* Its strings are kept as long as the timeline. */
struct systrace_location {
	uint32_t size;		/* the caller sets it to sizeof(struct systrace_location) */
	/* 0, or why the file was not read: -ESTALE if it has changed, -ENOENT and so on. */
	int32_t file_error;
	const char *file;
	uint64_t offset;	/* in the file */
	const char *symbol;	/* demangled; NULL if there is none */
	uint64_t symbol_offset;
};

/*
 * Looks in the image, then in the kernel's; -ENXIO if nothing is mapped there.
 * Symbols come from the file or its separate debug file, and never from a file
 * that has changed since it was mapped.
 */
int systrace_image_resolve(struct systrace_image *image, uint64_t address,
			   struct systrace_location *location);

#endif /* SYSTRACE_IMAGE_H */
