/* SPDX-License-Identifier: GPL-2.0 */
/*
 * No call is sure to sleep: a fast disk can answer first, and on a stalled machine a timer
 * can expire first. The kernel's own count tells whether one did.
 */
#ifndef WORKLOADS_SLEEPS_H
#define WORKLOADS_SLEEPS_H

#include <err.h>
#include <sys/resource.h>

/* So many, that they are not all for the locks that sleep on PREEMPT_RT. */
#define ENOUGH_SLEEPS 12

static inline long times_slept(void)
{
	struct rusage usage;

	if (getrusage(RUSAGE_THREAD, &usage))
		err(1, "getrusage");
	return usage.ru_nvcsw;
}

/* Repeats a call until it has slept enough, not counting what is done before each try. */
#define UNTIL_IT_SLEEPS(before, ...)				\
	for (long sleeps = 0; sleeps < ENOUGH_SLEEPS;) {	\
		before;						\
		sleeps -= times_slept();			\
		__VA_ARGS__;					\
		sleeps += times_slept();			\
	}

#endif
