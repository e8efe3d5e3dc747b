/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_RECORD_LOAD_H
#define SELFTESTS_RECORD_LOAD_H

#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/types.h>

#define RECORD_LOAD_CALL SYS_sched_get_priority_max
#define RECORD_LOAD_EXEC_EVERY 20

struct record_load {
	_Atomic pid_t pid;
	_Atomic long made;
	_Atomic bool done;
	_Atomic bool stop;	/* set by the test */
};

#endif
