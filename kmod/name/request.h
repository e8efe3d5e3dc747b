/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_NAME_REQUEST_H
#define ST_NAME_REQUEST_H

#include "name/name.h"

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

#endif /* ST_NAME_REQUEST_H */
