// SPDX-License-Identifier: GPL-2.0
/*
 * Notes on cached pages: which row pays for the bios that carry them, and which of them it has
 * yet to see written back. The two differ. NFS cleans a page with no bio; small blocks and
 * mirrors take several bios for one. Pages are known by their place in a file, which a migration
 * or a split keeps.
 *
 * Context:  any probe, unless said otherwise.
 * Locking:  as for every note.
 */
#include <linux/pagemap.h>

#include "model/extent.h"
#include "peek/cache.h"

#define EXTENT_PAGES	32
#define SETTLE_SLACK	SZ_1M		/* of notes */

/* Some pages of a file, in one extent. */
struct span {
	u64 key;
	pgoff_t first;		/* of the extent */
	u32 pages;
};

static u64 key_offset(pgoff_t first)
{
	return first / EXTENT_PAGES * GOLDEN_RATIO_64;
}

/* Those of the pages from "from" up to "end" that are in the extent which begins at "first". */
static u32 bits_of(pgoff_t first, pgoff_t from, pgoff_t end)
{
	from = clamp(from, first, first + EXTENT_PAGES) - first;
	end = clamp(end, first, first + EXTENT_PAGES) - first;
	return BIT_ULL(end) - BIT_ULL(from);
}

#define for_each_span(span, mapping, from, count)					\
	for (span.first = round_down(from, EXTENT_PAGES);				\
	     span.key = (unsigned long)(mapping) + key_offset(span.first),		\
	     span.pages = bits_of(span.first, from, (from) + (count)), span.pages;	\
	     span.first += EXTENT_PAGES)

static bool covers(const struct st_note *note, const struct span *span)
{
	return note->key == span->key && note->kind == ST_NOTE_PAGES && note->pages.first == span->first;
}

static void count_cleaned(struct st_note *note, u32 pages, bool discarded)
{
	struct st_row *row = note->pages.row;

	pages &= note->pages.dirty;
	if (pages)
		atomic64_add(hweight32(pages), discarded ? &row->discarded : &row->written);
	note->pages.dirty &= ~pages;
}

struct taking {
	struct span span;
	struct st_watch *watch;
	struct st_row *row;
	bool dirtied;
	bool added;
};

static bool leave_owned(struct st_note *note, void *data)
{
	struct taking *taking = data;

	if (covers(note, &taking->span) && note->watch == taking->watch)
		taking->span.pages &= ~note->pages.owned;
	return false;
}

static bool add_to_known(struct st_note *note, void *data)
{
	struct taking *taking = data;

	if (covers(note, &taking->span) && note->pages.row == taking->row && !taking->added) {
		note->pages.owned |= taking->span.pages;
		note->pages.dirty |= taking->dirtied ? taking->span.pages : 0;
		taking->added = true;
	}
	return false;
}

static void take(struct taking *taking, const struct address_space *mapping, pgoff_t from, unsigned long count)
{
	for_each_span(taking->span, mapping, from, count) {
		if (!taking->dirtied)
			st_notes_visit(taking->span.key, leave_owned, taking);
		if (!taking->span.pages)
			continue;
		taking->added = false;
		st_notes_visit(taking->span.key, add_to_known, taking);
		if (!taking->added)
			st_note_add(&(struct st_note){
				.key = taking->span.key, .watch = taking->watch, .kind = ST_NOTE_PAGES,
				.pages = { .row = taking->row, .first = taking->span.first,
					   .owned = taking->span.pages,
					   .dirty = taking->dirtied ? taking->span.pages : 0 },
			});
	}
}

void st_extents_dirty(struct st_watch *watch, struct st_row *row, const struct address_space *mapping,
		      struct folio *folio)
{
	take(&(struct taking){ .watch = watch, .row = row, .dirtied = true }, mapping, folio->index,
	     folio_nr_pages(folio));
}

void st_extents_claim(struct st_watch *watch, struct st_row *row, const struct address_space *mapping,
		      pgoff_t first, unsigned long count)
{
	take(&(struct taking){ .watch = watch, .row = row }, mapping, first, count);
}

struct ending {
	struct span span;
	const struct address_space *mapping;
	bool leaving;
	bool same_owner;
	bool kept;
};

static bool end_pages(struct st_note *note, void *data)
{
	struct ending *ending = data;
	u32 pages = ending->span.pages;
	bool unwritten;

	if (!covers(note, &ending->span))
		return false;
	unwritten = note->pages.dirty & pages &&
		    st_cache_peek(ending->mapping, ending->span.first + __ffs(pages)) & ST_CACHE_TAGGED;
	if (unwritten && !ending->leaving) {
		ending->kept = true;
		return false;
	}
	count_cleaned(note, pages, unwritten);
	if (!ending->same_owner)
		note->pages.owned &= ~pages;
	return !note->pages.owned;
}

static bool end(const struct address_space *mapping, struct folio *folio, bool leaving)
{
	struct ending ending = { .mapping = mapping, .leaving = leaving };

	/* A kernel thread inside a file system is finishing another's write, as with ext4's data=journal. */
	ending.same_owner = !leaving && !(~current->flags & (PF_KTHREAD | PF_MEMALLOC_NOFS)) &&
			    S_ISREG(mapping->host->i_mode);
	for_each_span(ending.span, mapping, folio->index, folio_nr_pages(folio))
		st_notes_visit(ending.span.key, end_pages, &ending);
	return !ending.kept;
}

bool st_extents_redirty(const struct address_space *mapping, struct folio *folio)
{
	return end(mapping, folio, false);
}

void st_extents_uncache(struct folio *folio)
{
	end(folio->mapping, folio, true);
}

struct carrying {
	struct span span;	/* of the whole folio */
	struct st_watch *watch;
	u64 from, to;		/* the bytes of the file that the bio has */
	unsigned int unowned;
	bool write;
	bool cleans;
	bool last;		/* no other bio follows for this folio */
};

static unsigned int bytes_in(const struct carrying *carrying, u32 owned)
{
	pgoff_t head = carrying->from >> PAGE_SHIFT, tail = (carrying->to - 1) >> PAGE_SHIFT;
	pgoff_t first = carrying->span.first;
	unsigned int bytes = hweight32(owned & bits_of(first, head, tail + 1)) * PAGE_SIZE;

	if (owned & bits_of(first, head, head + 1))
		bytes -= offset_in_page(carrying->from);
	if (owned & bits_of(first, tail, tail + 1))
		bytes -= offset_in_page(-carrying->to);
	return bytes;
}

static bool carry_pages(struct st_note *note, void *data)
{
	struct carrying *carrying = data;
	struct st_row *row = note->pages.row;
	unsigned int bytes;

	if (!covers(note, &carrying->span) || note->watch != carrying->watch)
		return false;
	/* Two threads that claim a page at the same instant both own it. */
	bytes = min(bytes_in(carrying, note->pages.owned), carrying->unowned);
	if (bytes)
		atomic64_add(bytes, carrying->write ? &row->device_write : &row->device_read);
	carrying->unowned -= bytes;
	if (carrying->cleans)
		count_cleaned(note, carrying->span.pages, false);
	if (carrying->last)
		note->pages.owned &= ~carrying->span.pages | note->pages.dirty;
	return !note->pages.owned;
}

unsigned int st_extents_carry(struct st_watch *watch, const struct bio *bio, const struct st_bio_part *part)
{
	bool write = op_is_write(bio_op(bio));
	struct folio *folio = part->folio;
	const struct inode *inode = part->mapping->host;
	struct carrying carrying = {
		.watch = watch,
		.from = folio_pos(folio) + part->offset,
		.to = folio_pos(folio) + part->offset + part->bytes,
		.unowned = part->bytes,
		.write = write,
		/* It can be dirtied again between the start of its writeback and the bio. */
		.cleans = write && !(folio_test_writeback(folio) && folio_test_dirty(folio)),
		/* A file system that has several devices has none in its superblock. */
		.last = part->bytes == folio_size(folio) &&
			(st_peek_device(inode->i_sb->s_bdev) == st_bio_device(bio) || S_ISBLK(inode->i_mode)),
	};

	for_each_span(carrying.span, part->mapping, folio->index, folio_nr_pages(folio))
		st_notes_visit(carrying.span.key, carry_pages, &carrying);
	return carrying.unowned;
}

static bool settle_pages(struct st_note *note, void *watch)
{
	const struct address_space *mapping;
	unsigned long owned;
	unsigned int i, state;

	if (note->watch != watch || note->kind != ST_NOTE_PAGES)
		return false;
	mapping = (const void *)(unsigned long)(note->key - key_offset(note->pages.first));
	owned = note->pages.owned;
	for_each_set_bit(i, &owned, EXTENT_PAGES) {
		state = st_cache_peek(mapping, note->pages.first + i);
		if (!(state & ST_CACHE_DIRTY))
			count_cleaned(note, BIT(i), false);
		if (!state)
			note->pages.owned &= ~BIT(i);
	}
	return !note->pages.owned;
}

void st_extents_settle(struct st_watch *watch)
{
	if (watch->collect & ST_COLLECT_PAGES && READ_ONCE(watch->has_notes))
		st_notes_visit_all(settle_pages, watch);
}

void st_extents_settle_if_many(struct st_watch *watch)
{
	long bytes = st_gauge_read(&watch->note_bytes);

	watch->notes_after_settling = min(watch->notes_after_settling, bytes);
	if (bytes < min_t(long, 2 * watch->notes_after_settling + SETTLE_SLACK, st_notes_share() / 2))
		return;
	st_extents_settle(watch);
	watch->notes_after_settling = st_gauge_read(&watch->note_bytes);
}
