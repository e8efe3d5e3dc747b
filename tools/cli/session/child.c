// SPDX-License-Identifier: GPL-2.0
#include "child.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/units.h"
#include "watch/watch.h"

struct setup {
	const struct passwd *user;	/* or NULL */
	sighandler_t on_child;		/* as this program inherited it */
	bool stdout_to_stderr;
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

static int set_up(void *data)
{
	const struct setup *setup = data;

	signal(SIGCHLD, setup->on_child);
	if (setup->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	return !setup->user || become(setup->user) ? 0 : -errno;
}

void child_fork(struct child *child, struct systrace_watch *watch, const struct options *options,
		bool stdout_to_stderr)
{
	struct setup setup = {
		.user = options->user ? find_user(options->user) : NULL,
		/* Were it ignored, the kernel would throw the exit status away. */
		.on_child = signal(SIGCHLD, SIG_DFL),
		.stdout_to_stderr = stdout_to_stderr,
	};
	pid_t pid = systrace_watch_fork(watch, options->operands, set_up, &setup);

	if (pid < 0)
		fail("cannot start %s: %s\n  check %s", safe(options->operands[0]), strerror(-pid),
		     pid == -EMFILE || pid == -ENFILE ? "'ulimit -n'" : "'ulimit -u' and free memory");
	*child = (struct child){ .pid = pid, .name = options->operands[0] };
}

void child_exec(struct child *child, struct systrace_watch *watch)
{
	int err = systrace_watch_exec(watch);

	if (!err)
		return;
	waitpid(child->pid, NULL, 0);
	if (watch->child.setup_failed)
		fail("-u: cannot change the user: %s\n  run systrace as root", strerror(-err));
	if (err == -ENOENT) {
		warning("%s: command not found\n  check its name, its #! line and PATH, which sudo resets",
			safe(child->name));
		exit(EXIT_NOT_FOUND);
	}
	warning("cannot run %s: %s\n  check that it is a program, and executable by this user",
		safe(child->name), strerror(-err));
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
