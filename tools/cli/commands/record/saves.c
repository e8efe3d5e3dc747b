// SPDX-License-Identifier: GPL-2.0
#include "saves.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/text.h"
#include "print/saved.h"

#define SLOW_NS		(5 * NS_PER_S)
#define GIVE_UP_SECONDS	30		/* for the composer, while the writer takes nothing */
#define POLL_US		20000
#define NOT_PRUNED	255		/* the writer's exit status; any other is an errno */

#define for_each_save(save, saves) \
	for (__auto_type save = (saves)->slots; save < (saves)->slots + SAVES_AT_ONCE; save++)

bool saves_busy(const struct saves *saves)
{
	for_each_save(save, saves)
		if (save->path && save->composer.running)
			return true;
	return false;
}

bool saves_own(uint32_t pid, void *saves)
{
	for_each_save(save, (struct saves *)saves)
		if (save->path && (save->composer.pid == (pid_t)pid || save->writer.pid == (pid_t)pid))
			return true;
	return false;
}

static int compose(struct saves *saves, struct st_cut *cut, const int channel[2])
{
	const struct timeval patience = { GIVE_UP_SECONDS };

	close(channel[0]);
	close(saves->device);
	setsockopt(channel[1], SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	return -st_flight_write(saves->flight, cut, channel[1]);
}

static int write_out(struct saves *saves, const char *path, const int channel[2])
{
	int error;

	st_flight_shed(saves->flight);
	dup2(channel[0], STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	error = folder_put(path, STDIN_FILENO);
	return error ?: saves->folder.max_saves && folder_prune(&saves->folder, path) ? NOT_PRUNED : 0;
}

/* Returns true in the child. A signal that stops the recorder does not stop it, and nobody waits for its output. */
static bool split(struct save_child *child)
{
	sigset_t all, before;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	child->pid = fork();
	if (!child->pid) {
		close(STDOUT_FILENO);
		close(STDERR_FILENO);
		return true;
	}
	child->running = child->pid > 0;
	child->status = child->running ? 0 : W_EXITCODE(errno, 0);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return false;
}

static void tell_lost(const char *cause, const char *why, const char *cure)
{
	warning("warning: a save is lost: %s\n  it was due because %s\n  %s; recording goes on", why, cause, cure);
}

static char *describe(const struct st_cut *cut)
{
	char *cause = saved_cause(&cut->saved, &cut->stalls, NULL);
	char *text = format_text("%s (the last %s%s)", cause, human_time(cut->end - cut->begin).text,
				 cut->saved.h.flags & ST_SAVED_CUT ? ", cut short by --max-size" : "");

	free(cause);
	return text;
}

void saves_start(struct saves *saves, struct st_cut *cut)
{
	struct save *save = NULL;
	char *cause = describe(cut);
	int channel[2];

	for_each_save(slot, saves)
		save = slot->path ? save : slot;
	if (!save || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel)) {
		tell_lost(cause, save ? strerror(errno) : "the earlier ones are not written yet",
			  save ? "check 'ulimit -n'" : "check the folder's file system");
		free(cause);
		return;
	}
	*save = (struct save){ folder_name_save(&saves->folder, cut), cause, .began = monotonic_ns() };
	if (split(&save->writer))
		_exit(write_out(saves, save->path, channel));
	if (save->writer.running && split(&save->composer))
		_exit(compose(saves, cut, channel));
	close(channel[0]);
	close(channel[1]);
}

static void reap(struct save_child *child)
{
	if (child->running && waitpid(child->pid, &child->status, WNOHANG))
		child->running = false;
}

void saves_reap(struct saves *saves)
{
	for_each_save(save, saves) {
		reap(&save->composer);
		reap(&save->writer);
	}
}

static void tell_failure(const struct save *save, int status)
{
	const int error = WEXITSTATUS(status);
	char *why = format_text("cannot write %s: %s", safe(save->path), WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) :
				error == EAGAIN ? "the folder does not answer" : strerror(error));

	tell_lost(save->cause, why, WIFSIGNALED(status) || error == ENOMEM ? "free some memory, or lower --max-size" :
		  error == ENOSPC || error == EDQUOT ? "make room, or give --max-saves or --compress" : "check the folder");
	free(why);
}

static void tell_outcome(const struct saves *saves, const struct save *save)
{
	const int written = save->writer.status;

	if (written && written != W_EXITCODE(NOT_PRUNED, 0)) {
		tell_failure(save, written == W_EXITCODE(ECANCELED, 0) ? save->composer.status : written);
		return;
	}
	if (!saves->quiet)
		warning("saved %s\n  because %s", safe(save->path), save->cause);
	if (written)
		warning("warning: cannot remove the older saves in %s\n  check who owns them and the folder", safe(saves->folder.path));
}

void saves_tell(struct saves *saves)
{
	for_each_save(save, saves) {
		if (!save->path)
			continue;
		if (save->composer.running || save->writer.running) {
			if (!save->told_slow && monotonic_ns() > save->began + SLOW_NS) {
				warning("warning: %s is not written after %s\n  check whether its file system is frozen or stalled",
					safe(save->path), human_time(SLOW_NS).text);
				save->told_slow = true;
			}
			continue;
		}
		tell_outcome(saves, save);
		free(save->path);
		free(save->cause);
		*save = (struct save){};
	}
}

static uint64_t cpu_used(const struct save_child *child)
{
	struct timespec used = {};
	clockid_t clock;

	if (child->running && !clock_getcpuclockid(child->pid, &clock))
		clock_gettime(clock, &used);
	return child->running + used.tv_sec * NS_PER_S + used.tv_nsec;
}

/* It grows while any child works, and is 0 once there is none. */
static uint64_t progress(const struct saves *saves)
{
	uint64_t sum = 0;

	for_each_save(save, saves)
		sum += cpu_used(&save->composer) + cpu_used(&save->writer);
	return sum;
}

void saves_wait(struct saves *saves)
{
	for (uint64_t seen = 0, since = 0;; usleep(POLL_US)) {
		uint64_t done, now = monotonic_ns();

		saves_reap(saves);
		saves_tell(saves);
		done = progress(saves);
		since = done == seen ? since : now;
		seen = done;
		if (!done || now > since + SLOW_NS)
			return;
	}
}
