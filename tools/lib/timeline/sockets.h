/* SPDX-License-Identifier: GPL-2.0 */
/* What NAME records tell of sockets, beyond struct systrace_file. */
#ifndef ST_TIMELINE_SOCKETS_H
#define ST_TIMELINE_SOCKETS_H

#include <systrace/timeline.h>

/* All zero for another kind of file, and in an older recording. */
struct st_socket_note {
	uint32_t inode;
	bool serves;
};

/* Returns 0 or -ENOMEM. */
int st_timeline_note_socket(struct systrace_timeline *timeline, const struct st_rec_name *record);
struct st_socket_note st_timeline_socket(const struct systrace_timeline *timeline, uint32_t id);

#endif /* ST_TIMELINE_SOCKETS_H */
