/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_STALL_H
#define ST_STREAM_STALL_H

#include "stream/process.h"

/* From the scheduler, once a time off the CPU of at least stall_ns has been charged. */
void st_stall_ended(struct st_thread *thread, struct st_change change, const struct st_row *row, u64 ns);
/* In the reader, with the watch's mutex. */
void st_stall_while_held(struct st_thread *thread, u64 now);

#endif /* ST_STREAM_STALL_H */
