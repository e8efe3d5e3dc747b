/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_MAPS_H
#define ST_STREAM_MAPS_H

#include "peek/nr.h"
#include "stream/stream.h"

/* Has the code in a range recorded anew. "cleared": the reader knows of none there. */
void st_post_maps(struct st_thread *thread, unsigned long start, unsigned long end, bool cleared);
void st_maps_after_call(struct st_thread *thread, const struct st_nr *nr, unsigned long ret);
bool st_write_maps(const struct st_writer *writer);

#endif /* ST_STREAM_MAPS_H */
