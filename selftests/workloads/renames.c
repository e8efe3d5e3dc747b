// SPDX-License-Identifier: GPL-2.0
/*
 * A thread writes files under three names, and then the main thread under two. Each write has
 * its own bit for a size, so a sum tells which were counted.
 */
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "workload.h"

static pthread_barrier_t barrier;

static int create(const char *name)
{
	return (int)must(creat(name, 0600));
}

static void put(int fd, size_t size)
{
	static const char bytes[128];

	must(write(fd, bytes, size));
}

static void *work(void *unused)
{
	int both;

	put(create("born"), 1);
	must(prctl(PR_SET_NAME, "by-itself"));
	put(create("first"), 2);
	both = create("both");
	put(both, 4);
	must(syscall(SYS_getpgid, 0));
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	put(both, 8);
	put(create("second"), 16);
	return NULL;
}

int main(void)
{
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 2);
	thread = start_thread(work, NULL);
	pthread_barrier_wait(&barrier);
	require(!pthread_setname_np(thread, "by-peer"));
	pthread_barrier_wait(&barrier);
	pthread_join(thread, NULL);
	put(create("leader-first"), 32);
	must(prctl(PR_SET_NAME, "leader-renamed"));
	put(create("leader-second"), 64);
	return 0;
}
