/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A watched child that blocks in one known way.
 *
 * The answer is known without the module. /proc shows that the child did not run
 * between two readings of the clock, which bounds its wait from below; the child
 * reads the clock around its call, which bounds it from above. Neither bound
 * depends on how busy the machine is.
 */
#ifndef SELFTESTS_WAITER_H
#define SELFTESTS_WAITER_H

#include "device.h"

/* When the child comes to be watched. */
enum t_watch_from {
	T_FROM_BIRTH,
	T_FROM_RUNNING,		/* just before its statements */
	T_FROM_ASLEEP,		/* when it has blocked in them */
};

struct t_waiter {
	enum t_watch_from from;
	unsigned int collect;
	int watch;			/* -1 until it begins */
	pid_t pid;
	int64_t held_ns;
	struct t_window *window;
	struct t_totals totals;		/* after t_waiter_end() */
};

#define T_FORK_WAITER(waiter, held, ...) do {	\
	if (!t_waiter_fork(waiter, held)) {	\
		__VA_ARGS__;			\
		t_waiter_exit(waiter);		\
	}					\
} while (0)

/* The child blocks in the statements, and the test then calls t_waiter_hold(). */
#define T_BLOCK_IN(waiter, ...) T_FORK_WAITER(waiter, true, __VA_ARGS__)
/* Its waits end by themselves, and so it is watched from before them. */
#define T_RUN_IN(waiter, ...) T_FORK_WAITER(waiter, false, __VA_ARGS__)

void t_waiter_init(struct t_waiter *waiter, unsigned int collect, enum t_watch_from from);
pid_t t_waiter_fork(struct t_waiter *waiter, bool held);
_Noreturn void t_waiter_exit(struct t_waiter *waiter);
/* Returns once the child has stayed for a while in this state, as ps shows it. */
void t_waiter_hold(struct t_waiter *waiter, char state);
/* Ends a wait in a call that a signal interrupts. */
void t_waiter_interrupt(const struct t_waiter *waiter);
/* Reaps the child, and ends the watch. */
const struct st_rec_thread *t_waiter_end(struct t_waiter *waiter);

/* These end the waiter, and explain themselves when they return false. */

/* The time held went to this reason, and to the file that matches "glob" unless that is NULL. */
bool t_waited(struct t_waiter *waiter, enum st_reason reason, const char *glob);
/* For many short waits: most of the time blocked, other than for a child, went there. */
bool t_mostly_waited(struct t_waiter *waiter, enum st_reason reason, const char *glob);

/* The module's clock and CLOCK_MONOTONIC need not tick at quite the same rate. */
#define T_AT_LEAST(ns) ((ns) - (ns) / 50)
#define T_AT_MOST(ns) ((ns) + (ns) / 50)

/* Loads the module, and keeps its probes attached between cases: switching is slow under emulation. */
void t_waiters_begin(void);

#define T_BLOCKED_MAIN						\
	int main(int argc, char **argv)				\
	{							\
		t_waiters_begin();				\
		exit(test_harness_run(argc, argv));		\
	}

/*
 * The fixture "blocked". Each case runs without syscall probes and with them, because the module
 * learns names in other ways then. And it runs under watch=none, as the tool loads the module,
 * which then knows nothing of the child before its watch.
 */
#define T_BLOCKED_FIXTURE									\
	FIXTURE(blocked) { struct t_waiter waiter; };						\
	FIXTURE_VARIANT(blocked) { const char *watch; unsigned int collect, from; };		\
	FIXTURE_VARIANT_ADD(blocked, time) { "time", ST_COLLECT_TIME, T_FROM_BIRTH };		\
	FIXTURE_VARIANT_ADD(blocked, calls) { "all", T_CALLS, T_FROM_BIRTH };			\
	FIXTURE_VARIANT_ADD(blocked, unknown) { "none", T_CALLS, T_FROM_RUNNING };		\
	FIXTURE_VARIANT_ADD(blocked, asleep) { "none", ST_COLLECT_TIME, T_FROM_ASLEEP };	\
	FIXTURE_SETUP(blocked)									\
	{											\
		t_parameter_set("watch", variant->watch);					\
		t_waiter_init(&self->waiter, variant->collect, variant->from);			\
	}											\
	FIXTURE_TEARDOWN(blocked) { }

#endif
