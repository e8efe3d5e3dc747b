// SPDX-License-Identifier: GPL-2.0
/*
 * storm FOLDER SECONDS [KIND...]: one process for each kind of churn, by default all.
 * With 0 seconds they go on until SIGTERM. Prints how many rounds each made, and fails
 * if a call did. `storm exit` only exits.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

static _Atomic bool *stopping;
static char block[4096];
static char *program;

static void *become_program(void *unused)
{
	execl(program, "storm", "exit", NULL);
	err(1, "%s", program);
}

static void churn_fork(long round)
{
	pid_t pid = must_fork();

	if (!pid)
		_exit(0);
	await_child(pid);
}

/* Every other exec comes from a second thread, which takes over the first one's id. */
static void churn_exec(long round)
{
	pid_t pid = must_fork();
	pthread_t thread;

	if (pid) {
		await_child(pid);
		return;
	}
	if (round % 2 && !pthread_create(&thread, NULL, become_program, NULL))
		pause();
	become_program(NULL);
}

static void *read_until_closed(void *fd)
{
	char byte;

	while (read(*(int *)fd, &byte, 1) > 0)
		;
	return NULL;
}

/* A descriptor is closed while other threads are blocked on it. */
static void churn_threads(long round)
{
	pthread_t threads[3];
	int ends[2];

	must(pipe(ends));
	for (int i = 0; i < 3; i++)
		threads[i] = start_thread(read_until_closed, ends);
	must(write(ends[1], block, 3));
	sched_yield();
	close(ends[0]);
	close(ends[1]);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}

static void churn_rename(long round)
{
	char old[32], new[32];
	int fd;

	snprintf(old, sizeof(old), "old %d %ld", getpid(), round);
	snprintf(new, sizeof(new), "new\n%d %ld", getpid(), round);
	prctl(PR_SET_NAME, new);
	fd = must(open(old, O_RDWR | O_CREAT, 0600));
	must(rename(old, new));
	must(write(fd, block, 10));
	must(unlink(new));
	must(pread(must(dup2(fd, fd + 1)), block, 10, 0));
	close(fd + 1);
	close(fd);
}

static void churn_files(long round)
{
	char name[32], *mapping;
	int fd;

	snprintf(name, sizeof(name), "file %d %ld", getpid(), round % 16);
	fd = must(open(name, O_RDWR | O_CREAT | O_TRUNC, 0600));
	must(write(fd, block, sizeof(block)));
	if (round % 8 == 0) {
		must(fsync(fd));
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	}
	mapping = mmap(NULL, sizeof(block), PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	if (mapping == MAP_FAILED)
		err(1, "mmap");
	close(fd);
	memcpy(block, mapping, sizeof(block));
	munmap(mapping, sizeof(block));
}

static void exchange(int from, int to)
{
	must(write(from, block, 100));
	must(read(to, block, sizeof(block)));
	close(from);
	close(to);
}

static void churn_sockets(long round)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, {} };
	int server = must(socket(AF_INET, SOCK_STREAM, 0)), pair[2];
	socklen_t size = sizeof(address);

	must(bind(server, (struct sockaddr *)&address, size));
	must(listen(server, 1));
	must(getsockname(server, (struct sockaddr *)&address, &size));
	pair[0] = must(socket(AF_INET, SOCK_STREAM, 0));
	/* Closing resets the connection, which leaves no port waiting. */
	setsockopt(pair[0], SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 }, sizeof(struct linger));
	must(connect(pair[0], (struct sockaddr *)&address, size));
	exchange(pair[0], must(accept(server, NULL, NULL)));
	close(server);
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	exchange(pair[0], pair[1]);
}

static const struct kind {
	const char *name;
	void (*churn)(long round);
} kinds[] = {
	{ "fork", churn_fork },
	{ "exec", churn_exec },
	{ "threads", churn_threads },
	{ "rename", churn_rename },
	{ "files", churn_files },
	{ "sockets", churn_sockets },
	{}
};

static _Noreturn void run(const struct kind *kind)
{
	long rounds = 0;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	do
		kind->churn(rounds++);
	while (!*stopping);
	printf("%s %ld\n", kind->name, rounds);
	exit(0);
}

static void stop(int signal)
{
	*stopping = true;
}

static bool is_wanted(const struct kind *kind, char **names)
{
	bool wanted = !*names;

	for (; *names; names++)
		wanted |= !strcmp(*names, kind->name);
	return wanted;
}

int main(int argc, char **argv)
{
	int children = 0;
	long micros;

	if (argc == 2 && !strcmp(argv[1], "exit"))
		return 0;
	if (argc < 3)
		errx(2, "usage: storm FOLDER SECONDS [fork|exec|threads|rename|files|sockets]...");
	program = realpath("/proc/self/exe", NULL);
	stopping = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (!program || stopping == MAP_FAILED || chdir(argv[1]))
		err(1, "%s", argv[1]);
	signal(SIGALRM, stop);
	signal(SIGTERM, stop);
	micros = (long)(strtod(argv[2], NULL) * 1e6);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { micros / 1000000, micros % 1000000 } }, NULL);
	for (const struct kind *kind = kinds; kind->name; kind++) {
		if (!is_wanted(kind, argv + 3))
			continue;
		if (!must_fork())
			run(kind);
		children++;
	}
	if (!children)
		errx(2, "no such kind: %s", argv[3]);
	while (children--)
		await_child(-1);
	return 0;
}
