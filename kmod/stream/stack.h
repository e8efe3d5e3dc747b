/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_STACK_H
#define ST_STREAM_STACK_H

#include "stream/stream.h"

/* Returns false if the ring had no room. */
/* Fills in a record with up to "size" bytes of the stack, and returns its size. */
size_t st_pack_stack(const struct st_user *user, struct st_rec_stack *to, const struct pt_regs *regs, size_t size);
bool st_write_stack(const struct st_writer *writer, const struct pt_regs *regs, size_t size);

#endif /* ST_STREAM_STACK_H */
