/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_METADATA_H
#define ST_PROBE_METADATA_H

#include "name/request.h"
#include "peek/nr.h"

/* The path that the current task's call waits on. */
struct st_waited_path {
	struct st_given given;
	u64 id;			/* of its row */
	enum st_type type;
	bool opens;
};

enum st_path_argument { ST_PATH_UNREADABLE, ST_PATH_EMPTY, ST_PATH_GIVEN };

/* All but the last are for the scheduler's probes. An empty path stands for "given.folder". */
enum st_path_argument st_path_inspect(const struct st_nr *nr, const unsigned long *args,
				      struct st_waited_path *path);
struct st_row *st_row_of_path(struct st_thread *thread, struct st_task *t,
			      const struct st_waited_path *path);

/* The thread has waited on a file, or for it to be opened. */
void st_remember_file(struct st_thread *thread, const struct file *file, int fd, const struct st_row *row);

/* The row of the file that a close has taken out of the table, or NULL. See in_use_above(). */
struct st_row *st_row_being_closed(struct st_thread *thread, int fd, const void *frame);

/* In task work. */
void st_opens_settle(struct st_task *t);

#endif /* ST_PROBE_METADATA_H */
