// SPDX-License-Identifier: GPL-2.0
#include "classify.h"

static const unsigned char medium_reason[] = {
	[ST_ON_NOTHING]	= ST_REASON_OTHER,
	[ST_ON_DISK]	= ST_REASON_DISK_OTHER,
	[ST_ON_PIPE]	= ST_REASON_PIPE,
	[ST_ON_TTY]	= ST_REASON_TTY,
	[ST_ON_TCP]	= ST_REASON_TCP,
	[ST_ON_UDP]	= ST_REASON_UDP,
	[ST_ON_UNIX]	= ST_REASON_UNIX,
	[ST_ON_SOCKET]	= ST_REASON_NET_OTHER,
	[ST_ON_TIMER]	= ST_REASON_SLEEP,
	[ST_ON_SIGNALS]	= ST_REASON_SIGNAL,
	[ST_ON_OTHER]	= ST_REASON_UWAIT_OTHER,
};

/* For the calls that do nothing but wait. */
static const unsigned char call_reason[ST_WAIT_USER + 1] = {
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
		if (signs->on[0] != ST_ON_DISK || (signs->on[1] == ST_ON_DISK && !signs->iowait))
			return ST_REASON_WRITE;
		return ST_REASON_READ;
	case ST_WAIT_SYNC:
		return ST_REASON_SYNC;
	case ST_WAIT_METADATA:
	case ST_WAIT_OPEN:
		return ST_REASON_METADATA;
	default:
		return ST_REASON_DISK_OTHER;
	}
}

/* Of a copy's two ends, a sleep that can be interrupted is for the peer, and others for a disk. */
static enum st_medium copy_medium(const struct st_signs *signs)
{
	enum st_medium from = signs->on[0], to = signs->on[1];

	if (!signs->interruptible && (from == ST_ON_DISK || to == ST_ON_DISK))
		return ST_ON_DISK;
	if (st_reason_net(medium_reason[to]) || from == ST_ON_DISK ||
	    (from == ST_ON_OTHER && to != ST_ON_DISK))
		return to;
	return from;
}

static enum st_reason file_reason(const struct st_signs *signs, enum st_medium medium)
{
	if (medium == ST_ON_DISK)
		return disk_reason(signs);
	if (medium == ST_ON_OTHER && !signs->interruptible)
		return ST_REASON_OTHER;
	return medium_reason[medium];
}

static enum st_reason reason_by_call(const struct st_signs *signs)
{
	switch (signs->call) {
	case ST_WAIT_READ:
	case ST_WAIT_WRITE:
	case ST_WAIT_FILE:
		return file_reason(signs, signs->on[0]);
	case ST_WAIT_COPY:
		return file_reason(signs, copy_medium(signs));
	case ST_WAIT_SYNC:
		/* Most of an fsync is spent waiting for the journal, which is no iowait. */
		return ST_REASON_SYNC;
	case ST_WAIT_METADATA:
		return signs->on[0] > ST_ON_DISK ? file_reason(signs, signs->on[0]) :
						   ST_REASON_METADATA;
	case ST_WAIT_OPEN:
		/* A FIFO's other end, a lease, a modem or a FUSE server: no sign tells which. */
		return signs->interruptible ? ST_REASON_UWAIT_OTHER : ST_REASON_METADATA;
	case ST_WAIT_EXEC:
		return ST_REASON_METADATA;
	case ST_WAIT_CLONE:
		return signs->vfork ? ST_REASON_CHILD : ST_REASON_OTHER;
	default:
		return ST_REASON_OTHER;
	}
}

/*
 * The first sign that fits wins. What fits none is never passed off as something else.
 * A sign that outranks the call must also turn st_wait_plain_row() away.
 */
enum st_reason st_classify(const struct st_signs *signs)
{
	if (signs->stopped)
		return ST_REASON_STOPPED;
	if (signs->in_tracer)
		return ST_REASON_TRACER;
	if (signs->lock)
		return signs->lock;
	if (signs->in_fault)
		return ST_REASON_FAULT;
	if (signs->in_reclaim)
		return ST_REASON_RECLAIM;
	if (signs->dirty_pause)
		return ST_REASON_DIRTY;
	/* Before iowait, which io_uring sets while it waits for a socket. */
	if (signs->interruptible && call_reason[signs->call])
		return call_reason[signs->call];
	if (signs->iowait)
		return disk_reason(signs);
	if (signs->idle)
		return ST_REASON_IDLE;
	return reason_by_call(signs);
}

unsigned int st_classify_side(const struct st_signs *signs, enum st_reason reason)
{
	if (signs->call != ST_WAIT_COPY || reason == ST_REASON_READ)
		return 0;
	return reason == ST_REASON_WRITE || reason == ST_REASON_DIRTY ||
	       medium_reason[signs->on[0]] != reason;
}

enum st_reason st_poll_reason(enum st_medium medium)
{
	return medium >= ST_ON_PIPE && medium <= ST_ON_SOCKET ? medium_reason[medium] :
								ST_REASON_POLL;
}
