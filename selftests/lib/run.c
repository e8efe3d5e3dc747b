// SPDX-License-Identifier: GPL-2.0
/* Child processes. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "testlib.h"

pid_t t_fork(void)
{
	pid_t parent = getpid(), pid;

	fflush(NULL);
	pid = (pid_t)t_must(fork());
	if (pid)
		return pid;
	t_must(prctl(PR_SET_PDEATHSIG, SIGKILL));
	/* The parent of a new pid namespace's first process is 0. */
	if (getppid() && getppid() != parent)
		_exit(1);
	return 0;
}

int t_reap(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			t_die("waitpid %d: %m", pid);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void t_kill(pid_t pid)
{
	t_must(kill(pid, SIGKILL));
	t_reap(pid);
}

static void ignore(int signal)
{
}

void t_interrupt_on(int signal)
{
	t_must(sigaction(signal, &(struct sigaction){ .sa_handler = ignore }, NULL));
}

void t_pin(pid_t tid, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	t_must(sched_setaffinity(tid, sizeof(set), &set));
}

struct t_run t_startv(const char *const argv[])
{
	struct t_run run = {
		.out_fd = (int)t_must(memfd_create("stdout", MFD_CLOEXEC)),
		.err_fd = (int)t_must(memfd_create("stderr", MFD_CLOEXEC)),
	};

	run.pid = t_fork();
	if (run.pid)
		return run;
	t_must(dup2(run.out_fd, STDOUT_FILENO));
	t_must(dup2(run.err_fd, STDERR_FILENO));
	execvp(argv[0], (char *const *)argv);
	perror(argv[0]);
	_exit(127);
}

static char *captured(int fd)
{
	char *text;

	t_must(lseek(fd, 0, SEEK_SET));
	text = t_read_fd(fd, NULL);
	if (!text)
		t_die("reading a child's output: %m");
	close(fd);
	return text;
}

struct t_run t_finish(struct t_run run)
{
	run.status = t_reap(run.pid);
	run.out = captured(run.out_fd);
	run.err = captured(run.err_fd);
	return run;
}

json_object *t_json_of(struct t_run run)
{
	if (run.status)
		t_die("the program exited with %d: %s", run.status, run.err);
	return t_json_parse(run.out);
}
