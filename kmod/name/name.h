/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_NAME_NAME_H
#define ST_NAME_NAME_H

#include <linux/file.h>

#include "name/text.h"

/* Gives a row a name, or a better one. If that is NULL and it has none, it is counted as lost. */
bool st_name_set(struct st_watch *watch, struct st_row *row, struct st_name *name);
/* Whether a folder above a named row's file has been renamed. */
bool st_name_outdated(const struct st_row *row, const struct st_place *place, enum st_ctx ctx);
/* For the current task's open file, in a context that may lock. */
struct st_name *st_name_of_file(struct file *file, enum st_ctx ctx);
/* The same for another task, whose root that is. */
struct st_name *st_name_under(const struct path *root, struct file *file, enum st_ctx ctx);
/* Counts the row's name as lost. */
void st_name_give_up(struct st_watch *watch, struct st_row *row);

/* Whether a file, which may be NULL, is the one that was seen there. Its name may have changed since. */
static inline bool st_place_holds(const struct st_place *place, struct file *file)
{
	struct st_file_id id;

	return file && st_file_identify(file, true, &id) && id.inode == place->id.inode &&
	       id.where == place->id.where;
}

/* A reference to what is now in that place of the current task's, or NULL. */
static inline struct file *st_place_get_own(const struct st_place *place)
{
	return place->pinned ? get_file(place->file) : fget_raw(place->fd);
}

#endif /* ST_NAME_NAME_H */
