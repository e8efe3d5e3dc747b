// SPDX-License-Identifier: GPL-2.0
/* trace_loop THREADS N: each thread closes -1, -2 and so on to -N, so a trace shows any gap. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "workload.h"

#define THREADS_MAX 16

static long calls;

static void *count_down(void *unused)
{
	for (int i = 1; i <= calls; i++)
		close(-i);
	return NULL;
}

int main(int argc, char **argv)
{
	long count = argc == 3 ? number_in(argv[1]) : 0;
	pthread_t threads[THREADS_MAX];

	if (count < 1 || count > THREADS_MAX)
		return 2;
	calls = number_in(argv[2]);
	for (long i = 0; i < count; i++)
		threads[i] = start_thread(count_down, NULL);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
