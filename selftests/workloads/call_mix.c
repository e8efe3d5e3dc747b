// SPDX-License-Identifier: GPL-2.0
/* Makes known numbers of calls, some failing, some asleep, some from a thread named "second". */
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <time.h>

#include "io_ledger.h"

static void repeat(int times, long nr, int error)
{
	while (times--)
		require(syscall(nr, -1, 0, 0) >= 0 ? !error : errno == error);
}

static void *second(void *unused)
{
	require(prctl(PR_SET_NAME, "second") == 0);
	repeat(311, SYS_getppid, 0);
	return NULL;
}

static void use_epoll(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = epoll_create1(0), fd = -1;

	for (int i = 0; i < 3; i++) {
		fd = eventfd(0, 0);
		require(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) == 0);
	}
	require(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) < 0 && errno == EEXIST);
	for (int i = 0; i < 2; i++)
		require(epoll_ctl(epoll, EPOLL_CTL_MOD, fd, &event) == 0);
	require(epoll_ctl(epoll, EPOLL_CTL_DEL, fd, NULL) == 0);
}

int main(void)
{
	pthread_t thread;

	repeat(1009, SYS_getppid, 0);
	repeat(7, SYS_fchdir, EBADF);
	for (int i = 0; i < 2; i++)
		require(fchdir(open("/dev/null", O_RDONLY)) < 0 && errno == ENOTDIR);
	require(fchdir(open("/", O_RDONLY)) == 0);
	repeat(4, 999, ENOSYS);
	repeat(2, 70000, ENOSYS);
	for (long ms = 20; ms <= 100; ms += 40)
		require(syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = ms * 1000000 }, NULL) == 0);
	use_epoll();
	require(pthread_create(&thread, NULL, second, NULL) == 0 && pthread_join(thread, NULL) == 0);
	return 0;
}
