/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out whether a process's memory can be read, without waiting for it for ever. */
#ifndef ST_SCOUT_H
#define ST_SCOUT_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Whether the lock on the mappings of process @pid is stuck, as a fault on a hung file system can leave it.
 * Reading its memory, or its cmdline, environ or maps, would then hang too. @tid is a live thread of it.
 */
bool st_memory_is_stuck(uint32_t pid, uint32_t tid);

#endif /* ST_SCOUT_H */
