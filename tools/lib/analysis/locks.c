// SPDX-License-Identifier: GPL-2.0
/*
 * Whoever wakes a lock's waiter has held it since the wake-up before. So each moment of each wait is
 * charged to the next thread that wakes anybody on that lock, and a waiter that only passed the lock
 * on gets just the moment for which it had it.
 */
#include "analysis/locks.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/lock_kinds.h"
#include "util/units.h"

/* A waiter that is back this soon after a timeout never stopped waiting. */
#define RETRY_NS (2 * NS_PER_MS)

/* One futex, file or kernel lock. */
struct object {
	uint64_t ns, idle_ns;
	uint64_t longest;		/* of the waits that have a stack */
	uint32_t stack;
	bool is_futex, ended_by_exits;
	const struct st_lock_kind *kind;	/* by that stack, or NULL */
};

struct wait {
	struct st_piece piece;
	const struct st_track *waker;	/* or NULL */
	struct object *object;
	struct st_lock *lock;
	uint32_t on, stack;
	bool unfinished;
};

/* A wait's beginning or its end. */
struct change {
	uint64_t time;
	const struct wait *wait;
	bool ends;
};

struct search {
	struct st_locks *locks;
	const struct st_history *history;

	ST_ARRAY(struct wait) waits;
	struct st_dict objects, merged;
	struct st_map shared;		/* what a thread of one process woke another's on */
	struct st_map owners;		/* by a waiter's tid */
};

static bool is_lock(unsigned int reason)
{
	unsigned int bucket = st_path_reason_bucket(reason);

	return bucket == ST_BUCKET_ULOCK || bucket == ST_BUCKET_KLOCK;
}

static int list_waits(struct search *search, const struct st_track *track)
{
	st_array_for_each(span, &track->spans) {
		const struct st_wait *more = st_span_wait(search->history, span);
		struct wait wait = { st_piece_of(search->history, track, span), .on = more->on };
		bool cut = span == st_track_last(track) && track->outlasts;

		if (!is_lock(span->reason) || wait.piece.from == wait.piece.to)
			continue;
		wait.waker = more->ended_by == ST_ENDED_BY_TASK ? st_track_at(search->history, more->waker) : NULL;
		wait.unfinished = !cut && more->ended_by == ST_ENDED_BY_NOTHING;
		if (st_array_append(&search->waits, wait) ||
		    (wait.waker && wait.waker->process->pid != track->process->pid && st_map_put(&search->shared, wait.on, search)))
			return -ENOMEM;
	}
	return 0;
}

/* A futex's name is its address, and each process has an mmap_lock. */
static const void *scope_of(const struct search *search, const struct wait *wait)
{
	const char *name = st_history_name(search->history, wait->on);
	bool private = !name || wait->piece.reason == ST_REASON_FUTEX || !strcmp(name, "mmap_lock");

	return private && !(name && st_map_get(&search->shared, wait->on)) ? wait->piece.track->process : NULL;
}

static bool is_exiting(const struct st_track *track, uint64_t time)
{
	return track && track->ended && !track->execed && excess(track->end, time) < RETRY_NS;
}

static int find_object(struct search *search, struct wait *wait)
{
	const uintptr_t key[] = { (uintptr_t)scope_of(search, wait), wait->on, wait->piece.reason };
	struct object *object = st_dict_value(&search->objects, key, sizeof(key), sizeof(*object));
	uint64_t ns = wait->piece.to - wait->piece.from;

	if (!object)
		return -ENOMEM;
	wait->object = object;
	wait->stack = st_profile_stack_of(&search->locks->waiters, &wait->piece);
	object->ended_by_exits = (!object->ns || object->ended_by_exits) && is_exiting(wait->waker, wait->piece.to);
	object->is_futex = wait->piece.reason == ST_REASON_FUTEX;
	object->ns += ns;
	object->idle_ns += wait->piece.idle ? ns : 0;
	if (wait->stack && ns > object->longest) {
		object->longest = ns;
		object->stack = wait->stack;
	}
	return 0;
}

static bool is_mostly_idle(const struct object *object)
{
	return object->idle_ns > object->ns / 2;
}

static const char *plain_kind(const struct object *object, unsigned int reason)
{
	if (reason == ST_REASON_FUTEX)
		return !is_mostly_idle(object) ? "mutex" : object->ended_by_exits ? "join" : "condition";
	return reason == ST_REASON_FILELOCK ? "file" : reason == ST_REASON_SEMAPHORE ? "semaphore" : st_path_reason_key(reason);
}

/* A futex that is a thread's own serves it for many locks, and for its conditions too. */
static const struct st_lock_kind *kind_of(const struct st_stacks *stacks, const struct wait *wait)
{
	const struct st_lock_kind *usual = wait->object->kind, *own;

	if (wait->piece.reason != ST_REASON_FUTEX || !wait->stack)
		return usual;
	own = st_lock_kind_of(stacks, wait->stack, wait->piece.idle);
	return own && (own->per_thread || (usual && usual->per_thread)) ? own : usual;
}

static struct st_lock *lock_of(struct search *search, const struct wait *wait, const struct st_lock_kind *kind)
{
	const struct st_history_file *file = wait->on ? &search->history->files.items[wait->on - 1] : NULL;
	const struct st_stacks *stacks = search->locks->waiters.stacks;
	uintptr_t key[] = { (uintptr_t)wait->object, 0, 0 };
	struct st_lock *lock;

	if (kind && kind->per_thread) {
		key[0] = (uintptr_t)wait->piece.track->process;
		key[1] = st_stack_frame(stacks, st_stack_own(stacks, wait->stack ?: wait->object->stack))->function;
		key[2] = (uintptr_t)kind;
		file = NULL;
	} else if (kind && kind->paired && file && strchr(file->name, ':')) {
		key[0] = (uintptr_t)scope_of(search, wait);
		key[1] = strtoull(strchr(file->name, ':') + 1, NULL, 16) / 8;
	}
	lock = st_dict_value(&search->merged, key, sizeof(key), sizeof(*lock));
	if (lock && !lock->tag)
		*lock = (struct st_lock){
			kind ? kind->name : plain_kind(wait->object, wait->piece.reason), file, wait->piece.track->process,
			.tag = search->merged.count,
		};
	return lock;
}

static int add_wait(struct search *search, struct wait *wait)
{
	const struct st_lock_kind *kind = kind_of(search->locks->waiters.stacks, wait);
	struct st_lock *lock = lock_of(search, wait, kind);
	struct st_piece piece = wait->piece;
	uint64_t ns = piece.to - piece.from;

	if (!lock)
		return -ENOMEM;
	wait->lock = lock;
	lock->waits++;
	lock->wait_ns += ns;
	lock->idle_ns += st_lock_wait_is_idle(kind, piece.idle) ? ns : 0;
	lock->max_ns = MAX(lock->max_ns, ns);
	piece.idle = false;
	return st_profile_add(&search->locks->waiters, lock->tag, &piece);
}

/* A lock that is still held has a holder only if that could be read. It is charged where it is now. */
static int charge_owner(struct search *search, const struct wait *wait, uint64_t ns)
{
	const struct st_rec_held_by *owner = wait->unfinished ? st_map_get(&search->owners, wait->piece.track->tid) : NULL;
	const struct st_track *holder = owner ? st_history_track(search->history, owner->holder_tid) : NULL;
	struct st_lock *lock = wait->lock;
	struct st_piece now;

	*(holder ? &lock->read_ns : &lock->unknown_ns) += ns;
	if (!holder)
		return 0;
	now = st_piece_of(search->history, holder, st_track_last(holder));
	return st_profile_add_holder(&search->locks->holders, lock->tag, holder,
				     st_profile_stack_of(&search->locks->holders, &now), ns);
}

static int by_lock_and_time(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return ST_COMPARE(a->wait->lock->tag, b->wait->lock->tag) ?: ST_COMPARE(a->time, b->time) ?:
	       ST_COMPARE(b->ends, a->ends) ?: ST_COMPARE(a->wait, b->wait);
}

static int charge_holders(struct search *search, const struct change *changes, size_t count)
{
	struct st_profile *holders = &search->locks->holders;
	uint64_t waiting = 0, owed_ns = 0;
	int err = 0;

	for (const struct change *at = changes; at < changes + count && !err; at++) {
		const struct change *next = at + 1 < changes + count ? at + 1 : NULL;
		const struct wait *wait = at->wait;
		const struct st_lock *lock = wait->lock;

		if (at > changes)
			owed_ns += waiting * (at->time - at[-1].time);
		waiting += at->ends ? -1 : 1;
		if (!at->ends || !owed_ns)
			continue;
		if (wait->waker)
			err = st_profile_add_holder(holders, lock->tag, wait->waker, st_profile_waker_of(holders, &wait->piece),
						    owed_ns);
		else if (!waiting && (!next || next->wait->lock != lock || next->time - at->time > RETRY_NS))
			err = charge_owner(search, wait, owed_ns);
		else
			continue;
		owed_ns = 0;
	}
	return err;
}

static int find_holders(struct search *search, const struct systrace_totals *totals)
{
	struct change *changes = calloc(2 * search->waits.count + 1, sizeof(*changes)), *end = changes;
	int err = changes ? 0 : -ENOMEM;

	st_array_for_each(owner, &totals->owners)
		err = err ?: st_map_put(&search->owners, owner->h.tid, owner);
	for (size_t i = 0; i < search->waits.count && !err; i++) {
		const struct wait *wait = &search->waits.items[i];

		*end++ = (struct change){ wait->piece.from, wait };
		*end++ = (struct change){ wait->piece.to, wait, true };
	}
	st_sort(changes, end - changes, sizeof(*changes), by_lock_and_time);
	err = err ?: charge_holders(search, changes, end - changes);
	free(changes);
	return err;
}

static int by_time_held_up(const void *left, const void *right)
{
	const struct st_lock *a = left, *b = right;

	return ST_COMPARE(b->wait_ns - b->idle_ns, a->wait_ns - a->idle_ns) ?: ST_COMPARE(b->wait_ns, a->wait_ns) ?:
	       ST_COMPARE(a->tag, b->tag);
}

int st_locks_find(struct st_locks *locks, const struct systrace_totals *totals)
{
	struct search search = { locks, locks->waiters.history };
	int err = 0;

	st_array_for_each(track, &search.history->tracks)
		err = err ?: (*track)->hidden ? 0 : list_waits(&search, *track);
	st_array_for_each(wait, &search.waits)
		err = err ?: find_object(&search, wait);
	st_dict_for_each(entry, &search.objects) {
		struct object *object = entry->value;

		if (object && object->is_futex)
			object->kind = st_lock_kind_of(locks->waiters.stacks, object->stack, is_mostly_idle(object));
	}
	st_array_for_each(wait, &search.waits)
		err = err ?: add_wait(&search, wait);
	err = err ?: find_holders(&search, totals) ?: st_profile_finish(&locks->waiters) ?: st_profile_finish(&locks->holders);
	st_dict_for_each(entry, &search.merged)
		err = err ?: st_array_append(&locks->ranked, *(struct st_lock *)entry->value);
	st_array_sort(&locks->ranked, by_time_held_up);
	st_array_free(&search.waits);
	st_dict_free(&search.objects);
	st_dict_free(&search.merged);
	st_map_free(&search.shared);
	st_map_free(&search.owners);
	return err;
}

void st_locks_free(struct st_locks *locks)
{
	st_profile_free(&locks->waiters);
	st_profile_free(&locks->holders);
	st_array_free(&locks->ranked);
}
