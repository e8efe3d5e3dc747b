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

struct t_waiter {
	int watch;
	pid_t pid;
	int64_t held_ns;
	struct t_window *window;
	struct t_totals totals;		/* after t_waiter_end() */
};

#define T_BLOCK_IN(waiter, ...) do {		\
	if (!t_waiter_fork(waiter)) {		\
		__VA_ARGS__;			\
		t_waiter_exit(waiter);		\
	}					\
} while (0)

void t_waiter_init(struct t_waiter *waiter, unsigned int collect);
pid_t t_waiter_fork(struct t_waiter *waiter);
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

/*
 * The fixture "blocked". Each case runs without syscall probes and with them, because
 * the module learns names in other ways then. Between cases the machine-wide watch
 * keeps the probes attached, which is slow to do under emulation.
 */
#define T_BLOCKED_FIXTURE								\
	FIXTURE(blocked) { struct t_waiter waiter; };					\
	FIXTURE_VARIANT(blocked) { const char *watch; unsigned int collect; };		\
	FIXTURE_VARIANT_ADD(blocked, time) { "time", ST_COLLECT_TIME };			\
	FIXTURE_VARIANT_ADD(blocked, calls) { "all", T_CALLS };			\
	FIXTURE_SETUP(blocked)								\
	{										\
		t_parameter_set("watch", variant->watch);				\
		t_waiter_init(&self->waiter, variant->collect);				\
	}										\
	FIXTURE_TEARDOWN(blocked) { }

#endif
