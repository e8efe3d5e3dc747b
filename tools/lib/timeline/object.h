/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that holds mapped code. There is one object for each name and identity,
 * shared by all images and kept as long as the timeline. It is read on first use.
 */
#ifndef ST_TIMELINE_OBJECT_H
#define ST_TIMELINE_OBJECT_H

#include <libelf.h>
#include <systrace/image.h>

struct st_object;

/* The object at an address, and the address's offset in it. NULL if nothing is mapped. */
struct st_object *st_image_object(struct systrace_image *image, uint64_t address,
				  uint64_t *offset);

/* NULL if the file is gone, has changed or is not ELF. The vDSO is the running kernel's. */
Elf *st_object_elf(struct st_object *object);
/* The separate debug file, or NULL. */
Elf *st_object_debug_elf(struct st_object *object);
/* Turns a file offset into the ELF file's own address. False if no segment holds it. */
bool st_object_address(struct st_object *object, uint64_t offset, uint64_t *address);

/* A slot for one user, such as an unwinder's tables. "release" runs before the Elf is closed. */
void *st_object_data(const struct st_object *object);
void st_object_set_data(struct st_object *object, void *data, void (*release)(void *data));

#endif /* ST_TIMELINE_OBJECT_H */
