// SPDX-License-Identifier: GPL-2.0
/*
 * Memory and writeback. What a task does itself is added to its thread and to the
 * call that it is in. A dirty page gets a note of who dirtied it, and is charged
 * to them when a bio carries it to the device, whoever sends that.
 *
 * A filesystem that writes no page cache through bios (NFS, compression) shows a
 * folio as written only once it is dirtied again.
 *
 * Context:  any; dirtying and removal hold the mapping's lock with interrupts off.
 */
#include <linux/backing-dev.h>
#include <linux/bio.h>
#include <linux/blkdev.h>
#include <linux/pagemap.h>
#include <linux/swap.h>

#include "model/call.h"
#include "model/note.h"
#include "name/lookup.h"
#include "name/request.h"
#include "peek/vma.h"
#include "probe/marks.h"
#include "probe/probes.h"
#include "stream/stream.h"

#define for_each_counting_thread(thread, t)			\
	for (thread = first_counting(t ? st_dereference(t->threads) : NULL); thread; \
	     thread = first_counting(st_dereference(thread->next)))

static struct st_thread *first_counting(struct st_thread *thread)
{
	while (thread && !(thread->collect & ST_COLLECT_PAGES))
		thread = st_dereference(thread->next);
	return thread;
}

/* As st_actor(), but not for what a probe allocates or frees. */
static struct st_task *allocator(void)
{
	return __this_cpu_read(st_pool_entered) ? NULL : st_actor();
}

/* Where to count for the call in progress, or NULL if nobody will see it. */
static struct st_call_pages *call_pages(struct st_thread *thread)
{
	if (!thread->call || !(thread->call->steps & ST_STEP_RECORD))
		return NULL;
	thread->stream->call.paged = true;
	return &thread->stream->call.pages;
}

#define add_to_call(thread, field, count) do {			\
	struct st_call_pages *__pages = call_pages(thread);	\
								\
	if (__pages)						\
		__pages->field += (count);			\
} while (0)

void st_on_page_alloc(void *unused, struct page *page, unsigned int order, gfp_t gfp, int type)
{
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	t = page ? allocator() : NULL;
	for_each_counting_thread(thread, t) {
		thread->usage.pages_allocated += 1 << order;
		add_to_call(thread, allocated, 1 << order);
	}
}

void st_on_page_free(void *unused, struct page *page, unsigned int order)
{
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	if (current_is_kswapd() && in_task())
		atomic_add(1 << order, &st_pages_kswapd_freed);
	t = allocator();
	for_each_counting_thread(thread, t) {
		thread->usage.pages_freed += 1 << order;
		add_to_call(thread, freed, 1 << order);
	}
}

void st_on_wake_kswapd(void *unused, int node, int zone, int order, gfp_t gfp)
{
	struct st_call_pages *pages;
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	t = allocator();
	for_each_counting_thread(thread, t) {
		pages = call_pages(thread);
		/* Until the call ends this holds the count to subtract. */
		if (pages && !pages->woke_kswapd++)
			pages->kswapd_freed = atomic_read(&st_pages_kswapd_freed);
	}
}

void st_on_reclaimed(void *unused, ST_RECLAIMED_ARGS)
{
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	t = st_actor();
	for_each_counting_thread(thread, t)
		add_to_call(thread, reclaimed, pages);
}

/* The file that the call in progress moves data to or from, if it has one. */
static struct st_row *row_of_call(const struct st_thread *thread, bool write)
{
	const struct st_call *call = thread->call;

	if (!call)
		return NULL;
	if (call->io == ST_IO_URING || call->io == ST_IO_AIO_SUBMIT)
		return thread->uses[ST_USE_ASYNC];
	if (call->io == ST_IO_COPY || call->io == ST_IO_SENDFILE)
		return thread->uses[write == (call->io == ST_IO_COPY) ? ST_USE_FD1 : ST_USE_FD0];
	if (call->io == ST_IO_READ || call->io == ST_IO_WRITE || call->io == ST_IO_SYNC)
		return call->fd[0] ? thread->uses[ST_USE_FD0] : NULL;
	return NULL;
}

/* The row for the current task's I/O to this mapping, which is NULL for direct I/O. */
static struct st_row *row_of_io(struct st_task *t, struct st_thread *thread,
				const struct address_space *mapping, bool write)
{
	const struct inode *inode = mapping ? mapping->host : NULL;
	struct st_row *row = row_of_call(thread, write);
	struct st_place place;

	if (inode && sb_is_blkdev_sb(inode->i_sb) && !(row && row->type == ST_TYPE_DEVICE))
		return st_row_of_id(thread, ST_ROW_METADATA, 0);
	if (st_fault_marked(t) && st_place_of_address(t->fault.address, &place))
		return st_row_of_place(thread, &place, ST_CTX_LOCKED);
	/* Under overlayfs a plain call's inode is another; io_uring mixes requests. */
	if (row && (!inode || st_io_classes[thread->call->io].on_files ||
		    row->key.file.inode == inode->i_ino))
		return row;
	if (!inode)
		return st_row_of_id(thread, ST_ROW_OTHER_IO, 0);
	row = st_row_of_id(thread, ST_ROW_INODE, inode->i_ino);
	if (row && row != thread->spill)
		row->flags |= ST_FILE_UNCONNECTED;
	return row;
}

void st_on_dirty(void *unused, struct folio *folio, struct address_space *mapping)
{
	unsigned int pages = folio_nr_pages(folio);
	struct st_thread *thread;
	struct st_task *t;
	struct st_row *row;

	st_probe_guard();
	if (!mapping || !mapping->host || !mapping_can_writeback(mapping))
		return;
	/* It was cleaned in some way that no bio showed. */
	st_notes_clean(mapping, folio, (struct st_cleaning){});

	t = st_actor();
	for_each_counting_thread(thread, t) {
		add_to_call(thread, dirtied, pages);
		row = row_of_io(t, thread, mapping, true);
		if (!row)
			continue;
		atomic64_add(pages, &row->dirtied);
		/* Only rows that last as long as the watch can be pointed to. */
		if (!thread->overflow)
			st_notes_dirty(thread->watch, row, mapping, folio);
	}
	if (t && !llist_empty(&t->unnamed))
		st_names_hasten(t);
}

void st_on_uncache(void *unused, struct folio *folio)
{
	st_probe_guard();
	st_notes_clean(folio->mapping, folio, (struct st_cleaning){ .discarded = true });
}

/* The page cache that a bio's folio is being written back from or read into, if any. */
static struct address_space *cache_of(struct folio *folio, bool write)
{
	struct address_space *mapping = folio_test_slab(folio) || folio_test_anon(folio) ||
					folio_test_swapcache(folio) ? NULL : folio_mapping(folio);

	if (!mapping || !mapping->host)
		return NULL;
	/* Otherwise it is only the buffer of some direct I/O. */
	if (sb_is_blkdev_sb(mapping->host->i_sb) ||
	    (write ? folio_test_writeback(folio) : !folio_test_uptodate(folio)))
		return mapping;
	return NULL;
}

/* Returns the pages that the bio takes out of the page cache. */
static unsigned int write_back(struct bio *bio, unsigned int *other_bytes)
{
	struct folio *folio, *previous = NULL;
	struct address_space *mapping;
	unsigned int pages = 0;
	struct bvec_iter iter;
	struct bio_vec vec;

	bio_for_each_segment(vec, bio, iter) {
		folio = page_folio(vec.bv_page);
		mapping = cache_of(folio, true);
		if (!mapping) {
			*other_bytes += vec.bv_len;
			continue;
		}
		/* Not a journal's blocks, which /proc/vmstat does not count either. */
		pages += folio_test_writeback(folio);
		if (folio != previous)
			st_notes_clean(mapping, folio, (struct st_cleaning){
				.device_bytes = folio_test_large(folio) ? PAGE_SIZE : vec.bv_len,
			});
		previous = folio;
	}
	return pages;
}

void st_on_bio(void *unused, struct bio *bio)
{
	unsigned int bytes = bio->bi_iter.bi_size, pages = 0;
	bool write = bio_op(bio) == REQ_OP_WRITE;
	struct address_space *mapping = NULL;
	struct st_thread *thread;
	struct st_task *t;
	struct st_row *row;

	st_probe_guard();
	/* A stacked device passes on what was counted when it was handed the bio. */
	if (!bytes || (!write && bio_op(bio) != REQ_OP_READ) || current->bio_list ||
	    bio_flagged(bio, BIO_CLONED))
		return;
	if (write) {
		bytes = 0;
		pages = write_back(bio, &bytes);
		atomic_add(pages, &st_pages_written_back);
	} else {
		mapping = cache_of(page_folio(bio_page(bio)), false);
	}

	t = st_actor();
	for_each_counting_thread(thread, t) {
		if (pages)
			add_to_call(thread, cleaned, pages);
		row = bytes ? row_of_io(t, thread, mapping, write) : NULL;
		if (row)
			atomic64_add(bytes, write ? &row->device_write : &row->device_read);
	}
	if (t && !llist_empty(&t->unnamed))
		st_names_hasten(t);
}
