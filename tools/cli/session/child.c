// SPDX-License-Identifier: GPL-2.0
#include "child.h"

#include <errno.h>
#include <grp.h>
#include <poll.h>
#include <pwd.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/units.h"

struct refusal {
	int error;
	bool by_exec;
};

static const struct passwd *find_user(const char *name)
{
	const struct passwd *user = getpwnam(name);
	uint64_t uid;

	if (!user && parse_count(name, &uid) && uid < UINT32_MAX)
		user = getpwuid(uid);
	if (!user)
		fail("-u: there is no user '%s'\n  give a name or a uid that 'getent passwd' lists",
		     safe(name));
	return user;
}

static bool become(const struct passwd *user)
{
	return !setenv("HOME", user->pw_dir, 1) && !setenv("USER", user->pw_name, 1) &&
	       !setenv("LOGNAME", user->pw_name, 1) && !initgroups(user->pw_name, user->pw_gid) &&
	       !setgid(user->pw_gid) && !setuid(user->pw_uid);
}

static _Noreturn void run(int channel, char **argv, const struct passwd *user, bool redirect)
{
	struct refusal refusal = {};
	char go;

	/* If the tool fails or is killed first, the command never runs. */
	if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
		_exit(EXIT_FAILED);
	if (redirect)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (!user || become(user)) {
		refusal.by_exec = true;
		execvp(argv[0], argv);
	}
	refusal.error = errno;
	send(channel, &refusal, sizeof(refusal), MSG_NOSIGNAL);
	_exit(EXIT_FAILED);
}

void child_fork(struct child *child, const struct options *options, bool stdout_to_stderr)
{
	const struct passwd *user = options->user ? find_user(options->user) : NULL;
	/* Were it ignored, the kernel would throw the exit status away. */
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		fail("cannot start %s: %m\n  check 'ulimit -n'", safe(options->operands[0]));
	*child = (struct child){ .pid = fork(), .channel = ends[0], .name = options->operands[0] };
	if (child->pid < 0)
		fail("cannot start %s: %m\n  check 'ulimit -u' and free memory", safe(child->name));
	if (!child->pid) {
		close(ends[0]);
		signal(SIGCHLD, inherited);
		run(ends[1], options->operands, user, stdout_to_stderr);
	}
	close(ends[1]);
}

void child_release(struct child *child, int watch_fd)
{
	struct pollfd polls[] = { { child->channel, POLLIN, 0 }, { watch_fd, POLLIN, 0 } };
	struct refusal refusal;
	ssize_t got;

	send(child->channel, "", 1, MSG_NOSIGNAL);
	/*
	 * The exec closes the channel only on its way back to user mode. Before that, long
	 * arguments can fill a ring and wait for this process to empty it.
	 */
	TEMP_FAILURE_RETRY(poll(polls, ARRAY_SIZE(polls), -1));
	got = recv(child->channel, &refusal, sizeof(refusal), MSG_DONTWAIT);
	close(child->channel);
	if (got != sizeof(refusal))
		return;
	waitpid(child->pid, NULL, 0);
	if (!refusal.by_exec)
		fail("-u: cannot change the user: %s\n  run systrace as root", strerror(refusal.error));
	if (refusal.error == ENOENT) {
		warning("%s: command not found\n  check its name, its #! line and PATH, which sudo resets",
			safe(child->name));
		exit(EXIT_NOT_FOUND);
	}
	warning("cannot run %s: %s\n  check that it is a program, and executable by this user",
		safe(child->name), strerror(refusal.error));
	exit(EXIT_CANNOT_RUN);
}

bool child_reap(struct child *child)
{
	int status;

	if (child->pid && waitpid(child->pid, &status, WNOHANG) == child->pid) {
		child->status = WIFSIGNALED(status) ? EXIT_SIGNAL + WTERMSIG(status) :
						      WEXITSTATUS(status);
		child->pid = 0;
	}
	return !child->pid;
}
