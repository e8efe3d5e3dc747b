// SPDX-License-Identifier: GPL-2.0
/*
 * usage: storage_io prepare
 *        storage_io evict FILE...
 *        storage_io migrate FILE
 *        storage_io run [STAT...]
 * Reads and writes files in the working directory, one way for each file. "run" prints its ledger
 * as JSON: what each way must move, and what the devices whose /sys/block files are given did meanwhile.
 */
#include <fcntl.h>
#include <liburing.h>
#include <linux/aio_abi.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include "workload.h"

#define SIZE	(512L << 10)
#define CHUNK	(128L << 10)
#define PATCHES	5

#ifndef MADV_SOFT_OFFLINE
#define MADV_SOFT_OFFLINE 101
#endif

enum { WRITES = 1, DIRECT = 2, EXISTS = 4, WARM = 8, DIRTY = 16, DELETES = 32, UNSYNCED = 64 };

struct way {
	const char *name;
	long (*run)(int fd, bool writes);	/* returns the bytes that must reach the device, or come from it */
	unsigned int flags;
};

static char buffer[SIZE] __attribute__((__aligned__(4096)));

static long plain(int fd, bool writes)
{
	for (long at = 0; at < SIZE; at += CHUNK)
		require((writes ? write(fd, buffer, CHUNK) : read(fd, buffer + at, CHUNK)) == CHUNK);
	return SIZE;
}

static long synced(int fd, bool writes)
{
	for (long at = 0; at < SIZE; at += CHUNK)
		require(pwritev2(fd, &(struct iovec){ buffer, CHUNK }, 1, at, RWF_DSYNC) == CHUNK);
	return SIZE;
}

/* A kernel thread does the writing. */
static long flushed(int fd, bool writes)
{
	plain(fd, true);
	must(syncfs(fd));
	return SIZE;
}

/* Pages that are dirty already, at offsets of each kind. A kernel thread then writes them. */
static long rewritten(int fd, bool writes)
{
	require(pwrite(fd, buffer, CHUNK, 3 * CHUNK) == CHUNK);
	require(lseek(fd, 2 * CHUNK, SEEK_SET) > 0 && write(fd, buffer, CHUNK) == CHUNK);
	require(pwrite(fd, buffer, 2 * CHUNK, 0) == 2 * CHUNK);
	must(syncfs(fd));
	return SIZE;
}

/* Single blocks, of which each pair is in one page if they are small, and all in one large folio. */
static long patched(int fd, bool writes)
{
	long block, bytes = 0;
	struct statfs fs;

	must(fstatfs(fd, &fs));
	block = fs.f_bsize < 4096 ? fs.f_bsize : 4096;
	for (long at = 0; at < PATCHES * 65536L; at += 65536, bytes += 2 * block)
		require(pwrite(fd, buffer, 10, at + block) == 10 && pwrite(fd, buffer, 10, at + 3 * block) == 10);
	return bytes;
}

static long mapped(int fd, bool writes)
{
	char *map = mmap(NULL, SIZE, PROT_READ | (writes ? PROT_WRITE : 0), MAP_SHARED, fd, 0);

	require(map != MAP_FAILED && (!writes || ftruncate(fd, SIZE) == 0));
	if (writes)
		memcpy(map, buffer, SIZE);
	require(!memcmp(map, buffer, SIZE) && msync(map, SIZE, MS_SYNC) == 0 && munmap(map, SIZE) == 0);
	return SIZE;
}

static long through_ring(int fd, bool writes, bool registered, unsigned int flags)
{
	struct io_uring_cqe *cqe;
	struct io_uring ring;

	require(io_uring_queue_init(SIZE / CHUNK, &ring, 0) == 0);
	if (registered)
		require(io_uring_register_buffers(&ring, &(struct iovec){ buffer, SIZE }, 1) == 0);
	if (flags & IOSQE_FIXED_FILE)
		require(io_uring_register_files(&ring, &fd, 1) == 0);
	for (long at = 0; at < SIZE; at += CHUNK) {
		struct io_uring_sqe *sqe = io_uring_get_sqe(&ring);
		int op = registered ? (writes ? IORING_OP_WRITE_FIXED : IORING_OP_READ_FIXED) :
				      (writes ? IORING_OP_WRITE : IORING_OP_READ);

		io_uring_prep_rw(op, sqe, flags & IOSQE_FIXED_FILE ? 0 : fd, buffer + at, CHUNK, at);
		sqe->flags = flags;
	}
	require(io_uring_submit(&ring) == SIZE / CHUNK);
	for (long at = 0; at < SIZE; at += CHUNK) {
		require(io_uring_wait_cqe(&ring, &cqe) == 0 && cqe->res == CHUNK);
		io_uring_cqe_seen(&ring, cqe);
	}
	if (flags & IOSQE_FIXED_FILE)
		require(io_uring_unregister_files(&ring) == 0);
	io_uring_queue_exit(&ring);
	return SIZE;
}

static long uring(int fd, bool writes)
{
	return through_ring(fd, writes, false, 0);
}

static long fixed(int fd, bool writes)
{
	return through_ring(fd, writes, true, 0);
}

static long worker(int fd, bool writes)
{
	return through_ring(fd, writes, true, IOSQE_FIXED_FILE | IOSQE_ASYNC);
}

static long aio(int fd, bool writes)
{
	struct iocb request = {
		.aio_fildes = fd, .aio_lio_opcode = writes ? IOCB_CMD_PWRITE : IOCB_CMD_PREAD,
		.aio_buf = (unsigned long)buffer, .aio_nbytes = SIZE,
	};
	aio_context_t context = 0;
	struct io_event event;

	must(syscall(SYS_io_setup, 1, &context));
	require(syscall(SYS_io_submit, context, 1, (struct iocb *[]){ &request }) == 1);
	/* The end of an earlier io_uring can interrupt it. */
	require(TEMP_FAILURE_RETRY(syscall(SYS_io_getevents, context, 1, 1, &event, NULL)) == 1 && event.res == SIZE);
	return SIZE;
}

static long dropped(int fd, bool writes)
{
	plain(fd, true);
	return 0;
}

static const struct way ways[] = {
	{ "rewritten", rewritten, WRITES | EXISTS | DIRTY },
	{ "buffered-write", plain, WRITES },
	{ "synced-write", synced, WRITES },
	{ "flushed-write", flushed, WRITES },
	{ "mapped-write", mapped, WRITES },
	{ "uring-write", uring, WRITES },
	{ "patched", patched, WRITES | EXISTS | WARM },
	{ "deleted", plain, WRITES | DELETES },
	{ "dropped", dropped, WRITES | UNSYNCED | DELETES },
	{ "direct-write", plain, WRITES | DIRECT },
	{ "uring-direct-write", uring, WRITES | DIRECT },
	{ "fixed-write", fixed, WRITES | DIRECT },
	{ "worker-write", worker, WRITES | DIRECT },
	{ "aio-write", aio, WRITES | DIRECT },
	{ "buffered-read", plain, EXISTS },
	{ "mapped-read", mapped, EXISTS },
	{ "uring-read", uring, EXISTS },
	{ "direct-read", plain, EXISTS | DIRECT },
	{ "fixed-read", fixed, EXISTS | DIRECT },
	{ "worker-read", worker, EXISTS | DIRECT },
	{ "aio-read", aio, EXISTS | DIRECT },
};

static void make(const struct way *way)
{
	int fd = (int)must(open(way->name, O_RDWR | O_CREAT, 0600));

	require(write(fd, buffer, SIZE) == SIZE);
	if (!(way->flags & DIRTY))
		must(fsync(fd));
	if (!(way->flags & (WARM | DIRTY)))
		require(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) == 0);
	close(fd);
}

static void prepare(void)
{
	for (size_t i = 0; i < COUNT(ways); i++)
		if (ways[i].flags & EXISTS)
			make(&ways[i]);
	sync();
	make(&ways[0]);
}

/* Adds the bytes that the devices have read and written, at a moment when each has nothing in flight. */
static void add_devices(char **paths, long sign, long bytes[2])
{
	for (; *paths; paths++) {
		long fields[9];

		do {
			int fd = (int)must(open(*paths, O_RDONLY));
			char text[512] = "", *next = text;

			must(read(fd, text, sizeof(text) - 1));
			close(fd);
			for (size_t i = 0; i < COUNT(fields); i++)
				fields[i] = strtol(next, &next, 10);
		} while (fields[8]);
		bytes[0] += sign * 512 * fields[2];
		bytes[1] += sign * 512 * fields[6];
	}
}

static void run_way(const struct way *way)
{
	bool writes = way->flags & WRITES;
	int fd = open(way->name, (writes ? O_RDWR | O_CREAT : O_RDONLY) | (way->flags & DIRECT ? O_DIRECT : 0), 0600);
	long bytes;

	/* tmpfs has taken O_DIRECT only since 6.6. */
	if (fd < 0 && errno == EINVAL && way->flags & DIRECT)
		return;
	bytes = way->run((int)must(fd), writes);
	if (writes && !(way->flags & UNSYNCED))
		must(fsync(fd));
	must(close(fd));
	if (way->flags & DELETES)
		must(unlink(way->name));
	printf("%s{\"name\": \"%s\", \"read\": %ld, \"written\": %ld, \"dirties\": %s, \"discarded\": %ld}\n",
	       way == ways ? "" : ",", way->name, writes ? 0 : bytes, writes ? bytes : 0,
	       writes && !(way->flags & (DIRECT | DIRTY)) ? "true" : "false", way->flags & UNSYNCED ? SIZE : 0);
}

/* Taking a page out of service moves its contents to another. A kernel thread then writes that. */
static void migrate(const char *path)
{
	int fd = (int)must(open(path, O_RDWR | O_CREAT, 0600)), page = getpagesize();
	char *map = mmap(NULL, page, PROT_READ, MAP_SHARED, fd, 0);

	require(map != MAP_FAILED && write(fd, buffer, page) == page);
	must(madvise(map, page, MADV_SOFT_OFFLINE));
	must(syncfs(fd));
}

static void evict(char **paths)
{
	for (; *paths; paths++)
		require(posix_fadvise(open(*paths, O_RDONLY), 0, 0, POSIX_FADV_DONTNEED) == 0);
}

static void run(char **devices)
{
	/* From here on the file system's own I/O is this program's concern. */
	int fd = (int)must(open("patched", O_RDWR));
	long bytes[2] = {};

	add_devices(devices, -1, bytes);
	printf("{\"ways\": [\n");
	for (size_t i = 0; i < COUNT(ways); i++)
		run_way(&ways[i]);
	must(syncfs(fd));
	add_devices(devices, 1, bytes);
	printf("], \"read\": %ld, \"written\": %ld}\n", bytes[0], bytes[1]);
}

int main(int argc, char **argv)
{
	require(argc > 1);
	for (long i = 0; i < SIZE; i++)
		buffer[i] = (char)(i % 251);
	if (!strcmp(argv[1], "prepare"))
		prepare();
	else if (!strcmp(argv[1], "evict"))
		evict(argv + 2);
	else if (!strcmp(argv[1], "migrate"))
		migrate(argv[2]);
	else
		run(argv + 2);
	return 0;
}
