// SPDX-License-Identifier: GPL-2.0
/*
 * crowd LIVE ENDED PROCESSES FILES: makes rows. LIVE threads that sleep, ENDED threads that
 * come and go, and PROCESSES that each read FILES descriptors of /dev/zero and keep them open.
 * Prints "ready", and stays until its standard input ends.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

static pthread_barrier_t started;

static void wait_for_the_end(void)
{
	char byte;

	while (read(STDIN_FILENO, &byte, 1) > 0)
		;
}

static void *live(void *unused)
{
	pthread_barrier_wait(&started);
	pause();
	return NULL;
}

static void *end(void *unused)
{
	return NULL;
}

static pthread_t start(void *(*function)(void *))
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
	pthread_attr_setguardsize(&small, 0);
	if (pthread_create(&thread, &small, function, NULL))
		errx(1, "too many threads");
	return thread;
}

static _Noreturn void hold_files(long count, int ready)
{
	int zero = open("/dev/zero", O_RDONLY);
	char byte;

	if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){ count + 99, count + 99 }))
		err(1, "setrlimit");
	while (count--)
		if (read(dup(zero), &byte, 1) != 1)
			err(1, "/dev/zero");
	close(ready);
	wait_for_the_end();
	_exit(0);
}

int main(int argc, char **argv)
{
	long threads;
	int ready[2], status = 0;
	char byte;

	if (argc != 5 || pipe(ready))
		errx(2, "usage: crowd LIVE ENDED PROCESSES FILES");
	for (long i = number_in(argv[3]); i > 0; i--)
		if (!fork())
			hold_files(number_in(argv[4]), ready[1]);
	close(ready[1]);
	for (long i = number_in(argv[2]); i > 0; i--)
		pthread_join(start(end), NULL);
	threads = number_in(argv[1]);
	pthread_barrier_init(&started, NULL, threads + 1);
	while (threads--)
		start(live);
	pthread_barrier_wait(&started);
	if (read(ready[0], &byte, 1))
		err(1, "read");
	puts("ready");
	fflush(stdout);
	wait_for_the_end();
	while (wait(&status) > 0 && !status)
		;
	return status != 0;
}
