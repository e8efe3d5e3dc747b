// SPDX-License-Identifier: GPL-2.0
#include "classify.h"

/* A reason without its line here does not compile. */
#define FOR_ONCPU		RUNNABLE
#define FOR_RUNQUEUE		RUNNABLE
#define FOR_PREEMPTED		RUNNABLE
#define FOR_THROTTLED		RUNNABLE
#define FOR_FUTEX		MAY_IDLE_ON(FUTEX, 1)
#define FOR_FILELOCK		BLOCKED_ON(FILE)
#define FOR_SEMAPHORE		BLOCKED_ON(SEMAPHORE)
#define FOR_SLEEP		MAY_IDLE_ON(FILE, 2)
#define FOR_CHILD		MAY_IDLE_ON(FILE, 3)
#define FOR_PIPE		MAY_IDLE_ON(FILE, 4)
#define FOR_TTY			MAY_IDLE_ON(FILE, 5)
#define FOR_POLL		MAY_IDLE_ON(POLLED, 6)
#define FOR_SIGNAL		MAY_IDLE_ON(FILE, 7)
#define FOR_STOPPED		BLOCKED_ON(NONE)
#define FOR_UWAIT_OTHER		MAY_IDLE_ON(FILE, 8)
#define FOR_MUTEX		BLOCKED_ON(KERNEL_LOCK)
#define FOR_RWSEM		BLOCKED_ON(KERNEL_LOCK)
#define FOR_KSEMAPHORE		BLOCKED_ON(KERNEL_LOCK)
#define FOR_RTLOCK		BLOCKED_ON(NONE)
#define FOR_RECLAIM		BLOCKED_ON(NONE)
#define FOR_IDLE		MAY_IDLE_ON(FILE, 9)
#define FOR_TRACER		BLOCKED_ON(NONE)
#define FOR_OTHER		BLOCKED_ON(FILE)
#define FOR_TCP			MAY_IDLE_ON(FILE, 10)
#define FOR_UDP			MAY_IDLE_ON(FILE, 11)
#define FOR_UNIX		MAY_IDLE_ON(FILE, 12)
#define FOR_NET_OTHER		BLOCKED_ON(FILE)
#define FOR_READ		BLOCKED_ON(FILE)
#define FOR_WRITE		BLOCKED_ON(FILE)
#define FOR_SYNC		BLOCKED_ON(FILE)
#define FOR_METADATA		BLOCKED_ON(FILE)
#define FOR_DIRTY		BLOCKED_ON(FILE)
#define FOR_DISK_OTHER		BLOCKED_ON(FILE)
#define FOR_FAULT		BLOCKED_ON(MAPPED)

#define RUNNABLE .blocked = false
#define BLOCKED_ON(what) .blocked = true, .target = ST_TARGET_##what
#define MAY_IDLE_ON(what, slot) BLOCKED_ON(what), .idle_slot = (slot)
#define REASON_INFO(id, in, name) { .bucket = ST_BUCKET_##in, FOR_##id },

const struct st_reason_info st_reasons[ST_REASONS] = { ST_REASON_LIST(REASON_INFO) };

const struct st_medium_info st_media[ST_MEDIA] = {
	[ST_ON_NOTHING]	= { ST_REASON_OTHER },
	[ST_ON_DISK]	= { ST_REASON_DISK_OTHER },
	[ST_ON_PIPE]	= { ST_REASON_PIPE, .stream = true },
	[ST_ON_TTY]	= { ST_REASON_TTY, .stream = true },
	[ST_ON_TCP]	= { ST_REASON_TCP, .stream = true },
	[ST_ON_UDP]	= { ST_REASON_UDP, .stream = true },
	[ST_ON_UNIX]	= { ST_REASON_UNIX, .stream = true },
	[ST_ON_SOCKET]	= { ST_REASON_NET_OTHER, .stream = true },
	[ST_ON_TIMER]	= { ST_REASON_SLEEP },
	[ST_ON_SIGNALS]	= { ST_REASON_SIGNAL },
	[ST_ON_OTHER]	= { ST_REASON_UWAIT_OTHER },
};

/* For the calls that do nothing but wait. */
static const unsigned char call_reason[ST_WAIT_CLASSES] = {
	[ST_WAIT_AIO]		= ST_REASON_DISK_OTHER,
	[ST_WAIT_SLEEP]		= ST_REASON_SLEEP,
	[ST_WAIT_CHILD]		= ST_REASON_CHILD,
	[ST_WAIT_SIGNAL]	= ST_REASON_SIGNAL,
	[ST_WAIT_POLL]		= ST_REASON_POLL,
	[ST_WAIT_FUTEX]		= ST_REASON_FUTEX,
	[ST_WAIT_FILELOCK]	= ST_REASON_FILELOCK,
	[ST_WAIT_SEMAPHORE]	= ST_REASON_SEMAPHORE,
	[ST_WAIT_USER]		= ST_REASON_UWAIT_OTHER,
};

#define HAS(signs, sign) ((signs)->flags & ST_SIGN_##sign)

static enum st_reason disk_reason(const struct st_signs *signs)
{
	switch (signs->call) {
	case ST_WAIT_READ:
	case ST_WAIT_EXEC:
		return ST_REASON_READ;
	case ST_WAIT_WRITE:
		return ST_REASON_WRITE;
	case ST_WAIT_COPY:
		/* Buffered writes seldom wait for the device; reads always do. */
		if (signs->on[0] != ST_ON_DISK || (signs->on[1] == ST_ON_DISK && !HAS(signs, IOWAIT)))
			return ST_REASON_WRITE;
		return ST_REASON_READ;
	case ST_WAIT_SYNC:
		return ST_REASON_SYNC;
	case ST_WAIT_METADATA:
	case ST_WAIT_OPEN:
	case ST_WAIT_CLOSE:
		return ST_REASON_METADATA;
	default:
		return ST_REASON_DISK_OTHER;
	}
}

/* Of a copy's two ends, a sleep that can be interrupted is for the peer, and others for a disk. */
static enum st_medium copy_medium(const struct st_signs *signs)
{
	enum st_medium from = signs->on[0], to = signs->on[1];

	if (!HAS(signs, INTERRUPTIBLE) && (from == ST_ON_DISK || to == ST_ON_DISK))
		return ST_ON_DISK;
	if (st_reason_net(st_media[to].reason) || from == ST_ON_DISK ||
	    (from == ST_ON_OTHER && to != ST_ON_DISK))
		return to;
	return from;
}

static enum st_reason file_reason(const struct st_signs *signs, enum st_medium medium)
{
	if (medium == ST_ON_DISK)
		return disk_reason(signs);
	/* A pipe's data is waited for interruptibly, so this is a lock that was not seen taken. */
	if ((medium == ST_ON_OTHER || medium == ST_ON_PIPE) && !HAS(signs, INTERRUPTIBLE))
		return ST_REASON_OTHER;
	return st_media[medium].reason;
}

static enum st_reason reason_by_call(const struct st_signs *signs)
{
	switch (signs->call) {
	case ST_WAIT_READ:
	case ST_WAIT_WRITE:
	case ST_WAIT_FILE:
	case ST_WAIT_CLOSE:
		return file_reason(signs, signs->on[0]);
	case ST_WAIT_COPY:
		return file_reason(signs, copy_medium(signs));
	case ST_WAIT_SYNC:
		/* Most of an fsync is spent waiting for the journal, which is no iowait. */
		return ST_REASON_SYNC;
	case ST_WAIT_METADATA:
		return signs->on[0] ? file_reason(signs, signs->on[0]) : ST_REASON_METADATA;
	case ST_WAIT_OPEN:
		/* A FUSE server is waited for in the same way as a FIFO's other end, or a modem. */
		return HAS(signs, INTERRUPTIBLE) && signs->on[0] != ST_ON_DISK ?
		       ST_REASON_UWAIT_OTHER : ST_REASON_METADATA;
	case ST_WAIT_EXEC:
		return HAS(signs, SIBLINGS) ? ST_REASON_CHILD : ST_REASON_METADATA;
	case ST_WAIT_CLONE:
		return HAS(signs, VFORK) ? ST_REASON_CHILD : ST_REASON_OTHER;
	default:
		return ST_REASON_OTHER;
	}
}

/* The first sign that fits wins. A wait that none fits is "other". */
enum st_reason st_classify(const struct st_signs *signs)
{
	if (HAS(signs, STOPPED))
		return ST_REASON_STOPPED;
	if (HAS(signs, TRACER))
		return ST_REASON_TRACER;
	if (HAS(signs, LOCK))
		return signs->lock;
	if (HAS(signs, FAULT))
		return ST_REASON_FAULT;
	if (HAS(signs, RECLAIM))
		return ST_REASON_RECLAIM;
	if (HAS(signs, DIRTY))
		return ST_REASON_DIRTY;
	/* Before iowait, which io_uring sets while it waits for a socket. */
	if (HAS(signs, INTERRUPTIBLE) && call_reason[signs->call])
		return call_reason[signs->call];
	if (HAS(signs, IOWAIT))
		return disk_reason(signs);
	if (HAS(signs, IDLE))
		return ST_REASON_IDLE;
	return reason_by_call(signs);
}

unsigned int st_classify_side(const struct st_signs *signs, enum st_reason reason)
{
	if (signs->call != ST_WAIT_COPY || reason == ST_REASON_READ)
		return 0;
	return reason == ST_REASON_WRITE || reason == ST_REASON_DIRTY ||
	       st_media[signs->on[0]].reason != reason;
}

/*
 * glibc's and Rust's locks expect 2 or 3, or a count of readers with high bits set. Their
 * conditions expect a count of signals, and Rust's parked threads -1. Go's parked threads
 * and C++'s atomic waits expect 0, without a bitset.
 */
bool st_futex_is_condition(bool bitset, unsigned int value)
{
	if (!bitset)
		return !value;
	return value == ~0U || (value != 2 && value != 3 && value < 0x3fffffff);
}
