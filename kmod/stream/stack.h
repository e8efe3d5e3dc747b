/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_STACK_H
#define ST_STREAM_STACK_H

#include "stream/stream.h"

/* Returns false if the ring had no room. */
bool st_write_stack(const struct st_writer *writer, const struct pt_regs *regs, size_t size);

#endif /* ST_STREAM_STACK_H */
