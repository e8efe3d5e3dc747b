// SPDX-License-Identifier: GPL-2.0
#include "analysis/reasons.h"

#include "util/containers.h"
#include "util/names.h"

static const char *const phrases[] = {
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
};

_Static_assert(ARRAY_SIZE(phrases) == ST_REASONS, "a new reason needs a phrase");

static const struct {
	const char *key, *phrase;
} unknown[ST_PATH_REASONS] = {
	[ST_PATH_LOST]		= { "unknown.lost", "unknown: records were lost" },
	[ST_PATH_UNWATCHED]	= { "unknown.unwatched", "outside the watched threads" },
};

unsigned int st_path_reason_bucket(unsigned int reason)
{
	return reason < ST_REASONS ? st_reason_bucket(reason) : ST_PATH_UNKNOWN;
}

const char *st_path_reason_key(unsigned int reason)
{
	return unknown[reason].key ?: st_reason_key(reason);
}

const char *st_path_reason_name(unsigned int reason)
{
	return reason < ST_REASONS ? st_reason_name(reason) : unknown[reason].key + sizeof("unknown");
}

const char *st_path_bucket_name(unsigned int bucket)
{
	return bucket < ST_BUCKETS ? st_bucket_name(bucket) : "unknown";
}

const char *st_path_reason_phrase(unsigned int reason)
{
	return unknown[reason].phrase ?: phrases[reason];
}

const char *st_ended_by_name(enum st_ended_by ended_by)
{
	static const char *const names[] = {
		[ST_ENDED_BY_TASK] = "task",		[ST_ENDED_BY_UNWATCHED] = "unwatched",
		[ST_ENDED_BY_INTERRUPT] = "interrupt",	[ST_ENDED_BY_NETWORK] = "network",
		[ST_ENDED_BY_KERNEL] = "kernel",	[ST_ENDED_BY_NOTHING] = "nothing",
	};

	return names[ended_by];
}

bool st_reason_leads_to_waker(unsigned int reason)
{
	static const bool leads[] = {
		[ST_BUCKET_ONCPU] = true,	[ST_BUCKET_ULOCK] = true,
		[ST_BUCKET_UWAIT] = true,	[ST_BUCKET_KLOCK] = true,
		[ST_BUCKET_KWAIT] = true,	[ST_BUCKET_NET] = true,
		[ST_BUCKET_DISK] = false,	[ST_BUCKET_FAULTS] = false,
	};

	_Static_assert(ARRAY_SIZE(leads) == ST_BUCKETS, "does the path go on after this new bucket?");
	return reason >= ST_REASONS || leads[st_reason_bucket(reason)];
}
