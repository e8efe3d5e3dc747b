// SPDX-License-Identifier: GPL-2.0
#include "timeline/sockets.h"

#include "timeline/internal.h"

int st_timeline_note_socket(struct systrace_timeline *timeline, const struct st_rec_name *record)
{
	uintptr_t packed = (uintptr_t)record->inode << 1 | !!(record->h.flags & ST_FILE_SERVER);

	return packed ? st_map_put(&timeline->sockets, record->file, (void *)packed) : 0;
}

struct st_socket_note st_timeline_socket(const struct systrace_timeline *timeline, uint32_t id)
{
	uintptr_t packed = (uintptr_t)st_map_get(&timeline->sockets, id);

	return (struct st_socket_note){ packed >> 1, packed & 1 };
}
