// SPDX-License-Identifier: GPL-2.0
/*
 * flood FILE: makes a call that never sleeps, as fast as it can, as often as it is told to.
 * FILE is a struct flood.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

#include "flood.h"
#include "workload.h"

static struct flood *flood;

static void count_signal(int signal)
{
	flood->handled++;
}

static void reach_goal(void)
{
	for (long long before = now_ns(), after; flood->made < flood->goal; before = after) {
		syscall(FLOOD_CALL, 0);
		after = now_ns();
		if (after - before > flood->longest_ns)
			flood->longest_ns = after - before;
		flood->made++;
	}
}

int main(int argc, char **argv)
{
	require(argc == 2);
	flood = mmap(NULL, sizeof(*flood), PROT_READ | PROT_WRITE, MAP_SHARED,
		     (int)must(open(argv[1], O_RDWR)), 0);
	require(flood != MAP_FAILED);
	signal(SIGUSR1, count_signal);
	flood->pid = getpid();
	while (!flood->leave) {
		sem_wait(&flood->orders);
		reach_goal();
	}
	return 0;
}
