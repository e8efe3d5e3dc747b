// SPDX-License-Identifier: GPL-2.0
/*
 * Waits for a disk whose delays are known: dm-delay, over a loop device.
 *
 * Each request takes the delay. For that long its caller is blocked, on a CPU or waiting for one,
 * and the kernel's own account of the last two bounds the first from below.
 */
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <time.h>

#include "kselftest_harness.h"
#include "setups.h"
#include "waiter.h"

T_BLOCKED_FIXTURE

#define W (&self->waiter)
#define NAME "systrace-test"
#define DISK "/dev/mapper/" NAME
#define SECTORS 32768
#define READ_MS 60
#define WRITE_MS 90
/* dm-delay counts in ticks, and so can be one early. */
#define TICK_MS 10
#define REQUESTS 3
#define BLOCK (1 << 16)

static char block[BLOCK] __attribute__((aligned(BLOCK)));
static char *folder, *path, *loop;
static int64_t *runnable_ns;
static pid_t program;

static int64_t runnable_so_far(void)
{
	char *field = t_read_file("/proc/thread-self/schedstat", NULL);

	return t_clock(CLOCK_THREAD_CPUTIME_ID) + strtoll(strchr(field, ' '), NULL, 10);
}

/* The child runs the statements for each of REQUESTS blocks, with the offset in "at". */
#define FOR_EACH_BLOCK(...) T_RUN_IN(W, ({				\
	*runnable_ns = -runnable_so_far();				\
	for (off_t at = 0; at < REQUESTS * BLOCK; at += BLOCK) {	\
		__VA_ARGS__;						\
	}								\
	*runnable_ns += runnable_so_far();				\
}))

static bool waited_for_each(struct t_waiter *waiter, int ms, enum st_reason reason, const char *glob)
{
	/* On PREEMPT_RT, it may sleep for a spinlock while its request is under way. */
	int64_t locked = (int64_t)t_bucket_ns(t_waiter_end(waiter), ST_BUCKET_KLOCK);
	int64_t least = REQUESTS * (ms - TICK_MS) * T_MS - *runnable_ns - locked;

	waiter->held_ns = least > 0 ? least : 1;
	return t_waited(waiter, reason, glob);
}

static int open_cold(int flags)
{
	int fd = t_must(open(path, flags));

	t_must(-posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
	t_must(-posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM));
	return fd;
}

TEST_F(blocked, cached_read)
{
	int fd = open_cold(O_RDONLY);

	FOR_EACH_BLOCK(t_must(pread(fd, block, 1, at)));
	EXPECT_TRUE(waited_for_each(W, READ_MS, ST_REASON_READ, path));
}

TEST_F(blocked, direct_read)
{
	int fd = open_cold(O_RDONLY | O_DIRECT);

	FOR_EACH_BLOCK(t_must(pread(fd, block, BLOCK, at)));
	EXPECT_TRUE(waited_for_each(W, READ_MS, ST_REASON_READ, path));
}

TEST_F(blocked, direct_write)
{
	int fd = open_cold(O_WRONLY | O_DIRECT);

	FOR_EACH_BLOCK(t_must(pwrite(fd, block, BLOCK, at)));
	EXPECT_TRUE(waited_for_each(W, WRITE_MS, ST_REASON_WRITE, path));
}

TEST_F(blocked, data_sync)
{
	int fd = open_cold(O_WRONLY);

	FOR_EACH_BLOCK(t_must(pwrite(fd, block, BLOCK, at)); t_must(fdatasync(fd)));
	EXPECT_TRUE(waited_for_each(W, WRITE_MS, ST_REASON_SYNC, path));
}

TEST_F(blocked, major_fault)
{
	_Atomic char *mapping = mmap(NULL, REQUESTS * BLOCK, PROT_READ, MAP_SHARED, open_cold(O_RDONLY), 0);

	t_must(madvise((void *)mapping, REQUESTS * BLOCK, MADV_RANDOM));
	FOR_EACH_BLOCK(block[0] = mapping[at]);
	EXPECT_TRUE(waited_for_each(W, READ_MS, ST_REASON_FAULT,
				    t_has_feature(ST_FEATURE_FAULT_FILES) ? path : NULL));
}

static char *shell(const char *command)
{
	struct t_run run = t_run("sh", "-ec", command);

	if (run.status == 127)
		ksft_exit_skip("%s", run.err);
	if (run.status)
		t_die("%s: %s", command, run.err);
	return strsep(&run.out, "\n");
}

static void remove_disk(void)
{
	if (getpid() != program)
		return;
	umount(folder);
	shell(t_format("dmsetup --noudevsync remove --deferred " NAME "; losetup -d %s", loop));
}

/* The file system has no journal, whose commits would be further waits. */
static void make_disk(void)
{
	int fd;

	folder = t_scratch();
	path = t_format("%s/file", folder);
	loop = shell(t_format("modprobe -qa loop dm-delay || true; truncate -s %d %s.image;"
			      "mkfs.ext4 -q -b 4096 -O ^has_journal -E lazy_itable_init=0 %s.image;"
			      "losetup -f --show %s.image", SECTORS * 512, folder, folder, folder));
	shell(t_format("dmsetup --noudevsync create " NAME " --table '0 %d delay %s 0 %d %s 0 %d';"
		       "dmsetup mknodes " NAME, SECTORS, loop, READ_MS, loop, WRITE_MS));
	program = getpid();
	atexit(remove_disk);
	t_must(mount(DISK, folder, "ext4", MS_NOATIME, NULL));
	fd = t_must(creat(path, 0600));
	T_TIMES(REQUESTS)
		t_must(write(fd, block, BLOCK));
	t_must(syncfs(fd));
	close(fd);
}

int main(int argc, char **argv)
{
	t_waiters_begin();
	runnable_ns = t_shared(sizeof(*runnable_ns));
	make_disk();
	exit(test_harness_run(argc, argv));
}
