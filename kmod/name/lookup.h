/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_NAME_LOOKUP_H
#define ST_NAME_LOOKUP_H

#include "model/row.h"
#include "peek/socket.h"

/* Past max_files all of these give the thread's spill row, and without memory NULL. */
struct st_row *st_row_of_id(struct st_thread *thread, enum st_row_kind kind, u64 id);
/* Notes which program or library holds a futex, so that a reader can look up its symbol. */
void st_row_find_image(struct st_thread *thread, struct st_task *t, struct st_row *futex);
/* For a file that no call names. The inode is only peeked at. */
struct st_row *st_row_of_inode(struct st_thread *thread, const struct inode *inode);
struct st_row *st_row_of_stack(struct st_thread *thread, u32 hash, const unsigned long *entries,
			       unsigned int count);
struct st_row *st_row_prepare(struct st_thread *thread, struct st_row *row,
			      const struct st_place *place, enum st_ctx ctx);
/* For a socket's row: it, or a new one, named by these addresses. */
struct st_row *st_row_readdress(struct st_thread *thread, struct st_row *row, const struct st_place *place,
				const struct st_socket *socket, enum st_ctx ctx);

static inline struct st_row *st_row_of_place(struct st_thread *thread,
					     const struct st_place *place, enum st_ctx ctx)
{
	struct st_row *row = st_row_find(thread->owner, st_key_of_file(&place->id, place->fd));

	return st_row_ready(row) ? row : st_row_prepare(thread, row, place, ctx);
}

/* In a syscall probe. NULL too if the descriptor is not open. */
struct st_row *st_row_of_fd(struct st_thread *thread, int fd);

#endif /* ST_NAME_LOOKUP_H */
