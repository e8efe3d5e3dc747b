// SPDX-License-Identifier: GPL-2.0
/*
 * The handlers act at once, since the program may be blocked on its output for any
 * length of time, while a full ring holds the watched threads. They make only system
 * calls, and what they interrupt is restarted.
 */
#include "signals.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/units.h"
#include "util/containers.h"
#include "watch/watch.h"

/* timeout(1) sends its signal twice. One that comes this much later means "now". */
#define INSIST_NS NS_PER_S

static const int handled[] = { SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGHUP, SIGALRM };
static struct sigaction actions_before[ARRAY_SIZE(handled)];
static sigset_t mask_before;
static int queue;

static const volatile struct child *command;
static struct systrace_watch *volatile running;
static volatile sig_atomic_t cause;
static uint64_t signalled_at;

static void stop_watch(void)
{
	struct systrace_watch *watch = running;

	if (watch)
		st_watch_halt(watch);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	pid_t pid = command->pid;
	int error = errno;

	if (number == SIGALRM) {
		cause = cause ?: STOP_TIME;
		stop_watch();
	} else if (pid) {
		/* It is meant for the command. A terminal's has reached that already. */
		if (info->si_code != SI_KERNEL || (number == SIGHUP && getsid(0) == getpid()))
			kill(pid, number);
	} else if (!signalled_at) {
		signalled_at = monotonic_ns();
		cause = cause ?: STOP_SIGNAL;
		stop_watch();
	} else if (monotonic_ns() > signalled_at + INSIST_NS) {
		signal(number, SIG_DFL);
		raise(number);
	}
	errno = error;
}

int signals_take_over(const struct child *child, int except)
{
	struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART };
	sigset_t queued;

	command = child;
	sigemptyset(&queued);
	sigaddset(&queued, SIGCHLD);
	sigaddset(&queued, SIGWINCH);
	sigprocmask(SIG_BLOCK, &queued, &mask_before);
	queue = signalfd(-1, &queued, SFD_CLOEXEC | SFD_NONBLOCK);
	if (queue < 0)
		fail("cannot wait for signals: %m\n  check 'ulimit -n'");

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigemptyset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++)
		sigaddset(&action.sa_mask, handled[i]);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++) {
		sigaction(handled[i], NULL, &actions_before[i]);
		/* nohup's choice stands. */
		if (handled[i] != except && (handled[i] != SIGHUP || actions_before[i].sa_handler != SIG_IGN))
			sigaction(handled[i], &action, NULL);
	}
	sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
	return queue;
}

void signals_set_watch(struct systrace_watch *watch)
{
	running = watch;
	if (!watch)
		setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
}

void signals_stop_in(uint64_t ns)
{
	uint64_t us = ns / 1000 + 1;

	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { us / 1000000, us % 1000000 } }, NULL);
}

enum stop_cause signals_stop_cause(void)
{
	return cause;
}

void signals_give_back(void)
{
	close(queue);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++)
		sigaction(handled[i], &actions_before[i], NULL);
	sigprocmask(SIG_SETMASK, &mask_before, NULL);
}
