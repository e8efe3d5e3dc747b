/* SPDX-License-Identifier: GPL-2.0 */
/* --fds: what each descriptor number of each process stood for, in turn. */
#ifndef CLI_IO_FDS_H
#define CLI_IO_FDS_H

#include "filter.h"
#include "print/table.h"
#include "session/session.h"

/* Begins zeroed. */
struct io_fds {
	struct st_dict numbers;
	struct st_dict spans_of_file;	/* how many have begun, by file id */
	int spool;			/* open once there are slots */
	uint64_t slots;
};

extern const struct layout io_fds_layout;

/* Takes every request, since one that is not "wanted" may still open or close a number. */
void io_fds_add(struct io_fds *fds, const struct request *request, bool wanted,
		const struct systrace_timeline *timeline);
/* Frees it too. */
void io_fds_print(struct io_fds *fds, struct session *session, const struct io_filter *filter);

#endif /* CLI_IO_FDS_H */
