/* SPDX-License-Identifier: GPL-2.0 */
/* What the workloads share. A helper that fails says why, and exits with EXIT_BROKEN. */
#ifndef WORKLOADS_WORKLOAD_H
#define WORKLOADS_WORKLOAD_H

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* No test expects this status of a workload that works. */
#define EXIT_BROKEN 199

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline long checked(long result, const char *file, int line, const char *text)
{
	if (result < 0)
		err(EXIT_BROKEN, "%s:%d: %s", file, line, text);
	return result;
}

/* The result of a call that fails by returning a negative number and setting errno. */
#define must(call) checked((long)(call), __FILE__, __LINE__, #call)
#define require(condition) ((void)checked((condition) ? 0 : -1, __FILE__, __LINE__, #condition))

static inline long number_in(const char *text)
{
	return strtol(text, NULL, 10);
}

static inline long long now_ns(void)
{
	struct timespec now;

	must(clock_gettime(CLOCK_MONOTONIC, &now));
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline pid_t must_fork(void)
{
	return (pid_t)must(fork());
}

/* Waits for a child, or for any if "pid" is -1. It must exit with 0. */
static inline void await_child(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, 0));
	if (status)
		errx(EXIT_BROKEN, "a child ended with wait status %#x", status);
}

static inline pthread_t start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, function, argument);
	if (errno)
		err(EXIT_BROKEN, "pthread_create");
	return thread;
}

#endif
