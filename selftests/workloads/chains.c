// SPDX-License-Identifier: GPL-2.0
/*
 * Runs whose critical path is known. The slow parts are mostly sleeps, which are never
 * shorter than asked for, however busy the machine is. Each part takes a name of its own.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sleeps.h"
#include "workload.h"

#define ROUNDS	6
#define NAP_MS	80

static char **words;

static void nap(long ms)
{
	long before = times_slept();

	do
		must(usleep(ms * 1000));
	while (times_slept() == before);
}

/* Returns true in the child. */
static int forked_as(const char *name)
{
	if (must_fork())
		return 0;
	prctl(PR_SET_NAME, name);
	return 1;
}

static void reap_all(void)
{
	while (wait(NULL) > 0)
		;
}

/* Passes bytes on until there are no more, napping before each. */
static void relay(int from, int to, long ms)
{
	char byte;

	while (must(read(from, &byte, 1))) {
		if (ms)
			nap(ms);
		must(write(to, &byte, 1));
	}
}

static void ask(int fd)
{
	char byte = 0;

	for (int i = 0; i < ROUNDS; i++) {
		must(write(fd, &byte, 1));
		must(read(fd, &byte, 1));
	}
}

/* source | slow | sink */
static void pipeline(void)
{
	int first[2], second[2];

	must(pipe(first));
	if (forked_as("source"))
		exit(write(first[1], "0123456789", ROUNDS) != ROUNDS);
	close(first[1]);
	must(pipe(second));
	if (forked_as("slow")) {
		relay(first[0], second[1], NAP_MS);
		exit(0);
	}
	close(second[1]);
	if (forked_as("sink")) {
		relay(second[0], (int)must(open("/dev/null", O_WRONLY)), 0);
		exit(0);
	}
	reap_all();
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *hold(void *unused)
{
	prctl(PR_SET_NAME, "holder");
	pthread_mutex_lock(&lock);
	nap(NAP_MS);
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void convoy(void)
{
	pthread_t threads[ROUNDS];

	/* No nap begins until all are there, however long they take to start. */
	pthread_mutex_lock(&lock);
	for (int i = 0; i < ROUNDS; i++)
		must(-pthread_create(&threads[i], NULL, hold, NULL));
	pthread_mutex_unlock(&lock);
	for (int i = 0; i < ROUNDS; i++)
		pthread_join(threads[i], NULL);
}

static int lock_file(void)
{
	int fd = (int)must(open(words[1], O_RDWR | O_CREAT, 0600));

	must(flock(fd, LOCK_EX));
	return fd;
}

/* filelock FILE: a convoy of processes */
static void filelock(void)
{
	int fd = lock_file();

	for (int i = 0; i < ROUNDS; i++) {
		if (forked_as("holder")) {
			lock_file();
			nap(NAP_MS);
			exit(0);
		}
	}
	must(flock(fd, LOCK_UN));
	reap_all();
}

/* Starts a server with one connection, and returns the client's end. */
static int connect_to_new_server(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = (int)must(socket(AF_INET, SOCK_STREAM, 0)), fd;
	socklen_t size = sizeof(address);

	must(bind(listener, &address, size));
	must(listen(listener, 1));
	must(getsockname(listener, &address, &size));
	if (forked_as("server")) {
		fd = (int)must(accept(listener, NULL, NULL));
		relay(fd, fd, NAP_MS);
		exit(0);
	}
	fd = (int)must(socket(AF_INET, SOCK_STREAM, 0));
	must(connect(fd, &address, size));
	return fd;
}

/* The client does not wait for the server to end, so only the socket leads to it. */
static void loopback(void)
{
	ask(connect_to_new_server());
}

/* serve CMD...: runs CMD with a connection as standard input, to a server outside it. */
static void serve(void)
{
	must(dup2(connect_to_new_server(), STDIN_FILENO));
	must(execvp(words[1], words + 1));
}

static void client(void)
{
	ask(STDIN_FILENO);
}

/* Changes state some 3,000 times on one CPU, while its parent is stopped. */
static void chatter(void)
{
	int there[2], back[2];
	cpu_set_t here = {};
	char byte = 0;

	CPU_SET(sched_getcpu(), &here);
	must(sched_setaffinity(0, sizeof(here), &here));
	must(pipe(there));
	must(pipe(back));
	if (forked_as("echo")) {
		close(there[1]);
		relay(there[0], back[1], 0);
		exit(0);
	}
	must(kill(getppid(), SIGSTOP));
	for (int i = 0; i < 700; i++) {
		must(write(there[1], &byte, 1));
		must(read(back[0], &byte, 1));
	}
	must(kill(getppid(), SIGCONT));
}

/* sync FILE */
static void sync_file(void)
{
	int fd = (int)must(open(words[1], O_WRONLY | O_CREAT, 0600));

	UNTIL_IT_SLEEPS(must(write(fd, "x", 1)), must(fsync(fd)));
}

/* nap MS NAME [FILE]: once FILE exists */
static void named_nap(void)
{
	prctl(PR_SET_NAME, words[2]);
	while (words[3] && access(words[3], F_OK))
		nap(10);
	nap(number_in(words[1]));
}

/* spin MS NAME: in short steps, so that a stall of the guest counts as one step at most */
static void spin(void)
{
	prctl(PR_SET_NAME, words[2]);
	for (long ms = number_in(words[1]); ms > 0; ms--) {
		clock_t end = clock() + CLOCKS_PER_SEC / 1000;

		while (clock() < end)
			;
	}
}

static void *exec_nap(void *unused)
{
	prctl(PR_SET_NAME, "before");
	nap(NAP_MS);
	must(execl("/proc/self/exe", "chains", "nap", "80", "after", NULL));
	return NULL;
}

static void thread_exec(void)
{
	pthread_t thread;

	must(-pthread_create(&thread, NULL, exec_nap, NULL));
	pause();
}

static void *outlive(void *first)
{
	must(-pthread_join((pthread_t)first, NULL));
	prctl(PR_SET_NAME, "last");
	for (int i = 0; i < 3; i++)
		nap(NAP_MS);
	return NULL;
}

/* The thread that tells the parent of its child's end is not the child's first. */
static void last_thread(void)
{
	if (forked_as("first")) {
		start_thread(outlive, (void *)pthread_self());
		pthread_exit(NULL);
	}
	await_child(-1);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "pipeline", pipeline }, { "convoy", convoy }, { "filelock", filelock },
		{ "loopback", loopback }, { "serve", serve }, { "client", client },
		{ "chatter", chatter }, { "sync", sync_file }, { "nap", named_nap },
		{ "spin", spin }, { "thread_exec", thread_exec }, { "last_thread", last_thread },
	};

	words = argv + 1;
	for (size_t i = 0; argc > 1 && i < sizeof(modes) / sizeof(modes[0]); i++) {
		if (!strcmp(words[0], modes[i].name)) {
			modes[i].run();
			return 0;
		}
	}
	errx(2, "no such mode");
}
