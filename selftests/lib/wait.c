// SPDX-License-Identifier: GPL-2.0
/* Clocks, and waiting on conditions. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "testlib.h"

#define LONGEST_STEP (T_MS / 2)

int64_t t_clock(clockid_t clock)
{
	struct timespec now;

	t_must(clock_gettime(clock, &now));
	return now.tv_sec * T_SECOND + now.tv_nsec;
}

int64_t t_now(void)
{
	return t_clock(CLOCK_MONOTONIC);
}

void t_sleep(int64_t ns)
{
	struct timespec left = { .tv_sec = ns / T_SECOND, .tv_nsec = ns % T_SECOND };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

/* If a guest stalls in the midst of a switch, the kernel gives the time to the wrong task. */
void t_spin(int64_t ns)
{
	int64_t last = t_clock(CLOCK_THREAD_CPUTIME_ID), now;

	for (; ns > 0; last = now) {
		for (int i = 0; i < 20000; i++)
			__asm__ volatile("");
		now = t_clock(CLOCK_THREAD_CPUTIME_ID);
		ns -= MIN(now - last, LONGEST_STEP);
	}
}

/* The pauses lengthen, so that a long wait leaves the CPU to what is waited for. */
void t_wait_step(int64_t began, const char *file, int line, const char *text)
{
	int64_t waited = t_now() - began;

	if (waited > strtol(getenv("SYSTRACE_PATIENCE") ?: "120", NULL, 10) * T_SECOND)
		t_die("%s:%d: gave up waiting for: %s", file, line, text);
	t_sleep(waited < T_SECOND ? T_MS + waited / 8 : 125 * T_MS);
}

static char *read_task_file(pid_t tid, const char *name)
{
	char *path = t_format("/proc/%d/task/%d/%s", tid, tid, name);
	char *text = t_read_file(path, NULL);

	free(path);
	return text;
}

char t_task_state(pid_t tid)
{
	char *text = read_task_file(tid, "stat");
	const char *comm_end = text ? strrchr(text, ')') : NULL;
	char state = 0;

	if (comm_end)
		state = comm_end[2];
	free(text);
	return state;
}

long t_task_syscall(pid_t tid)
{
	char *text = read_task_file(tid, "syscall"), *end = text;
	long nr = text ? strtol(text, &end, 10) : -1;

	if (end == text)
		nr = -1;
	free(text);
	return nr;
}

bool t_sleeps_in_module(pid_t tid)
{
	char *stack = read_task_file(tid, "stack");
	bool there = stack && strstr(stack, "[systrace]") && t_task_state(tid) != 'R';

	free(stack);
	return there;
}

void t_wait_state(pid_t tid, char state)
{
	t_wait_until(t_task_state(tid) == state);
}

void t_wait_syscall(pid_t tid, long nr)
{
	t_wait_until(t_task_syscall(tid) == nr && t_task_state(tid) == 'S');
}
