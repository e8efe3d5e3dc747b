/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_NAME_NAME_H
#define ST_NAME_NAME_H

#include "model/row.h"

#define ST_PATH_ROOM (PATH_MAX + 16)

/* Writes a path somewhere in the buffer, in a context that may lock. NULL if it cannot. */
const char *st_path_text(const struct path *path, char *buffer, size_t size, size_t *length);

/* The same for any file, named as the tables do. */
const char *st_file_text(struct file *file, char *buffer, size_t size, size_t *length);

bool st_name_set(struct st_watch *watch, struct st_row *row, const void *text, size_t length,
		 enum st_ctx ctx);
void st_name_file(struct st_task *t, struct st_watch *watch, struct st_row *row,
		  const struct st_place *place, enum st_ctx ctx);
void st_names_resolve(struct st_task *t, bool wait);
void st_names_hasten(struct st_task *t);

#endif /* ST_NAME_NAME_H */
