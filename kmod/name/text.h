/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_NAME_TEXT_H
#define ST_NAME_TEXT_H

#include "model/row.h"

#define ST_PATH_ROOM (PATH_MAX + 16)

/* Writes a path somewhere in the buffer, in a context that may lock. NULL if it cannot. */
const char *st_path_text(const struct path *path, char *buffer, size_t size, size_t *length);

/* The same for any file, named as the tables do. */
const char *st_file_text(struct file *file, char *buffer, size_t size, size_t *length);

/* What a name is made from. */
struct st_path_source {
	const struct path *path;
	const struct path *root;	/* of the task that used it, unless that is current */
	const struct st_name *given;	/* a call's argument, to go under the path; or NULL */
	u32 mounts;			/* with "given": the tag of struct st_location */
};

/* With its location, in a context that may lock. NULL if there is no memory. */
struct st_name *st_name_of_path(const struct st_path_source *source, enum st_ctx ctx);
struct st_name *st_name_of_text(const void *text, size_t length, enum st_ctx ctx);
void st_name_free(struct st_name *name, enum st_ctx ctx);
bool st_name_is_cut(const struct st_name *name);

#endif /* ST_NAME_TEXT_H */
