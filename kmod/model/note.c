// SPDX-License-Identifier: GPL-2.0
/*
 * Notes on dirty pages and asynchronous requests. A watch's notes may take a quarter of
 * max_memory_mb, so that they leave room for rows and for other watches.
 *
 * Context:  any probe.
 * Locking:  a note is only touched under its bucket's lock, and leaves as a copy.
 * Teardown: a stopping watch sweeps its notes out. Its rows, which they point to, are
 *           freed a grace period later.
 */
#include <linux/pagemap.h>

#include "base/limits.h"
#include "model/note.h"

static struct st_hash notes __read_mostly;

static u32 bucket_of(u64 key)
{
	return hash_64(key, notes.bits);
}

static unsigned long share(void)
{
	return ((unsigned long)READ_ONCE(st_limits.memory_mb) << 20) / 4;
}

static size_t bytes_of(const struct st_note *note)
{
	return note->kind == ST_NOTE_DIRTY ? 64 : 128;
}

static void free_note(struct st_note *note, enum st_ctx ctx)
{
	st_gauge_add(&note->watch->note_bytes, -bytes_of(note), share());
	st_free(note, bytes_of(note), ctx);
}

/* Keeps a copy, or counts a loss. */
static void add(const struct st_note *note)
{
	struct st_watch *watch = note->watch;
	size_t size = bytes_of(note);
	struct st_note *kept;

	BUILD_BUG_ON(offsetofend(struct st_note, dirty) > 64 || sizeof(*note) > 128);
	if (st_pool_nearly_spent() || !st_gauge_take(&watch->note_bytes, size, share())) {
		st_watch_lose(watch, ST_LOSS_MEMORY, 1);
		return;
	}
	kept = st_alloc(size, ST_CTX_PROBE);
	if (kept) {
		memcpy(kept, note, min(size, sizeof(*note)));
		if (!READ_ONCE(watch->has_notes))
			WRITE_ONCE(watch->has_notes, true);
		if (st_hash_add(&notes, bucket_of(note->key), &kept->hash))
			return;
	}
	st_free(kept, size, ST_CTX_PROBE);
	st_gauge_add(&watch->note_bytes, -size, share());
	st_watch_lose(watch, ST_LOSS_NO_ROOM, 1);
}

bool st_note_take(u64 key, enum st_note_kind kind, const struct st_watch *watch,
		  struct st_note *copy)
{
	u32 bucket = bucket_of(key);
	struct st_note *note;
	unsigned long flags;

	if (hlist_empty(&notes.buckets[bucket]))
		return false;
	raw_spin_lock_irqsave(st_hash_lock(&notes, bucket), flags);
	hlist_for_each_entry(note, &notes.buckets[bucket], hash) {
		if (note->key == key && note->kind == kind && note->watch == watch) {
			hlist_del(&note->hash);
			break;
		}
	}
	raw_spin_unlock_irqrestore(st_hash_lock(&notes, bucket), flags);
	if (!note)
		return false;
	*copy = *note;
	free_note(note, ST_CTX_PROBE);
	return true;
}

bool st_note_put(const struct st_note *note, struct st_note *old)
{
	bool had = st_note_take(note->key, note->kind, note->watch, old);

	add(note);
	return had;
}

/* A folio is aligned to its size, so it has the same pages in each of its extents. */
#define for_each_extent(key, at, mapping, folio)					\
	for (at = (folio)->index;							\
	     key = (unsigned long)(mapping) + at / ST_EXTENT_PAGES * GOLDEN_RATIO_64,	\
	     at < (folio)->index + folio_nr_pages(folio); at += ST_EXTENT_PAGES)

static u32 pages_in_extent(struct folio *folio)
{
	unsigned int count = min_t(long, folio_nr_pages(folio), ST_EXTENT_PAGES);

	return (BIT_ULL(count) - 1) << folio->index % ST_EXTENT_PAGES;
}

static bool add_to_known(const struct st_note *new)
{
	u32 bucket = bucket_of(new->key);
	struct st_note *note;
	unsigned long flags;

	raw_spin_lock_irqsave(st_hash_lock(&notes, bucket), flags);
	hlist_for_each_entry(note, &notes.buckets[bucket], hash) {
		if (note->key == new->key && note->kind == ST_NOTE_DIRTY &&
		    note->dirty.row == new->dirty.row) {
			note->dirty.pages |= new->dirty.pages;
			break;
		}
	}
	raw_spin_unlock_irqrestore(st_hash_lock(&notes, bucket), flags);
	return note;
}

void st_notes_dirty(struct st_watch *watch, struct st_row *row, const struct address_space *mapping,
		    struct folio *folio)
{
	struct st_note note = {
		.watch = watch,
		.kind = ST_NOTE_DIRTY,
		.dirty = { .row = row, .pages = pages_in_extent(folio) },
	};
	pgoff_t at;

	for_each_extent(note.key, at, mapping, folio)
		if (!add_to_known(&note))
			add(&note);
}

static void clean_extent(u64 key, u32 pages, struct st_cleaning how)
{
	u32 bucket = bucket_of(key), count;
	struct hlist_node *next;
	struct st_note *note;
	unsigned long flags;
	struct st_row *row;
	HLIST_HEAD(emptied);

	if (hlist_empty(&notes.buckets[bucket]))
		return;
	raw_spin_lock_irqsave(st_hash_lock(&notes, bucket), flags);
	hlist_for_each_entry_safe(note, next, &notes.buckets[bucket], hash) {
		if (note->key != key || note->kind != ST_NOTE_DIRTY || !(note->dirty.pages & pages))
			continue;
		row = note->dirty.row;
		count = hweight32(note->dirty.pages & pages);
		atomic64_add(count, how.discarded ? &row->discarded : &row->written);
		atomic64_add((u64)count * how.device_bytes, &row->device_write);
		note->dirty.pages &= ~pages;
		if (!note->dirty.pages) {
			hlist_del(&note->hash);
			hlist_add_head(&note->hash, &emptied);
		}
	}
	raw_spin_unlock_irqrestore(st_hash_lock(&notes, bucket), flags);
	hlist_for_each_entry_safe(note, next, &emptied, hash)
		free_note(note, ST_CTX_PROBE);
}

void st_notes_clean(const struct address_space *mapping, struct folio *folio,
		    struct st_cleaning how)
{
	pgoff_t at;
	u64 key;

	for_each_extent(key, at, mapping, folio)
		clean_extent(key, pages_in_extent(folio), how);
}

/* Drops a watch's requests that began before a time, and at U64_MAX all its notes. */
void st_notes_sweep(struct st_watch *watch, u64 before)
{
	struct hlist_node *next;
	struct st_note *note;
	HLIST_HEAD(dropped);
	u32 bucket;

	for (bucket = 0; READ_ONCE(watch->has_notes) && bucket < BIT(notes.bits); bucket++) {
		if (hlist_empty(&notes.buckets[bucket]))
			continue;
		raw_spin_lock_irq(st_hash_lock(&notes, bucket));
		hlist_for_each_entry_safe(note, next, &notes.buckets[bucket], hash) {
			if (note->watch != watch ||
			    (before != U64_MAX &&
			     (note->kind == ST_NOTE_DIRTY || note->request.begin >= before)))
				continue;
			hlist_del(&note->hash);
			hlist_add_head(&note->hash, &dropped);
		}
		raw_spin_unlock_irq(st_hash_lock(&notes, bucket));
		cond_resched();
	}
	hlist_for_each_entry_safe(note, next, &dropped, hash) {
		/* Its result was never fetched by a syscall. */
		if (note->kind == ST_NOTE_AIO)
			st_watch_lose(watch, ST_LOSS_UNATTRIBUTED, 1);
		free_note(note, ST_CTX_SLEEP);
		cond_resched();
	}
}

int st_notes_init(void)
{
	static struct lock_class_key key;

	/* Dirty pages are bounded by memory, so the table grows with that. */
	return st_hash_init(&notes, clamp(ilog2(totalram_pages()) - 6, 16, 22), &key);
}

void st_notes_exit(void)
{
	st_hash_destroy(&notes);
}
