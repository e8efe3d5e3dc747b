// SPDX-License-Identifier: GPL-2.0
/*
 * Which of its rows the current task's block I/O belongs to. The call that it is in is only a
 * candidate: any call can read metadata, swap, or write back other files.
 *
 * Context:  the page cache's and the block layer's probes, perhaps with interrupts off.
 */
#include "name/lookup.h"
#include "peek/cache.h"
#include "peek/vma.h"
#include "probe/marks.h"
#include "probe/payer.h"

/* The disk file or block device that the call in progress moves data to or from, if it has one. */
static struct st_row *row_of_call(const struct st_thread *thread, bool write)
{
	const struct st_call *call = thread->call;
	struct st_row *row = NULL;

	if (!call)
		return NULL;
	if (call->io == ST_IO_URING || call->io == ST_IO_AIO_SUBMIT)
		row = thread->uses[ST_USE_ASYNC];
	else if (call->io == ST_IO_COPY || call->io == ST_IO_SENDFILE)
		row = thread->uses[write == (call->io == ST_IO_COPY) ? ST_USE_FD1 : ST_USE_FD0];
	else if (call->fd[0] && (call->io == ST_IO_READ || call->io == ST_IO_WRITE || call->io == ST_IO_SYNC))
		row = thread->uses[ST_USE_FD0];
	return row && row->medium == ST_ON_DISK ? row : NULL;
}

/* The inode is only peeked at. */
static bool is_row_of(const struct st_row *row, const struct inode *inode)
{
	const struct super_block *sb;
	const struct file *file;

	if (S_ISBLK(st_peek(inode->i_mode)))
		return row->type == ST_TYPE_DEVICE;
	if (row->key.file.inode == st_peek(inode->i_ino) && row->key.file.tag >> 32 == st_peek(inode->i_generation))
		return true;
	/* Under overlayfs the pages are those of another inode. */
	file = st_file_of_fd(row->key.fd);
	inode = st_peek(file->f_inode);
	sb = st_peek(inode->i_sb);
	return st_peek(sb->s_stack_depth);
}

static struct st_row *row_of_inode(struct st_thread *thread, const struct inode *inode, bool write)
{
	struct st_row *row = row_of_call(thread, write);

	return row && is_row_of(row, inode) ? row : st_row_of_inode(thread, inode);
}

static bool in_fault_on_file(const struct st_task *t, struct st_place *place)
{
	return st_fault_marked(t) && st_place_of_address(t->fault.address, place);
}

/* The mapping is only peeked at. */
struct st_row *st_payer_of_cache(struct st_task *t, struct st_thread *thread,
				 const struct address_space *mapping, bool write)
{
	const struct inode *inode = st_peek(mapping->host);
	umode_t mode = st_peek(inode->i_mode);
	struct st_place place;
	struct st_row *row;

	if (in_fault_on_file(t, &place) && st_peek(place.file->f_mapping) == mapping)
		return st_row_of_place(thread, &place, ST_CTX_LOCKED);
	if (S_ISREG(mode))
		return row_of_inode(thread, inode, write);
	/* File systems keep their own blocks in the device's cache, or in that of an inode of no type. */
	row = S_ISBLK(mode) ? row_of_call(thread, write) : NULL;
	return row && is_row_of(row, inode) ? row : st_row_of_id(thread, ST_ROW_METADATA, 0);
}

struct st_row *st_payer_of_buffer(struct st_task *t, struct st_thread *thread,
				  const struct st_bio_origin *origin, bool write, enum st_row_kind otherwise)
{
	const struct address_space *filling = write ? NULL : st_cache_filling(t->filling);
	struct st_place place;

	if (origin->file)
		return row_of_inode(thread, st_peek(origin->file->f_inode), write);
	if (!write && in_fault_on_file(t, &place))
		return st_row_of_place(thread, &place, ST_CTX_LOCKED);
	if (row_of_call(thread, write))
		return row_of_call(thread, write);
	/* A compressed file is read into other pages than those that have just been added for it. */
	return filling ? st_payer_of_cache(t, thread, filling, write) : st_row_of_id(thread, otherwise, 0);
}
