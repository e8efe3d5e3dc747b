// SPDX-License-Identifier: GPL-2.0
/* Holding a child in a wait, and judging what the module made of it. */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "setups.h"
#include "waiter.h"

#define HOLD_NS (15 * T_MS)
#define MOSTLY_PERCENT 60

struct t_window {
	_Atomic int64_t before, after;
	_Atomic bool may_begin;
};

void t_waiters_begin(void)
{
	t_module_for_program("watch=time");
	t_watch_pid(t_sleeper(), ST_COLLECT_TIME);
}

void t_waiter_init(struct t_waiter *waiter, unsigned int collect, enum t_watch_from from)
{
	t_interrupt_on(SIGUSR1);
	*waiter = (struct t_waiter){
		.from = from,
		.collect = collect,
		.window = t_shared(sizeof(*waiter->window)),
		.watch = from == T_FROM_BIRTH ? t_watch_pid(getpid(), collect) : -1,
	};
}

static void watch_by_now(struct t_waiter *waiter)
{
	if (waiter->watch < 0)
		waiter->watch = t_watch_pid(waiter->pid, waiter->collect);
}

pid_t t_waiter_fork(struct t_waiter *waiter, bool held)
{
	waiter->window->may_begin = waiter->watch >= 0;
	waiter->pid = t_fork();
	if (!waiter->pid) {
		/* Blocking here would be a wait of its own. */
		while (!waiter->window->may_begin)
			sched_yield();
		waiter->window->before = t_now();
		return 0;
	}
	if (!held || waiter->from != T_FROM_ASLEEP)
		watch_by_now(waiter);
	waiter->window->may_begin = true;
	return waiter->pid;
}

void t_waiter_exit(struct t_waiter *waiter)
{
	waiter->window->after = t_now();
	_exit(0);
}

/* How often the thread has been switched in. */
static long times_run(pid_t tid)
{
	char *path = t_format("/proc/%d/schedstat", tid), *text = t_read_file(path, NULL);
	char *field = text;
	long count = 0;

	if (!text)
		t_die("%s: %m", path);
	for (int i = 0; i < 3; i++)
		count = strtol(field, &field, 10);
	free(text);
	free(path);
	return count;
}

static bool stays_in(struct t_waiter *waiter, char state)
{
	char seen = t_task_state(waiter->pid);
	int64_t began;
	long runs;

	if (seen == 'Z')
		t_die("the child ended without waiting");
	if (!waiter->window->before || seen != state)
		return false;
	runs = times_run(waiter->pid);
	/* The state is set before the switch. This reading waits for the switch itself. */
	t_task_syscall(waiter->pid);
	began = t_now();
	t_sleep(HOLD_NS);
	waiter->held_ns = t_now() - began;
	return t_task_state(waiter->pid) == state && times_run(waiter->pid) == runs;
}

void t_waiter_hold(struct t_waiter *waiter, char state)
{
	if (waiter->watch < 0)
		t_wait_until(stays_in(waiter, state));
	watch_by_now(waiter);
	t_wait_until(stays_in(waiter, state));
}

void t_waiter_interrupt(const struct t_waiter *waiter)
{
	t_must(kill(waiter->pid, SIGUSR1));
}

const struct st_rec_thread *t_waiter_end(struct t_waiter *waiter)
{
	if (!waiter->totals.summary) {
		t_reap_ok(waiter->pid);
		waiter->totals = t_watch_end(waiter->watch);
	}
	return t_thread(waiter->totals, waiter->pid);
}

static bool within(struct t_waiter *waiter, enum st_reason reason, const char *glob,
		   uint64_t least, uint64_t most)
{
	uint64_t ns = t_waiter_end(waiter)->reason_ns[reason];
	uint64_t on_file = glob ? t_file_io(waiter->totals, waiter->pid, glob).wait_ns : ns;

	if (ns >= least && ns <= most && on_file >= least && on_file <= most)
		return true;
	t_describe(waiter->totals, waiter->pid);
	fprintf(stderr, "# expected %lu to %lu ns of %s on %s\n", least, most,
		t_reason_name(reason), glob ?: "anything");
	return false;
}

bool t_waited(struct t_waiter *waiter, enum st_reason reason, const char *glob)
{
	t_waiter_end(waiter);
	if (!waiter->held_ns)
		t_die("the child was never held");
	return within(waiter, reason, glob, T_AT_LEAST(waiter->held_ns),
		      T_AT_MOST(waiter->window->after - waiter->window->before));
}

bool t_mostly_waited(struct t_waiter *waiter, enum st_reason reason, const char *glob)
{
	/* A busy machine, a helper, or the naming of a file can each outlast a fast disk. */
	static const enum st_reason left_out[] = {
		ST_REASON_ONCPU, ST_REASON_RUNQUEUE, ST_REASON_PREEMPTED, ST_REASON_CHILD,
		ST_REASON_TRACER,
	};
	const struct st_rec_thread *thread = t_waiter_end(waiter);
	uint64_t blocked = thread->lifetime_ns - t_bucket_ns(thread, ST_BUCKET_KLOCK);

	for (size_t i = 0; i < sizeof(left_out) / sizeof(*left_out); i++)
		blocked -= thread->reason_ns[left_out[i]];
	return within(waiter, reason, glob, 1 + blocked * MOSTLY_PERCENT / 100, blocked);
}
