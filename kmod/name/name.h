/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_NAME_NAME_H
#define ST_NAME_NAME_H

#include "name/text.h"

/* Gives a row a name, or a better one. If that is NULL and it has none, it is counted as lost. */
bool st_name_set(struct st_watch *watch, struct st_row *row, struct st_name *name);
/* Whether a folder above a named row's file has been renamed. */
bool st_name_outdated(const struct st_row *row, const struct st_place *place, enum st_ctx ctx);
/* For the current task's open file, in a context that may lock. */
struct st_name *st_name_of_file(struct file *file, enum st_ctx ctx);

/* A path argument, and the folder that it starts from. */
struct st_given {
	unsigned long address;
	unsigned int length;
	int folder;		/* as for st_folder_peek() */
	struct path folder_path;	/* only to be compared */
	bool moves_folder;	/* the call makes it the working directory */
};

/* For a row of ST_ROW_PATH, under the scheduler's locks. */
void st_name_given(struct st_task *t, struct st_watch *watch, struct st_row *row,
		   const struct st_given *given);
void st_name_file(struct st_task *t, struct st_watch *watch, struct st_row *row,
		  const struct st_place *place, enum st_ctx ctx);
void st_names_resolve(struct st_task *t, bool wait);
void st_names_hasten(struct st_task *t);

#endif /* ST_NAME_NAME_H */
