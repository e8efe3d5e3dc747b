/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Why a task left the CPU. This is a pure function of the signs that probe/wait.c
 * gathers, and uses nothing of the kernel's, so it is unit-tested as it is.
 */
#ifndef ST_PEEK_CLASSIFY_H
#define ST_PEEK_CLASSIFY_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdbool.h>
#endif

#include "../uapi/systrace_names.h"

/* What a syscall waits for. */
enum st_wait_class {
	ST_WAIT_UNKNOWN,	/* or no syscall */
	ST_WAIT_READ,
	ST_WAIT_WRITE,
	ST_WAIT_COPY,		/* reads "on[0]" and writes "on[1]" */
	ST_WAIT_FILE,		/* something else to a descriptor: accept, ioctl */
	ST_WAIT_SYNC,
	ST_WAIT_METADATA,
	ST_WAIT_OPEN,		/* "on[0]" is where its lookup has got to */
	ST_WAIT_CLOSE,
	ST_WAIT_EXEC,
	ST_WAIT_AIO,
	ST_WAIT_SLEEP,
	ST_WAIT_CHILD,
	ST_WAIT_CLONE,
	ST_WAIT_SIGNAL,
	ST_WAIT_POLL,
	ST_WAIT_FUTEX,
	ST_WAIT_FILELOCK,
	ST_WAIT_SEMAPHORE,
	ST_WAIT_USER,		/* something else that programs ask to wait for */
	ST_WAIT_CLASSES
};

/* What is behind a descriptor. */
enum st_medium {
	ST_ON_NOTHING,
	ST_ON_DISK,
	ST_ON_PIPE,
	ST_ON_TTY,
	ST_ON_TCP,
	ST_ON_UDP,
	ST_ON_UNIX,
	ST_ON_SOCKET,
	ST_ON_TIMER,
	ST_ON_SIGNALS,
	ST_ON_OTHER,
	ST_MEDIA
};

struct st_medium_info {
	unsigned char reason;	/* of a wait on it */
	bool stream;		/* a pipe, terminal or socket: a poll that it ends has that reason */
};

/* What a wait is charged to. */
enum st_target {
	ST_TARGET_NONE,
	ST_TARGET_FILE,		/* of the call */
	ST_TARGET_POLLED,
	ST_TARGET_MAPPED,	/* the file at the faulting address */
	ST_TARGET_KERNEL_LOCK,
	ST_TARGET_FUTEX,
	ST_TARGET_SEMAPHORE,
};

#define ST_IDLE_SLOTS 12

struct st_reason_info {
	unsigned char bucket;	/* enum st_bucket */
	bool blocked;		/* neither running nor runnable */
	unsigned char target;	/* enum st_target */
	unsigned char idle_slot;	/* if such a wait can be idle: its place among those, from 1 */
};

extern const struct st_medium_info st_media[ST_MEDIA];
extern const struct st_reason_info st_reasons[ST_REASONS];

enum st_sign {
	ST_SIGN_INTERRUPTIBLE	= 1 << 0,
	ST_SIGN_STOPPED		= 1 << 1,	/* or traced, or frozen */
	ST_SIGN_TRACER		= 1 << 2,	/* in this module's task work */
	ST_SIGN_LOCK		= 1 << 3,	/* it contends for a kernel lock */
	ST_SIGN_FAULT		= 1 << 4,
	ST_SIGN_RECLAIM		= 1 << 5,
	ST_SIGN_DIRTY		= 1 << 6,	/* paused for dirtying pages too fast */
	ST_SIGN_IOWAIT		= 1 << 7,
	ST_SIGN_IDLE		= 1 << 8,	/* a kernel thread or worker with nothing to do */
	ST_SIGN_VFORK		= 1 << 9,	/* the kind of sleep that vfork uses */
	ST_SIGN_NO_CALL		= 1 << 10,	/* a kernel thread, or exiting */
	ST_SIGN_SIBLINGS	= 1 << 11,	/* in an exec, until its other threads have died */
};

struct st_signs {
	unsigned int flags;	/* enum st_sign */
	unsigned char lock;	/* with ST_SIGN_LOCK: its enum st_reason */
	unsigned char call;	/* enum st_wait_class */
	unsigned char on[2];	/* enum st_medium */
};

static inline bool st_reason_blocked(enum st_reason reason)
{
	return st_reasons[reason].blocked;
}

/* Runnable, and kept from a CPU only by whoever has it. */
static inline bool st_reason_queued(enum st_reason reason)
{
	return reason == ST_REASON_RUNQUEUE || reason == ST_REASON_PREEMPTED;
}

static inline bool st_reason_net(enum st_reason reason)
{
	return st_reasons[reason].bucket == ST_BUCKET_NET;
}

/* For a task that is not runnable. */
enum st_reason st_classify(const struct st_signs *signs);

/* Which of "on" the wait is charged to. */
unsigned int st_classify_side(const struct st_signs *signs, enum st_reason reason);

/*
 * Whether a private futex is a condition or a semaphore, going by the value that it is
 * expected to hold. "bitset" is for FUTEX_WAIT_BITSET.
 */
bool st_futex_is_condition(bool bitset, unsigned int value);

/* What a poll counts as when this kind of file ends it. */
static inline enum st_reason st_poll_reason(enum st_medium medium)
{
	return st_media[medium].stream ? st_media[medium].reason : ST_REASON_POLL;
}

#endif /* ST_PEEK_CLASSIFY_H */
