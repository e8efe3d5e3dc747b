/* SPDX-License-Identifier: GPL-2.0 */
/* Small facts about a thread from /proc. It can end at any moment. */
#ifndef ST_PROCFS_H
#define ST_PROCFS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Reads the beginning of /proc/TID/NAME, and ends it with a NUL. */
bool st_proc_read(uint32_t tid, const char *name, char *text, size_t size);
/* Copies from its memory. */
bool st_proc_peek(uint32_t tid, unsigned long address, void *to, size_t size);

/* All are 0 if it is gone. */
struct st_proc_ids {
	uint32_t own_tid;	/* in its own pid namespace */
	uint64_t pid_namespace;
	uid_t owner;		/* of the files that it makes */
};

struct st_proc_ids st_proc_ids(uint32_t tid);

#endif /* ST_PROCFS_H */
