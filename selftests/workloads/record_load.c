// SPDX-License-Identifier: GPL-2.0
/*
 * record_load MODE COUNT FILE
 *
 *   calls   sched_get_priority_max(0), (1), ... COUNT times, moving between the CPUs
 *   spawn   COUNT children in turn; child N exits with N % 256, every 20th after an exec
 *
 * FILE is a struct record_load, through which a test follows and stops the workload.
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record_load.h"
#include "workload.h"

static void calls(struct record_load *shared, long count)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);

	for (long i = 0; i < count && !shared->stop; i++) {
		if (i % 1777 == 0) {
			cpu_set_t set;

			CPU_ZERO(&set);
			CPU_SET(i / 1777 % cpus, &set);
			sched_setaffinity(0, sizeof(set), &set);
		}
		syscall(RECORD_LOAD_CALL, i);
		shared->made = i + 1;
	}
}

static int spawn(const char *program, long count)
{
	for (volatile long i = 0; i < count; i++) {
		char number[24];
		pid_t child;
		int status;

		snprintf(number, sizeof(number), "%ld", i);
		child = vfork(); /* NOLINT: a fork is slow under emulation */
		if (!child) {
			if (i % RECORD_LOAD_EXEC_EVERY == 0)
				execl(program, "child", number, NULL);
			_exit((int)(i % 256));
		}
		if (child < 0 || waitpid(child, &status, 0) != child)
			return 1;
	}
	return 0;
}

int main(int argc, char **argv)
{
	struct record_load *shared;
	int status = 0;

	if (argc != 4)
		return argc == 2 ? (int)(number_in(argv[1]) % 256) : 2;
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED,
		      open(argv[3], O_RDWR), 0);
	if (shared == MAP_FAILED)
		return 2;
	shared->pid = getpid();
	if (!strcmp(argv[1], "calls"))
		calls(shared, number_in(argv[2]));
	else
		status = spawn(argv[0], number_in(argv[2]));
	shared->done = true;
	return status;
}
