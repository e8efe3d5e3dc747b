/* SPDX-License-Identifier: GPL-2.0 */
/* The memory through which a test commands workloads/flood, and follows it. */
#ifndef WORKLOADS_FLOOD_H
#define WORKLOADS_FLOOD_H

#include <semaphore.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/types.h>

#define FLOOD_CALL SYS_getpgid

struct flood {
	/* Set by the test, which then posts "orders". */
	_Atomic long goal;
	_Atomic bool leave;

	sem_t orders;

	_Atomic pid_t pid;
	_Atomic long made;
	_Atomic long handled;		/* times that SIGUSR1 came */
	_Atomic long long longest_ns;	/* of any one call */
};

#endif
