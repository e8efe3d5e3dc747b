// SPDX-License-Identifier: GPL-2.0
/*
 * usage: accounted CGROUP FILE COMMAND...
 * Runs the command, born in that cgroup, and copies its last /proc/PID/io to FILE. Those counters
 * include its threads, and the descendants that were waited for.
 */
#include <fcntl.h>
#include <linux/sched.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "workload.h"

int main(int argc, char **argv)
{
	struct clone_args args = { .flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD };
	char path[32], text[512];
	siginfo_t info;
	long size;
	pid_t pid;

	require(argc > 3);
	args.cgroup = must(open(argv[1], O_RDONLY | O_CLOEXEC));
	pid = (pid_t)must(syscall(SYS_clone3, &args, sizeof(args)));
	if (!pid)
		must(execvp(argv[3], argv + 3));
	must(waitid(P_PID, pid, &info, WEXITED | WNOWAIT));

	snprintf(path, sizeof(path), "/proc/%d/io", pid);
	size = must(read((int)must(open(path, O_RDONLY)), text, sizeof(text)));
	require(write((int)must(creat(argv[2], 0644)), text, size) == size);
	await_child(pid);
	return 0;
}
