// SPDX-License-Identifier: GPL-2.0
/* A watch's command. It is forked first, and held back until the watch has started. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "watch/watch.h"

struct failure {
	int error;
	bool in_setup;
};

static _Noreturn void run(int channel, char *const *argv, systrace_setup_fn *setup, void *data)
{
	struct failure failure = {};
	char go;

	/* If the parent fails or is killed first, the command never runs. */
	if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
		_exit(ST_CHILD_GAVE_UP);
	failure.error = setup ? setup(data) : 0;
	failure.in_setup = failure.error;
	if (!failure.error) {
		execvp(argv[0], argv);
		failure.error = -errno;
	}
	send(channel, &failure, sizeof(failure), MSG_NOSIGNAL);
	_exit(ST_CHILD_GAVE_UP);
}

pid_t systrace_watch_fork(struct systrace_watch *watch, char *const *argv, systrace_setup_fn *setup,
			  void *data)
{
	int ends[2], pidfd, err;
	pid_t pid;

	if (watch->child.pid || watch->device.fd >= 0 || !argv[0])
		return -EINVAL;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -errno;
	pid = fork();
	if (!pid) {
		close(ends[0]);
		run(ends[1], argv, setup, data);
	}
	pidfd = pid < 0 ? -1 : (int)syscall(SYS_pidfd_open, pid, 0);
	err = -errno;
	close(ends[1]);
	if (pidfd >= 0) {
		watch->child = (struct st_child){ .pid = pid, .pidfd = pidfd, .channel = ends[0] };
		return pid;
	}
	close(ends[0]);
	if (pid > 0)
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	return err;
}

int systrace_watch_exec(struct systrace_watch *watch)
{
	struct st_child *child = &watch->child;
	struct pollfd polls[] = { { child->channel, POLLIN, 0 }, { watch->device.fd, POLLIN, 0 } };
	struct failure failure;

	if (child->channel < 0 || !watch->started)
		return -EINVAL;
	send(child->channel, "", 1, MSG_NOSIGNAL);
	/*
	 * The exec closes the channel only on its way back to user mode. Before that, long
	 * arguments can fill a ring and wait for this process to empty it. A command's
	 * records begin with its exec, so they too show that it has succeeded.
	 */
	TEMP_FAILURE_RETRY(poll(polls, watch->device.config.scope == ST_SCOPE_COMMAND ? 2 : 1, -1));
	if (recv(child->channel, &failure, sizeof(failure), MSG_DONTWAIT) != sizeof(failure))
		failure = (struct failure){};
	close(child->channel);
	child->channel = -1;
	child->setup_failed = failure.in_setup;
	return failure.error;
}
