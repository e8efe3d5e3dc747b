/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Why a task left the CPU. This is a pure function of the signs that wait.c
 * gathers, and uses nothing of the kernel's, so it is unit-tested as it is.
 */
#ifndef ST_CLASSIFY_H
#define ST_CLASSIFY_H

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
	ST_WAIT_OPEN,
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
};

struct st_signs {
	bool stopped;		/* or traced, or frozen */
	bool interruptible;
	bool idle;		/* a kernel thread with nothing to do */
	bool in_tracer;		/* running this module's deferred work */
	bool in_fault;
	bool in_reclaim;
	bool dirty_pause;	/* held back for dirtying pages too fast */
	bool iowait;
	bool vfork;		/* the kind of sleep that vfork uses */
	unsigned char lock;	/* the reason for the kernel lock it wants, or 0 */
	unsigned char call;	/* enum st_wait_class */
	unsigned char on[2];	/* enum st_medium */
};

static inline bool st_reason_blocked(enum st_reason reason)
{
	return reason > ST_REASON_THROTTLED;
}

static inline bool st_reason_net(enum st_reason reason)
{
	return reason >= ST_REASON_TCP && reason <= ST_REASON_NET_OTHER;
}

/* For a task that is not runnable. */
enum st_reason st_classify(const struct st_signs *signs);

/* Which of "on" the wait is charged to. */
unsigned int st_classify_side(const struct st_signs *signs, enum st_reason reason);

/* What a poll counts as when this kind of file ends it. */
enum st_reason st_poll_reason(enum st_medium medium);

#endif /* ST_CLASSIFY_H */
