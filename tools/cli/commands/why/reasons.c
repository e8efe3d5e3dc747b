// SPDX-License-Identifier: GPL-2.0
/* Words for a history's reasons. */
#include "history.h"
#include "names.h"

static const char *const phrases[REASONS] = {
	[ST_REASON_ONCPU]	= "on CPU",
	[ST_REASON_RUNQUEUE]	= "waiting for a CPU",
	[ST_REASON_PREEMPTED]	= "preempted",
	[ST_REASON_THROTTLED]	= "throttled by its CPU limit",
	[ST_REASON_FUTEX]	= "in a futex wait",
	[ST_REASON_FILELOCK]	= "waiting for a file lock",
	[ST_REASON_SEMAPHORE]	= "waiting for a semaphore",
	[ST_REASON_SLEEP]	= "asleep",
	[ST_REASON_CHILD]	= "waiting for a child",
	[ST_REASON_PIPE]	= "in a pipe wait",
	[ST_REASON_TTY]		= "waiting for a terminal",
	[ST_REASON_POLL]	= "in poll",
	[ST_REASON_SIGNAL]	= "waiting for a signal",
	[ST_REASON_STOPPED]	= "stopped",
	[ST_REASON_UWAIT_OTHER]	= "in some other wait",
	[ST_REASON_MUTEX]	= "waiting for a kernel mutex",
	[ST_REASON_RWSEM]	= "waiting for a kernel rwsem",
	[ST_REASON_KSEMAPHORE]	= "waiting for a kernel semaphore",
	[ST_REASON_RTLOCK]	= "waiting for a kernel lock",
	[ST_REASON_RECLAIM]	= "reclaiming memory",
	[ST_REASON_IDLE]	= "idle",
	[ST_REASON_TRACER]	= "waiting for systrace",
	[ST_REASON_OTHER]	= "blocked in the kernel",
	[ST_REASON_TCP]		= "in a TCP wait",
	[ST_REASON_UDP]		= "in a UDP wait",
	[ST_REASON_UNIX]	= "in a socket wait",
	[ST_REASON_NET_OTHER]	= "in a network wait",
	[ST_REASON_READ]	= "in disk reads",
	[ST_REASON_WRITE]	= "in disk writes",
	[ST_REASON_SYNC]	= "in fsync",
	[ST_REASON_METADATA]	= "waiting for disk metadata",
	[ST_REASON_DIRTY]	= "throttled by writeback",
	[ST_REASON_DISK_OTHER]	= "waiting for the disk",
	[ST_REASON_FAULT]	= "in page faults",
	[REASON_LOST]		= "unknown: records were lost",
	[REASON_UNWATCHED]	= "outside the watched threads",
};

unsigned int reason_bucket(unsigned int reason)
{
	return reason < ST_REASONS ? st_reason_bucket(reason) : BUCKET_UNKNOWN;
}

const char *reason_key(unsigned int reason)
{
	if (reason < ST_REASONS)
		return st_reason_key(reason);
	return reason == REASON_LOST ? "unknown.lost" : "unknown.unwatched";
}

const char *reason_name(unsigned int reason)
{
	return reason < ST_REASONS ? st_reason_name(reason) : reason_key(reason) + sizeof("unknown");
}

const char *bucket_name(unsigned int bucket)
{
	return bucket < ST_BUCKETS ? st_bucket_name(bucket) : "unknown";
}

const char *reason_phrase(unsigned int reason)
{
	return phrases[reason] ?: reason_key(reason);
}

const char *ender_name(enum ender ender)
{
	static const char *const names[] = {
		[ENDER_TASK] = "task",		[ENDER_UNWATCHED] = "unwatched",
		[ENDER_INTERRUPT] = "interrupt", [ENDER_NETWORK] = "network",
		[ENDER_KERNEL] = "kernel",	[ENDER_NOTHING] = "nothing",
	};

	return names[ender];
}
