/* SPDX-License-Identifier: GPL-2.0 */
/* Who holds the locks that threads are stuck on. Only the running programs can tell, so a snapshot notes it. */
#ifndef ST_DEVICE_OWNERS_H
#define ST_DEVICE_OWNERS_H

#include <sys/types.h>

#include "systrace_records.h"
#include "util/containers.h"

#define ST_REC_HELD_BY (ST_REC_USER + 3)
#define ST_HELD_TIMED 1		/* the wait has a deadline */

/* A thread may have several, since a file's lock can be shared and belongs to no one thread. */
struct st_rec_held_by {
	struct st_record h;	/* tid: the waiter's */
	uint64_t since;		/* as in its THREAD */
	uint32_t holder_tid;
	uint32_t unexamined;	/* in a record of its own: stuck threads that were too many, or not readable */
};

struct st_owners {
	struct st_rec_held_by *items;
	size_t count, room;
};

/* For the module's own records of a snapshot that was taken just now. Returns 0 or -ENOMEM. */
int st_owners_find(struct st_owners *owners, const char *snapshot, size_t size);

/* A thread's call, from /proc/TID/syscall. */
struct st_blocked_call {
	long nr;
	unsigned long args[6];
};

/* file_locks.c */

struct st_file_lock {
	dev_t device;
	ino_t inode;
	int fd;
	enum { ST_LOCK_FLOCK, ST_LOCK_POSIX, ST_LOCK_OFD } family;
	bool writes;
	uint64_t first, last;
};

/* Whether the call waits for one. */
bool st_file_lock_wanted(uint32_t tid, const struct st_blocked_call *call, struct st_file_lock *lock);
/* Whether that thread's process has a lock that keeps the @wanted one out. @own: it is the waiter's process. */
bool st_file_lock_held(uint32_t tid, const struct st_file_lock *wanted, bool own);
/* The process that took such a lock, by /proc/locks; or 0. */
uint32_t st_file_lock_taker(const struct st_file_lock *wanted);

#endif /* ST_DEVICE_OWNERS_H */
