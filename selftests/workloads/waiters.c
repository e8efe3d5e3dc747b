// SPDX-License-Identifier: GPL-2.0
/*
 * A thread for each way of waiting. One named "i-..." only ever waits for work. One named "h-..."
 * is held up for at least HOLD_MS. Prints the name of the connection that ends h-loop's wait.
 *
 * With a number, one thread named "owing" waits for a condition inside each of so many requests.
 */
#include <arpa/inet.h>
#include <ctype.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "workload.h"

#define HOLD_MS		200
#define UDP_PORT	7053

struct waiter {
	const char *name;
	void (*prepare)(struct waiter *waiter);
	void (*wait)(struct waiter *waiter);
	bool two_steps;		/* it waits for a request first, and is then held up */
	int own, far;		/* a byte written to "far" ends a wait on "own" */
	atomic_int tid;
	atomic_bool second;
	pthread_t thread;
};

pthread_mutex_t contended_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t work, shared_lock;

static void nap(long ms)
{
	must(nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL));
}

static int listening(int family, struct sockaddr_storage *address, socklen_t *size)
{
	struct sockaddr_in any = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int fd = must(socket(family, SOCK_STREAM, 0));

	any.sin_family = family;
	must(bind(fd, (void *)&any, family == AF_UNIX ? sizeof(any.sin_family) : sizeof(any)));
	must(listen(fd, 4));
	*size = sizeof(*address);
	must(getsockname(fd, (void *)address, size));
	return fd;
}

static void join_up(int family, int *server, int *client)
{
	struct sockaddr_storage address;
	socklen_t size;
	int fd = listening(family, &address, &size);

	*client = must(socket(family, SOCK_STREAM, 0));
	must(connect(*client, (void *)&address, size));
	*server = must(accept(fd, NULL, NULL));
}

static void tcp_server(struct waiter *w)
{
	join_up(AF_INET, &w->own, &w->far);
}

static void tcp_client(struct waiter *w)
{
	join_up(AF_INET, &w->far, &w->own);
}

static void unix_server(struct waiter *w)
{
	join_up(AF_UNIX, &w->own, &w->far);
}

static void unix_client(struct waiter *w)
{
	join_up(AF_UNIX, &w->far, &w->own);
}

static void udp_server(struct waiter *w)
{
	const struct sockaddr_in address = { AF_INET, htons(UDP_PORT), { htonl(INADDR_LOOPBACK) } };

	w->own = must(socket(AF_INET, SOCK_DGRAM, 0));
	w->far = must(socket(AF_INET, SOCK_DGRAM, 0));
	must(bind(w->own, (const void *)&address, sizeof(address)));
	must(connect(w->far, (const void *)&address, sizeof(address)));
}

static void listener(struct waiter *w)
{
	struct sockaddr_storage address;
	socklen_t size;

	w->own = listening(AF_INET, &address, &size);
}

static void counter(struct waiter *w)
{
	w->own = must(eventfd(0, 0));
	w->far = w->own;
}

/* The child passes on what it is given. */
static void child_pipe(struct waiter *w)
{
	int to[2], from[2];
	char byte;

	must(pipe(to));
	must(pipe(from));
	if (!must_fork())
		_exit(read(to[0], &byte, 1) != 1 || write(from[1], &byte, 1) != 1);
	w->own = from[0];
	w->far = to[1];
}

static void do_read(struct waiter *w)
{
	uint64_t word;

	require(read(w->own, &word, sizeof(word)) > 0);
}

static void do_accept(struct waiter *w)
{
	require(accept(w->own, NULL, NULL) < 0 && errno == EINVAL);
}

static int loop_on(int fd)
{
	int loop = must(epoll_create1(0));

	must(epoll_ctl(loop, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN }));
	return loop;
}

static void do_loop(struct waiter *w)
{
	require(epoll_wait(loop_on(w->own), &(struct epoll_event){}, 1, -1) == 1);
}

static void do_poll(struct waiter *w)
{
	require(poll(&(struct pollfd){ w->own, POLLIN }, 1, -1) == 1);
}

/* A clock that stands while this thread runs or waits for a CPU. A timer does not, once it is set. */
static long long asleep_ms(void)
{
	const int fd = must(open("/proc/thread-self/schedstat", O_RDONLY));
	char text[64] = "", *rest;
	long long ran;

	must(read(fd, text, sizeof(text) - 1));
	close(fd);
	ran = strtoll(text, &rest, 10);
	return (now_ns() - ran - strtoll(rest, NULL, 10)) / 1000000;
}

static void time_out(struct waiter *w)
{
	const int loop = loop_on(w->own);

	for (long long enough = asleep_ms() + HOLD_MS + 20; asleep_ms() < enough;)
		require(epoll_wait(loop, &(struct epoll_event){}, 1, HOLD_MS + 30) == 0);
}

static void do_sleep(struct waiter *w)
{
	for (long long enough = asleep_ms() + HOLD_MS + 20; asleep_ms() < enough;)
		nap(HOLD_MS + 30);
}

static void await_work(struct waiter *w)
{
	must(sem_wait(&work));
}

static void take_mutex(struct waiter *w)
{
	require(!pthread_mutex_lock(&contended_lock) && !pthread_mutex_unlock(&contended_lock));
}

static void take_shared(struct waiter *w)
{
	must(sem_wait(&shared_lock));
}

/* As Python waits for its GIL. */
static void look_often(struct waiter *w)
{
	sem_t never;

	must(sem_init(&never, 0, 0));
	for (int i = 0; i < HOLD_MS / 4; i++) {
		long long soon = now_ns() + 8000000;

		sem_clockwait(&never, CLOCK_MONOTONIC, &(struct timespec){ soon / 1000000000, soon % 1000000000 });
	}
}

static void loop_then_time_out(struct waiter *w)
{
	do_loop(w);
	do_read(w);
	time_out(w);
}

static void read_then_sleep(struct waiter *w)
{
	do_read(w);
	do_sleep(w);
}

static void read_then_await(struct waiter *w)
{
	do_read(w);
	w->second = true;
	await_work(w);
}

static void answer_then_sleep(struct waiter *w)
{
	do_read(w);
	require(write(w->own, "!", 1) == 1);
	do_sleep(w);
}

static struct waiter waiters[] = {
	{ "h-loop", tcp_client, do_loop },
	/* Early: a lock's symbol is not sought while a burst of new threads has the module's stock low. */
	{ "h-mutex", NULL, take_mutex },
	{ "i-accept", listener, do_accept },
	{ "i-tcp", tcp_server, do_read },
	{ "i-unix", unix_server, do_read },
	{ "i-udp", udp_server, do_read },
	{ "i-loop", tcp_server, do_loop },
	{ "i-unix-loop", unix_server, do_loop },
	{ "i-poll", tcp_server, do_poll },
	{ "i-timeout", tcp_server, time_out },
	{ "i-sleep", NULL, do_sleep },
	{ "i-answered", tcp_server, answer_then_sleep },
	{ "i-pool-1", NULL, await_work },
	{ "i-pool-2", NULL, await_work },
	{ "i-eventfd", counter, do_read },
	{ "i-child", child_pipe, do_read },
	{ "i-child-loop", child_pipe, do_loop },
	{ "h-tcp", tcp_client, do_read },
	{ "h-unix", unix_client, do_read },
	{ "h-unix-loop", unix_client, do_loop },
	{ "h-poll", tcp_client, do_poll },
	{ "h-shared", NULL, take_shared },
	{ "h-often", NULL, look_often },
	{ "h-owes-loop", tcp_server, loop_then_time_out },
	{ "h-owes-sleep", tcp_server, read_then_sleep },
	{ "h-owes-pool", tcp_server, read_then_await, .two_steps = true },
};

static void *run(void *argument)
{
	struct waiter *waiter = argument;

	must(prctl(PR_SET_NAME, waiter->name));
	waiter->tid = gettid();
	waiter->wait(waiter);
	return NULL;
}

enum { ENDED = -2, IN_NO_CALL = -1 };

/* Returns false if the thread has ended. */
static bool read_start(pid_t tid, const char *name, char *text, int size)
{
	char path[64];
	bool has_text;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%d/%s", tid, name);
	file = fopen(path, "re");
	if (!file)
		return false;
	has_text = fgets(text, size, file);
	fclose(file);
	return has_text;
}

/*
 * The number of the call in which a thread sleeps. Its state says so too soon. And it can be off its CPU
 * in a call for a kernel lock on the way, as PREEMPT_RT's spinlocks are: then its state is D.
 */
static long blocked_in(pid_t tid)
{
	char stat[64], call[16];

	if (!read_start(tid, "stat", stat, sizeof(stat)) || !read_start(tid, "syscall", call, sizeof(call)))
		return ENDED;
	return strstr(stat, ") S ") && isdigit(call[0]) ? strtol(call, NULL, 10) : IN_NO_CALL;
}

static void await_sleep(const struct waiter *waiter)
{
	while (!waiter->tid || (waiter->two_steps && waiter->far < 0 && !waiter->second))
		nap(1);
	for (bool runs = true; runs; nap(1))
		runs = blocked_in(waiter->tid) == IN_NO_CALL;
}

/* The other threads may all have ended before they are joined. */
static void *keep_join_waiting(void *unused)
{
	while (blocked_in(getpid()) != SYS_futex)
		nap(1);
	nap(50);
	return NULL;
}

static void release(struct waiter *waiter)
{
	const uint64_t one = 1;

	if (waiter->wait == do_accept)
		must(shutdown(waiter->own, SHUT_RD));
	else if (waiter->far > 0 && waiter->wait != time_out)
		must(write(waiter->far, &one, sizeof(one)));
	waiter->far = -1;
}

static void print_connection(int fd)
{
	struct sockaddr_in own = {}, far = {};

	must(getsockname(fd, (void *)&own, &(socklen_t){ sizeof(own) }));
	must(getpeername(fd, (void *)&far, &(socklen_t){ sizeof(far) }));
	printf("tcp:127.0.0.1:%d->127.0.0.1:%d\n", ntohs(own.sin_port), ntohs(far.sin_port));
}

static void serve_with_help(struct waiter *w)
{
	for (uint64_t word; must(read(w->own, &word, sizeof(word)));) {
		await_work(w);
		require(write(w->own, "!", 1) == 1);
	}
}

static void await_call(const struct waiter *waiter, long nr)
{
	while (!waiter->tid || blocked_in(waiter->tid) != nr)
		nap(1);
}

static int ask_often(long requests)
{
	static struct waiter server = { "owing", NULL, serve_with_help };
	char byte = '?';

	tcp_server(&server);
	server.thread = start_thread(run, &server);
	while (requests--) {
		await_call(&server, SYS_read);
		require(write(server.far, &byte, 1) == 1);
		await_call(&server, SYS_futex);
		must(sem_post(&work));
		require(read(server.far, &byte, 1) == 1);
	}
	close(server.far);
	return pthread_join(server.thread, NULL);
}

int main(int argc, char **argv)
{
	struct waiter *const end = waiters + COUNT(waiters), *waiter;

	must(sem_init(&work, 0, 0));
	if (argc > 1)
		return ask_often(number_in(argv[1]));
	must(sem_init(&shared_lock, 1, 0));
	pthread_mutex_lock(&contended_lock);
	for (waiter = waiters; waiter < end; waiter++)
		if (waiter->prepare)
			waiter->prepare(waiter);
	for (waiter = waiters; waiter < end; waiter++) {
		waiter->thread = start_thread(run, waiter);
		await_sleep(waiter);
		if (waiter->two_steps) {
			release(waiter);
			await_sleep(waiter);
		}
	}
	nap(HOLD_MS + 10);
	pthread_join(start_thread(keep_join_waiting, NULL), NULL);
	for (waiter = waiters; waiter < end; waiter++) {
		release(waiter);
		must(sem_post(&work));
	}
	must(sem_post(&shared_lock));
	pthread_mutex_unlock(&contended_lock);
	for (waiter = waiters; waiter < end; waiter++)
		pthread_join(waiter->thread, NULL);
	print_connection(waiters[0].own);
	return 0;
}
