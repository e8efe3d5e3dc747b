// SPDX-License-Identifier: GPL-2.0
/*
 * Notes on dirty folios and asynchronous requests, by address.
 *
 * Context:  any probe.
 * Locking:  a note is only touched under its bucket's lock, and leaves as a copy.
 * Teardown: a stopping watch sweeps its notes out, then waits for the probes that
 *           may have taken one, before the rows that they point to are freed.
 */
#include "base/pool.h"
#include "io/note.h"

#define NOTE_HASH_BITS 16

static struct st_hash notes __read_mostly;

static struct st_note *unlink_note(u32 bucket, u64 key, enum st_note_kind kind,
				   const struct st_watch *watch)
{
	struct st_note *note;

	lockdep_assert_held(st_hash_lock(&notes, bucket));
	hlist_for_each_entry(note, &notes.buckets[bucket], hash) {
		if (note->key == key && note->kind == kind && (!watch || note->watch == watch)) {
			hlist_del(&note->hash);
			return note;
		}
	}
	return NULL;
}

static bool take(u64 key, enum st_note_kind kind, const struct st_watch *watch,
		 struct st_note *copy, struct st_note *successor)
{
	u32 bucket = hash_64(key, NOTE_HASH_BITS);
	raw_spinlock_t *lock = st_hash_lock(&notes, bucket);
	struct st_note *note;
	unsigned long flags;

	if (!successor && hlist_empty(&notes.buckets[bucket]))
		return false;
	raw_spin_lock_irqsave(lock, flags);
	note = unlink_note(bucket, key, kind, watch);
	if (successor)
		hlist_add_head(&successor->hash, &notes.buckets[bucket]);
	raw_spin_unlock_irqrestore(lock, flags);
	if (!note)
		return false;
	*copy = *note;
	st_free(note, sizeof(*note), ST_CTX_PROBE);
	return true;
}

bool st_note_put(const struct st_note *note, struct st_note *old, enum st_ctx ctx)
{
	struct st_note *kept = st_alloc(sizeof(*kept), ctx);

	if (kept)
		*kept = *note;
	else
		st_watch_lose(note->watch, ST_LOSS_MEMORY, 1);
	if (!READ_ONCE(note->watch->has_notes))
		WRITE_ONCE(note->watch->has_notes, true);
	return take(note->key, note->kind, note->watch, old, kept);
}

bool st_note_take(u64 key, enum st_note_kind kind, const struct st_watch *watch,
		  struct st_note *note)
{
	return take(key, kind, watch, note, NULL);
}

/* Drops a watch's requests that began before a time, and at U64_MAX all its notes. */
void st_notes_sweep(struct st_watch *watch, u64 before)
{
	struct hlist_node *next;
	struct st_note *note;
	HLIST_HEAD(dropped);
	u32 bucket;

	for (bucket = 0; READ_ONCE(watch->has_notes) && bucket < BIT(NOTE_HASH_BITS); bucket++) {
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
		st_free(note, sizeof(*note), ST_CTX_SLEEP);
		cond_resched();
	}
}

int st_notes_init(void)
{
	static struct lock_class_key key;

	return st_hash_init(&notes, NOTE_HASH_BITS, &key);
}

void st_notes_exit(void)
{
	st_hash_destroy(&notes);
}
