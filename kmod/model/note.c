// SPDX-License-Identifier: GPL-2.0
/*
 * Notes on cached pages and on requests in flight. A watch's notes may take a quarter of
 * max_memory_mb, so that they leave room for rows and for other watches.
 *
 * Context:  any probe.
 * Locking:  a note is only touched under its bucket's lock, and leaves as a copy.
 * Teardown: a stopping watch sweeps its notes out. Its rows, which they point to, are
 *           freed a grace period later.
 */
#include <linux/mm.h>

#include "base/limits.h"
#include "model/note.h"

static struct st_hash notes __read_mostly;

static u32 bucket_of(u64 key)
{
	return hash_64(key, notes.bits);
}

unsigned long st_notes_share(void)
{
	return ((unsigned long)READ_ONCE(st_limits.memory_mb) << 20) / 4;
}

static size_t bytes_of(const struct st_note *note)
{
	return note->kind == ST_NOTE_PAGES ? 64 : 128;
}

static void free_note(struct st_note *note, enum st_ctx ctx)
{
	st_gauge_add(&note->watch->note_bytes, -bytes_of(note), st_notes_share());
	st_free(note, bytes_of(note), ctx);
}

void st_note_add(const struct st_note *note)
{
	struct st_watch *watch = note->watch;
	size_t size = bytes_of(note);
	struct st_note *kept;

	BUILD_BUG_ON(offsetofend(struct st_note, pages) > 64 || sizeof(*note) > 128);
	if (st_pool_nearly_spent() || !st_gauge_take(&watch->note_bytes, size, st_notes_share())) {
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
	st_gauge_add(&watch->note_bytes, -size, st_notes_share());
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

	st_note_add(note);
	return had;
}

static void visit_bucket(u32 bucket, st_note_visitor *visit, void *data, enum st_ctx ctx)
{
	struct hlist_node *next;
	struct st_note *note;
	unsigned long flags;
	HLIST_HEAD(dropped);

	raw_spin_lock_irqsave(st_hash_lock(&notes, bucket), flags);
	hlist_for_each_entry_safe(note, next, &notes.buckets[bucket], hash) {
		if (!visit(note, data))
			continue;
		hlist_del(&note->hash);
		hlist_add_head(&note->hash, &dropped);
	}
	raw_spin_unlock_irqrestore(st_hash_lock(&notes, bucket), flags);
	hlist_for_each_entry_safe(note, next, &dropped, hash)
		free_note(note, ctx);
}

void st_notes_visit(u64 key, st_note_visitor *visit, void *data)
{
	u32 bucket = bucket_of(key);

	if (!hlist_empty(&notes.buckets[bucket]))
		visit_bucket(bucket, visit, data, ST_CTX_PROBE);
}

void st_notes_visit_all(st_note_visitor *visit, void *data)
{
	u32 bucket;

	for (bucket = 0; bucket < BIT(notes.bits); bucket++) {
		if (hlist_empty(&notes.buckets[bucket]))
			continue;
		visit_bucket(bucket, visit, data, ST_CTX_SLEEP);
		cond_resched();
	}
}

struct sweep {
	struct st_watch *watch;
	u64 before;
	u64 unfetched;		/* AIO results that no syscall has returned */
};

static bool is_swept(struct st_note *note, void *data)
{
	bool request = note->kind == ST_NOTE_URING || note->kind == ST_NOTE_AIO;
	struct sweep *sweep = data;

	if (note->watch != sweep->watch ||
	    (sweep->before != U64_MAX && (!request || note->request.begin >= sweep->before)))
		return false;
	sweep->unfetched += note->kind == ST_NOTE_AIO;
	return true;
}

/* Drops a watch's requests that began before a time, and at U64_MAX all its notes. */
void st_notes_sweep(struct st_watch *watch, u64 before)
{
	struct sweep sweep = { .watch = watch, .before = before };

	if (READ_ONCE(watch->has_notes))
		st_notes_visit_all(is_swept, &sweep);
	if (sweep.unfetched)
		st_watch_lose(watch, ST_LOSS_UNATTRIBUTED, sweep.unfetched);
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
