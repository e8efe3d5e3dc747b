// SPDX-License-Identifier: GPL-2.0
/*
 * The owner of a futex is read from the waiter's memory, where the kernel's PI and robust futexes and
 * glibc's mutex, rwlock and join keep a tid. That memory is the program's, so a tid counts only if it
 * is a watched thread's.
 */
#include "device/owners.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "util/procfs.h"
#include "util/scout.h"
#include "util/units.h"

#define STUCK_NS	(NS_PER_S / 2)
/* The threads whose locks are looked at, and the looks for the holders of files, in one snapshot. */
#define WAITERS_MAX	256
#define SEARCHES_MAX	4096
#define HOLDERS_MAX	8

struct thread {
	const struct st_rec_thread *record;
	struct st_proc_ids ids;
	bool has_ids, stuck, seen;
};

struct search {
	struct st_owners *owners;

	ST_ARRAY(struct thread) threads;	/* those that live */
	ST_ARRAY(struct thread *) waiters;	/* to be looked at */
	unsigned int searches, unexamined;
};

struct glibc_mutex {
	uint32_t lock, count, owner, users, kind;
};

struct glibc_rwlock {
	uint32_t readers, writers, phase_futex, writers_futex, unused[2], writer;
};

enum { MUTEX_CONTENDED = 2, MUTEX_KINDS = 1024, RWLOCK_WRITTEN = 3, RWLOCK_CONTENDED = 3 };

static uint32_t writer_of(uint32_t tid, unsigned long address)
{
	struct glibc_rwlock lock;

	return st_proc_peek(tid, address, &lock, sizeof(lock)) && (lock.readers & RWLOCK_WRITTEN) == RWLOCK_WRITTEN &&
	       !lock.unused[0] && !lock.unused[1] ? lock.writer : 0;
}

/* As the waiter's pid namespace numbers it; or 0. */
static uint32_t owner_of_futex(uint32_t tid, const struct st_blocked_call *call)
{
	const unsigned long address = call->args[0];
	const uint32_t operation = call->args[1], command = operation & FUTEX_CMD_MASK, value = call->args[2];
	struct glibc_mutex mutex;
	uint32_t word;

	if (!st_proc_peek(tid, address, &word, sizeof(word)))
		return 0;
	if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2)
		return word & FUTEX_TID_MASK;
	if ((command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) || word != value)
		return 0;
	if (value == MUTEX_CONTENDED)
		return st_proc_peek(tid, address, &mutex, sizeof(mutex)) && mutex.users && mutex.kind < MUTEX_KINDS ?
		       mutex.owner : 0;
	if (value == RWLOCK_CONTENDED)
		return writer_of(tid, address - offsetof(struct glibc_rwlock, phase_futex)) ?:
		       writer_of(tid, address - offsetof(struct glibc_rwlock, writers_futex));
	/* A robust mutex has that bit, and a join waits for the tid itself to be cleared. Neither is private. */
	if (operation & FUTEX_PRIVATE_FLAG)
		return 0;
	return value & FUTEX_WAITERS || command == FUTEX_WAIT_BITSET ? value & FUTEX_TID_MASK : 0;
}

static struct st_proc_ids ids_of(struct thread *thread)
{
	if (!thread->has_ids)
		thread->ids = st_proc_ids(thread->record->h.tid);
	thread->has_ids = true;
	return thread->ids;
}

static int add_holder(struct search *search, const struct thread *waiter, struct thread *holder, bool timed)
{
	if (holder->stuck && !holder->seen && st_array_append(&search->waiters, holder))
		return -ENOMEM;
	holder->seen = true;
	return st_array_append(search->owners, {
		{ sizeof(struct st_rec_held_by), ST_REC_HELD_BY, timed ? ST_HELD_TIMED : 0, waiter->record->h.tid },
		waiter->record->since, holder->record->h.tid,
	});
}

static int look_at_futex(struct search *search, struct thread *waiter, const struct st_blocked_call *call)
{
	const uint32_t owner = owner_of_futex(waiter->record->h.tid, call);
	const struct st_proc_ids its = owner ? ids_of(waiter) : (struct st_proc_ids){};
	const bool own_process = call->args[1] & FUTEX_PRIVATE_FLAG || !(call->args[2] & FUTEX_WAITERS || call->args[2] <= 3);

	st_array_for_each(thread, &search->threads) {
		if (!its.own_tid || (own_process && thread->record->pid != waiter->record->pid))
			continue;
		if (its.own_tid == waiter->record->h.tid ? thread->record->h.tid == owner :
		    ids_of(thread).own_tid == owner && thread->ids.pid_namespace == its.pid_namespace)
			return add_holder(search, waiter, thread, call->args[3]);
	}
	return 0;
}

static bool is_alone(const struct search *search, const struct thread *only)
{
	st_array_for_each(thread, &search->threads)
		if (thread != only && thread->record->pid == only->record->pid)
			return false;
	return true;
}

static int look_at_file(struct search *search, struct thread *waiter, const struct st_file_lock *wanted)
{
	unsigned int found = 0;
	uint32_t taker;

	st_array_for_each(thread, &search->threads) {
		bool own = thread->record->pid == waiter->record->pid;

		/* Which thread of a process has a file's lock is not known, so only others' waits count. */
		if (!thread->stuck || thread->record->h.flags & ST_THREAD_IDLE || found == HOLDERS_MAX ||
		    (thread == waiter && !is_alone(search, waiter)) || search->searches++ >= SEARCHES_MAX ||
		    !st_file_lock_held(thread->record->h.tid, wanted, own))
			continue;
		found++;
		if (add_holder(search, waiter, thread, false))
			return -ENOMEM;
	}
	taker = found ? 0 : st_file_lock_taker(wanted);
	st_array_for_each(thread, &search->threads)
		if (taker && thread->record->h.tid == taker)
			return add_holder(search, waiter, thread, true);
	return 0;
}

static int look_at(struct search *search, struct thread *waiter)
{
	const uint32_t tid = waiter->record->h.tid;
	struct st_blocked_call call;
	struct st_file_lock wanted;
	char text[256], *at;

	if (st_memory_is_stuck(waiter->record->pid, tid)) {
		search->unexamined++;
		return 0;
	}
	if (!st_proc_read(tid, "syscall", text, sizeof(text)))
		return 0;
	call.nr = strtol(text, &at, 10);
	for (size_t i = 0; i < ARRAY_SIZE(call.args); i++)
		call.args[i] = strtoul(at, &at, 16);
	if (call.nr == SYS_futex)
		return look_at_futex(search, waiter, &call);
	return st_file_lock_wanted(tid, &call, &wanted) ? look_at_file(search, waiter, &wanted) : 0;
}

static int list_threads(struct search *search, const char *snapshot, size_t size)
{
	const struct st_rec_summary *summary = (const void *)snapshot;
	const struct st_record *record;

	for (size_t at = 0; at < size; at += record->size) {
		const struct st_rec_thread *thread = (const void *)(snapshot + at);
		bool stuck;
		int err;

		record = &thread->h;
		if (record->type != ST_REC_THREAD || thread->reason == ST_REASON_ENDED)
			continue;
		stuck = (thread->reason == ST_REASON_FUTEX || thread->reason == ST_REASON_FILELOCK) &&
			excess(summary->end, thread->since) >= MIN(STUCK_NS, (summary->end - summary->begin) / 2);
		err = st_array_append(&search->threads, { thread, .stuck = stuck });
		if (err)
			return err;
	}
	return 0;
}

int st_owners_find(struct st_owners *owners, const char *snapshot, size_t size)
{
	struct search search = { owners };
	int err = list_threads(&search, snapshot, size);

	/* A join is idle, and is looked at only if somebody waits for the thread that is in it. */
	st_array_for_each(thread, &search.threads) {
		thread->seen = thread->stuck && !(thread->record->h.flags & ST_THREAD_IDLE);
		if (thread->seen)
			err = err ?: st_array_append(&search.waiters, thread);
	}
	for (size_t i = 0; i < MIN(search.waiters.count, WAITERS_MAX) && !err; i++)
		err = look_at(&search, search.waiters.items[i]);
	search.unexamined += excess(search.waiters.count, WAITERS_MAX);
	if (!err && search.unexamined)
		err = st_array_append(owners, {
			{ sizeof(struct st_rec_held_by), ST_REC_HELD_BY }, .unexamined = search.unexamined,
		});
	st_array_free(&search.threads);
	st_array_free(&search.waiters);
	return err;
}
