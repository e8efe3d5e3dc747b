// SPDX-License-Identifier: GPL-2.0
/*
 * The block I/O that only a call can claim, since no tracepoint sees it in the task: a write to
 * pages that were dirty already, and direct I/O that io.max holds back. A thread's reads and
 * writes leave the fast path for this only once it has used a file that can have either.
 *
 * Context:  the syscall and io_uring probes.
 */
#include <linux/pagemap.h>

#include "model/extent.h"
#include "peek/cache.h"
#include "probe/payer.h"
#include "probe/storage.h"

/* Bounds the time spent with preemption off. */
#define MOST_PAGES 32768UL

static bool is_direct(const struct file *file)
{
	return st_peek(file->f_flags) & O_DIRECT;
}

static const struct address_space *mapping_of(const struct file *file)
{
	file = st_cache_file(file);
	return st_peek(file->f_mapping);
}

static bool has_dirty_pages(const struct file *file)
{
	const struct address_space *mapping = mapping_of(file);

	return st_peek(mapping->i_pages.xa_flags) & XA_FLAGS_MARK(PAGECACHE_TAG_DIRTY);
}

static void follow_file(struct st_thread *thread, const struct file *file)
{
	bool writes = st_peek(file->f_mode) & FMODE_WRITE;
	const struct address_space *mapping = mapping_of(file);
	const struct inode *inode = st_peek(mapping->host);
	struct st_call *call;
	unsigned int i;

	if (writes || is_direct(file))
		st_unowned_follow_cgroup(&thread->watch->unowned);
	if (writes)
		st_unowned_follow_fs(&thread->watch->unowned, st_peek(inode->i_sb));
	if (thread->follows_io || !st_rows_last(thread) || !(is_direct(file) || (writes && has_dirty_pages(file))))
		return;
	thread->follows_io = true;
	st_thread_for_each_call(call, i, thread)
		if (call->steps & ST_STEP_BYTES)
			call->steps |= ST_STEP_GENERAL;
}

/* A file can begin where a stack might, so its key is odd. */
static unsigned long key_of_file(const struct file *file)
{
	return (unsigned long)file | 1;
}

static void note_direct(struct st_thread *thread, struct st_row *row, const struct file *file, unsigned long key)
{
	const struct file *real = st_cache_file(file);
	const struct inode *inode = st_peek(real->f_inode);
	struct st_note old, note = {
		.key = key, .watch = thread->watch, .kind = ST_NOTE_DIRECT,
		.direct = { .row = row, .cgroup = st_io_cgroup(), .inode = st_peek(inode->i_ino) },
	};

	/* The root cgroup has no limits. */
	if (note.direct.cgroup && st_rows_last(thread))
		st_note_put(&note, &old);
}

/* An io_uring may be given the file, and then needs no descriptor for it. */
void st_storage_opened(struct st_thread *thread, struct st_row *row)
{
	const struct file *file = st_file_of_fd(row->key.fd);

	if (file && READ_ONCE(file->f_flags) & (O_ACCMODE | O_DIRECT))
		st_storage_submit(thread, row);
}

void st_storage_enter(struct st_thread *thread)
{
	struct st_row *row = thread->uses[ST_USE_FD0];
	const struct file *file = st_file_of_fd(row->key.fd);

	follow_file(thread, file);
	if (thread->follows_io && is_direct(file))
		note_direct(thread, row, file, st_stack_of(current->stack));
}

/* Where a write that has ended began. */
static loff_t start_of_write(const struct file *file, const struct st_call *call, const struct pt_regs *regs,
			     long bytes)
{
	const struct inode *inode = st_peek(file->f_inode);
	loff_t offset = -1;
	unsigned long args[6];

	st_arch_args(regs, call->compat, args);
	if (st_nr_of(st_call_nr(call), call->compat)->flags & ST_NR_AT_OFFSET)
		offset = call->compat ? (u64)args[4] << 32 | (u32)args[3] : args[3];
	if (offset < 0)
		return st_peek(file->f_pos) - bytes;
	return st_peek(file->f_flags) & O_APPEND ? st_peek(inode->i_size) - bytes : offset;
}

void st_storage_leave(struct st_thread *thread, const struct st_call *call, const struct pt_regs *regs,
		      long ret)
{
	struct st_row *row = thread->uses[ST_USE_FD0];
	struct st_place place;
	unsigned long pages;
	struct st_note note;
	loff_t start;

	st_note_take(st_stack_of(current->stack), ST_NOTE_DIRECT, thread->watch, &note);
	if (!regs || ret <= 0 || call->io != ST_IO_WRITE || !st_place_of_fd(current, row->key.fd, &place) ||
	    !st_file_id_equal(&place.id, &row->key.file) || is_direct(place.file) || !has_dirty_pages(place.file))
		return;
	start = start_of_write(place.file, call, regs, ret);
	pages = DIV_ROUND_UP(offset_in_page(start) + ret, PAGE_SIZE);
	if (pages > MOST_PAGES)
		st_watch_lose(thread->watch, ST_LOSS_UNATTRIBUTED, 1);
	if (start >= 0)
		st_extents_claim(thread->watch, row, mapping_of(place.file), start >> PAGE_SHIFT,
				 min(pages, MOST_PAGES));
}

/* No one sees the request end in time, so its note is on the file, and stays. */
void st_storage_submit(struct st_thread *thread, struct st_row *row)
{
	const struct file *file = st_file_of_fd(row->key.fd);

	follow_file(thread, file);
	if (is_direct(file))
		note_direct(thread, row, file, key_of_file(st_cache_file(file)));
}

struct search {
	u64 key;
	struct st_watch *watch;
	const void *cgroup;
	struct st_row *row;
	u64 inode;
};

static bool match(struct st_note *note, void *data)
{
	struct search *search = data;

	if (note->key == search->key && note->kind == ST_NOTE_DIRECT && note->watch == search->watch &&
	    note->direct.cgroup == search->cgroup) {
		search->row = note->direct.row;
		search->inode = note->direct.inode;
	}
	return false;
}

struct st_row *st_storage_requester(struct st_watch *watch, struct bio *bio, const struct st_bio_origin *origin)
{
	struct search search = { .key = origin->stack, .watch = watch, .cgroup = st_bio_cgroup(bio) };
	const struct inode *inode;

	st_notes_visit(search.key, match, &search);
	if (search.row || !origin->file)
		return search.row;
	search.key = key_of_file(origin->file);
	st_notes_visit(search.key, match, &search);
	/* It may be another file by now. */
	inode = st_peek(origin->file->f_inode);
	return search.inode == st_peek(inode->i_ino) ? search.row : NULL;
}
