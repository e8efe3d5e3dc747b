// SPDX-License-Identifier: GPL-2.0
/*
 * Only a fatal signal ends a wait for that lock, so a spare thread, the scout, goes first. One that does
 * not come back is left behind, and stands for its process until it does. One without work soon ends.
 */
#include "util/scout.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "util/procfs.h"
#include "util/units.h"

#define PATIENCE_NS		NS_PER_S
/* While another is stuck: one hung server can stop hundreds. */
#define LATER_PATIENCE_NS	(100 * NS_PER_MS)
#define IDLE_NS			(100 * NS_PER_MS)

struct scout {
	LIST_ENTRY(scout) link;
	pid_t owner, tid;	/* a fork's child has the list, but not the threads */
	uint32_t pid;		/* whose memory it tries, or 0 */
	char path[32];
	bool *answered;		/* NULL once it is left behind */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, scout) scouts;

static struct timespec time_in(uint64_t ns)
{
	const uint64_t at = monotonic_ns() + ns;

	return (struct timespec){ (time_t)(at / NS_PER_S), (long)(at % NS_PER_S) };
}

static bool await_errand(const struct scout *scout)
{
	const struct timespec deadline = time_in(IDLE_NS);

	while (!scout->pid && !pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline))
		;
	return scout->pid;
}

/* Not with stdio, whose lock exit() would wait for. */
static void touch(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char byte;

	if (fd >= 0) {
		(void)!pread(fd, &byte, 1, 0);
		close(fd);
	}
}

static void *run(void *argument)
{
	struct scout *scout = argument;

	pthread_mutex_lock(&lock);
	scout->tid = gettid();
	while (await_errand(scout)) {
		pthread_mutex_unlock(&lock);
		touch(scout->path);
		pthread_mutex_lock(&lock);
		scout->pid = 0;
		if (scout->answered)
			*scout->answered = true;
		scout->answered = NULL;
		pthread_cond_broadcast(&changed);
	}
	LIST_REMOVE(scout, link);
	pthread_mutex_unlock(&lock);
	free(scout);
	return NULL;
}

/* It takes none of the program's signals. */
static struct scout *new_scout(void)
{
	struct scout *scout = calloc(1, sizeof(*scout));
	sigset_t all, before;
	pthread_t thread;
	bool failed;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	failed = !scout || pthread_create(&thread, NULL, run, scout);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (failed) {
		free(scout);
		return NULL;
	}
	pthread_detach(thread);
	scout->owner = getpid();
	LIST_INSERT_HEAD(&scouts, scout, link);
	return scout;
}

/* On a busy machine it may only be waiting for a CPU. */
static bool is_blocked(const struct scout *scout)
{
	char text[128];
	const char *state = st_proc_read(scout->tid, "stat", text, sizeof(text)) ? strrchr(text, ')') : NULL;

	return state && !strncmp(state, ") D", 3);
}

static bool comes_back(struct scout *scout, uint64_t patience)
{
	struct timespec deadline = time_in(patience);
	bool answered = false;

	scout->answered = &answered;
	pthread_cond_broadcast(&changed);
	while (!answered) {
		if (!pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline) || answered)
			continue;
		if (is_blocked(scout)) {
			scout->answered = NULL;
			return false;
		}
		deadline = time_in(patience);
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): the scout has cleared its pointer */
	return true;
}

static bool try_memory(uint32_t pid, const char *path)
{
	const pid_t self = getpid();
	struct scout *scout, *idle = NULL;
	uint64_t patience = PATIENCE_NS;

	LIST_FOREACH(scout, &scouts, link) {
		if (scout->owner != self || scout->answered)
			continue;
		if (scout->pid == pid)
			return false;
		if (scout->pid)
			patience = LATER_PATIENCE_NS;
		else
			idle = scout;
	}
	scout = idle ?: new_scout();
	/* Without a scout it is worth the risk, unless some memory is known to be stuck. */
	if (!scout)
		return patience == PATIENCE_NS;
	scout->pid = pid;
	snprintf(scout->path, sizeof(scout->path), "%s", path);
	return comes_back(scout, patience);
}

bool st_memory_is_stuck(uint32_t pid, uint32_t tid)
{
	char path[32];
	bool readable;

	snprintf(path, sizeof(path), "/proc/%u/cmdline", tid);
	if (access(path, F_OK))
		return false;
	pthread_mutex_lock(&lock);
	readable = try_memory(pid ?: tid, path);
	pthread_mutex_unlock(&lock);
	return !readable;
}
