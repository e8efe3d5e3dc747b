// SPDX-License-Identifier: GPL-2.0
/*
 * usage: io_pages [FILE MIB]
 * Dirties, cleans and reads known pages, one way in each named child, which prints
 * its /proc/self/io and how often it slept. ./cold must hold 128 uncached pages.
 * With arguments it reads that much of FILE in one call instead.
 */
#include <liburing.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "io_ledger.h"
#include "sleeps.h"

#define PAGE 4096L
#define MIB (1L << 20)

static long sleeps;

#define COUNTING_SLEEPS(call) (sleeps -= times_slept(), require(call), sleeps += times_slept())

static int write_pages(const char *path, int flags, int pages)
{
	int fd = open(path, O_RDWR | O_CREAT | flags, 0600);

	for (int i = 0; i < pages; i++)
		require(write(fd, buffer, PAGE) == PAGE);
	return fd;
}

static void writer(void)
{
	write_pages("shared", 0, 300);
}

static void syncer(void)
{
	int fd = write_pages("shared", 0, 0);

	COUNTING_SLEEPS(fsync(fd) == 0);
}

static void rewriter(void)
{
	int fd = write_pages("rewritten", 0, 0);

	for (int i = 0; i < 50; i++)
		require(pwrite(fd, buffer, 100, 0) == 100);
	require(fdatasync(fd) == 0 && pwrite(fd, buffer, 100, 0) == 100);
}

static void deleter(void)
{
	require(close(write_pages("deleted", 0, 70)) == 0 && unlink("deleted") == 0);
}

static void mapper(void)
{
	int fd = write_pages("mapped", 0, 0);
	char *map = mmap(NULL, 9 * PAGE, PROT_WRITE, MAP_SHARED, fd, 0);

	require(map != MAP_FAILED && ftruncate(fd, 9 * PAGE) == 0);
	memset(map, 1, 9 * PAGE);
}

static void direct(void)
{
	int fd = write_pages("direct", O_DIRECT, 11);

	require(pread(fd, buffer, 3 * PAGE, 0) == 3 * PAGE);
}

static void uring(void)
{
	struct io_uring_sqe *sqe;
	struct io_uring_cqe *cqe;
	struct io_uring ring;

	require(io_uring_queue_init(1, &ring, 0) == 0);
	sqe = io_uring_get_sqe(&ring);
	io_uring_prep_write(sqe, write_pages("uring", 0, 0), buffer, 13 * PAGE, 0);
	sqe->flags = IOSQE_ASYNC;
	require(io_uring_submit(&ring) == 1 && io_uring_wait_cqe(&ring, &cqe) == 0);
	require(cqe->res == 13 * PAGE);
}

static void cold(void)
{
	int fd = open("cold", O_RDONLY);

	require(posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM) == 0);
	for (int i = 0; i < 128; i++)
		COUNTING_SLEEPS(read(fd, buffer, PAGE) == PAGE);
}

static void allocator(void)
{
	char *map = mmap(NULL, 2000 * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
			 -1, 0);

	require(map != MAP_FAILED && munmap(map, 2000 * PAGE) == 0);
}

static const struct io_case cases[] = {
	CASE(writer), CASE(syncer), CASE(rewriter), CASE(deleter), CASE(mapper), CASE(direct),
	CASE(uring), CASE(cold), { "warm", cold }, CASE(allocator),
};

static void print_own_io(void)
{
	FILE *io = fopen("/proc/self/io", "r");
	char line[100];

	require(io);
	while (fgets(line, sizeof(line), io))
		printf("%s.%s", case_name, line);
	printf("%s.sleeps: %ld\n", case_name, sleeps);
	require(fflush(stdout) == 0);
}

static void read_at_once(const char *path, long size)
{
	static struct iovec same[UIO_MAXIOV];
	static char sink[MIB];

	require(size > 0 && size <= UIO_MAXIOV);
	for (int i = 0; i < size; i++)
		same[i] = (struct iovec){ sink, MIB };
	require(readv(open(path, O_RDONLY), same, (int)size) == size * MIB);
}

int main(int argc, char **argv)
{
	if (argc == 3) {
		read_at_once(argv[1], strtol(argv[2], NULL, 10));
		return 0;
	}
	for (size_t i = 0; i < COUNT(cases); i++) {
		pid_t pid = fork();

		if (!pid) {
			case_name = cases[i].name;
			require(prctl(PR_SET_NAME, case_name) == 0);
			cases[i].run();
			print_own_io();
			return 0;
		}
		await_child(pid);
	}
	return 0;
}
