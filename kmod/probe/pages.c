// SPDX-License-Identifier: GPL-2.0
/*
 * Memory and the page cache. What a task does itself is added to its thread and to the
 * call that it is in. A page that it dirties gets a note, so that it pays for the bios
 * that carry the page, whoever sends them.
 *
 * Context:  any; dirtying and removal hold the mapping's lock with interrupts off.
 */
#include <linux/backing-dev.h>
#include <linux/pagemap.h>
#include <linux/swap.h>

#include "model/extent.h"
#include "name/request.h"
#include "probe/payer.h"
#include "probe/probes.h"

#define add_to_call(thread, field, count) do {			\
	struct st_call_pages *__pages = st_call_pages(thread);	\
								\
	if (__pages)						\
		__pages->field += (count);			\
} while (0)

/* As st_actor(), but not for what a probe allocates or frees. */
static struct st_task *allocator(void)
{
	return __this_cpu_read(st_pool_entered) ? NULL : st_actor();
}

void st_on_page_alloc(void *unused, struct page *page, unsigned int order, gfp_t gfp, int type)
{
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	t = page ? allocator() : NULL;
	st_for_each_counting_thread(thread, t) {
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
	st_for_each_counting_thread(thread, t) {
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
	st_for_each_counting_thread(thread, t) {
		pages = st_call_pages(thread);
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
	st_for_each_counting_thread(thread, t)
		add_to_call(thread, reclaimed, pages);
}

void st_on_dirty(void *unused, ST_DIRTIED *first, struct address_space *mapping)
{
	struct folio *folio = (struct folio *)first;
	unsigned int pages = folio_nr_pages(folio);
	struct st_thread *thread;
	struct st_task *t;
	struct st_row *row;

	st_probe_guard();
	if (!mapping || !mapping->host || !mapping_can_writeback(mapping) || !st_extents_redirty(mapping, folio))
		return;
	t = st_actor();
	st_for_each_counting_thread(thread, t) {
		add_to_call(thread, dirtied, pages);
		st_unowned_follow_fs(&thread->watch->unowned, mapping->host->i_sb);
		st_unowned_follow_cgroup(&thread->watch->unowned);
		row = st_payer_of_cache(t, thread, mapping, true);
		if (!row)
			continue;
		atomic64_add(pages, &row->dirtied);
		if (st_rows_last(thread))
			st_extents_dirty(thread->watch, row, mapping, folio);
	}
	if (t && !llist_empty(&t->unnamed))
		st_names_hasten(t);
}

/* Under io.max a worker sends the read, and no tracepoint comes nearer to it in the task than this. */
void st_on_cache(void *unused, ST_CACHED *first)
{
	struct folio *folio = (struct folio *)first;
	struct address_space *mapping = folio->mapping;
	struct st_thread *thread;
	struct st_task *t;
	struct st_row *row;

	st_probe_guard();
	t = st_actor();
	if (!t)
		return;
	t->filling = folio;
	if (!st_io_cgroup() || !mapping->host ||
	    !(S_ISBLK(mapping->host->i_mode) || mapping->host->i_sb->s_type->fs_flags & FS_REQUIRES_DEV))
		return;
	st_for_each_counting_thread(thread, t) {
		st_unowned_follow_cgroup(&thread->watch->unowned);
		row = st_payer_of_cache(t, thread, mapping, false);
		if (row && st_rows_last(thread))
			st_extents_claim(thread->watch, row, mapping, folio->index, folio_nr_pages(folio));
	}
	if (!llist_empty(&t->unnamed))
		st_names_hasten(t);
}

void st_on_uncache(void *unused, ST_CACHED *first)
{
	st_probe_guard();
	st_extents_uncache((struct folio *)first);
}
