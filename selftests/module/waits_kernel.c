// SPDX-License-Identifier: GPL-2.0
/* The reasons of disk, faults and klock, and those of kwait that block. */
#include <fcntl.h>
#include <linux/membarrier.h>
#include <linux/vhost.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "setups.h"
#include "waiter.h"
#include "workloads/sleeps.h"

T_BLOCKED_FIXTURE

#define W (&self->waiter)
#define BLOCK (1 << 16)
#define FOLDERS 16
#define EXT4_IOC_CHECKPOINT _IOW('f', 43, uint32_t)

static char block[BLOCK] __attribute__((aligned(BLOCK)));

/* Emptying a cache takes waits of its own, and so is left to another process. */
static void evict(int fd)
{
	T_IN_CHILD(t_must(-posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED)));
}

static void read_each_page(int fd)
{
	for (off_t at = 0; at < BLOCK; at += getpagesize())
		t_must(pread(fd, block, 1, at));
}

TEST_F(blocked, cold_read)
{
	const char *path = t_cold_file(BLOCK);
	int fd = t_must(open(path, O_RDONLY));

	t_must(-posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM));
	T_RUN_IN(W, UNTIL_IT_SLEEPS(evict(fd), read_each_page(fd)));
	EXPECT_TRUE(t_mostly_waited(W, ST_REASON_READ, path));
}

TEST_F(blocked, direct_write)
{
	const char *path = t_cold_file(BLOCK);
	int fd = t_must(open(path, O_WRONLY | O_DIRECT));

	T_RUN_IN(W, UNTIL_IT_SLEEPS(, t_must(pwrite(fd, block, BLOCK, 0))));
	EXPECT_TRUE(t_mostly_waited(W, ST_REASON_WRITE, path));
}

/* Growing makes each fsync wait for the journal, which the kernel does not call iowait. */
TEST_F(blocked, write_and_fsync)
{
	const char *path = t_cold_file(BLOCK);
	int fd = t_must(open(path, O_WRONLY | O_APPEND));

	T_RUN_IN(W, UNTIL_IT_SLEEPS(T_IN_CHILD(t_must(write(fd, block, 4096))), t_must(fsync(fd))));
	EXPECT_TRUE(t_mostly_waited(W, ST_REASON_SYNC, path));
}

static void touch_each_page(const _Atomic char *mapping)
{
	for (size_t at = 0; at < BLOCK; at += getpagesize())
		if (mapping[at])
			t_die("a file of zeros has something else");
}

TEST_F(blocked, cold_mapping)
{
	const char *path = t_cold_file(BLOCK);
	int fd = t_must(open(path, O_RDONLY));
	void *mapping = mmap(NULL, BLOCK, PROT_READ, MAP_SHARED, fd, 0);

	t_must(madvise(mapping, BLOCK, MADV_RANDOM));
	T_RUN_IN(W, UNTIL_IT_SLEEPS(t_must(madvise(mapping, BLOCK, MADV_DONTNEED)); evict(fd),
				    touch_each_page(mapping)));
	EXPECT_TRUE(t_mostly_waited(W, ST_REASON_FAULT,
				    t_has_feature(ST_FEATURE_FAULT_FILES) ? path : NULL));
}

struct holder {
	_Atomic pid_t tid;
	int fd, release;
	void *page;
};

static void *write_stuck_page(void *argument)
{
	struct holder *holder = argument;

	holder->tid = gettid();
	t_must(write(holder->fd, holder->page, 1));
	return NULL;
}

static void write_byte(int fd)
{
	t_must(write(fd, "x", 1));
}

/* A thread keeps the file's lock while its write waits for a page. The child's write queues up. */
static void contend_for(struct t_waiter *waiter, int holders_fd, int fd, void (*childs_write)(int fd))
{
	static struct holder holder;
	pthread_t thread;

	holder.fd = holders_fd;
	holder.page = t_stuck_page(&holder.release);
	t_must(-pthread_create(&thread, NULL, write_stuck_page, &holder));
	t_wait_until(holder.tid && t_task_syscall(holder.tid) == SYS_write);
	/* Blocks until the fault has happened. */
	t_must(read(holder.release, block, 32));
	T_BLOCK_IN(waiter, close(holder.release); childs_write(fd));
	t_wait_until(t_task_syscall(waiter->pid) == SYS_write);
	t_waiter_hold(waiter, 'D');
	close(holder.release);
	pthread_join(thread, NULL);
}

static bool waited_for_lock(struct t_waiter *waiter, enum st_reason reason)
{
	/* The kernel tells of a wait for a lock only as it begins, if at all. It must not pass for another. */
	if (waiter->from == T_FROM_ASLEEP || t_stat("blind_kernel_locks"))
		return t_waited(waiter, ST_REASON_OTHER, "*");
	/* On PREEMPT_RT the writers of an rwsem queue for a mutex inside it. */
	if (t_is_rt())
		reason = ST_REASON_MUTEX;
	return t_waited(waiter, reason, "*");
}

TEST_F(blocked, mutex)
{
	int ends[2];

	t_must(pipe(ends));
	contend_for(W, ends[1], ends[1], write_byte);
	EXPECT_TRUE(waited_for_lock(W, ST_REASON_MUTEX));
}

TEST_F(blocked, rwsem)
{
	int fd = t_must(memfd_create("contended", 0));

	/* Opened anew, or the wait would be for the mutex of a shared file position. */
	contend_for(W, fd, t_must(open(t_format("/proc/self/fd/%d", fd), O_WRONLY)), write_byte);
	EXPECT_TRUE(waited_for_lock(W, ST_REASON_RWSEM));
}

#define WORKERS_CPUS "/sys/devices/virtual/workqueue/cpumask"

/* The kernel's workers have one CPU, which the child can take from them. */
FIXTURE(no_worker) { struct t_waiter waiter; const char *cpus; };
FIXTURE_VARIANT(no_worker) { bool on_disk; };
FIXTURE_VARIANT_ADD(no_worker, disk) { true };
FIXTURE_VARIANT_ADD(no_worker, memory) { false };
FIXTURE_SETUP(no_worker)
{
	t_parameter_set("watch", "time");
	t_waiter_init(W, ST_COLLECT_TIME, T_FROM_BIRTH);
	t_pin(0, (int)sysconf(_SC_NPROCESSORS_ONLN) - 1);
	self->cpus = t_read_file(WORKERS_CPUS, NULL);
	t_must(t_write_file(WORKERS_CPUS, "1"));
}

FIXTURE_TEARDOWN(no_worker)
{
	t_must(t_write_file(WORKERS_CPUS, "%s", self->cpus));
}

static void write_and_close_before_any_worker(int fd)
{
	pid_t spinner;

	t_pin(0, 0);
	t_must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 2 }));
	spinner = t_fork();
	if (!spinner) {
		t_must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
		/* Not for ever: the test itself may come to need a worker. */
		for (int64_t end = t_now() + 1000 * T_MS; t_now() < end;)
			;
		_exit(0);
	}
	sched_yield();
	write_byte(fd);
	t_must(close(fd));
	t_kill(spinner);
}

/* As when two programs append to one log. */
TEST_F(no_worker, a_file_is_named_though_it_is_closed_just_after_a_wait_for_its_lock)
{
	int fd = t_must(variant->on_disk ? open(t_cold_file(BLOCK), O_WRONLY) : memfd_create("log", 0));
	const char *link = t_format("/proc/self/fd/%d", fd);
	const char *name = variant->on_disk ? realpath(link, NULL) : "*memfd:log*";

	contend_for(W, fd, t_must(open(link, O_WRONLY)), write_and_close_before_any_worker);
	t_waiter_end(W);
	EXPECT_LE(T_AT_LEAST(W->held_ns), t_file_io(W->totals, W->pid, name).wait_ns)
		t_describe(W->totals, W->pid);
}

/* Cases that do not depend on the syscall probes, or are slow. */
FIXTURE(once) { struct t_waiter waiter; };
FIXTURE_VARIANT(once) { const char *watch; unsigned int from; };
FIXTURE_VARIANT_ADD(once, known) { "time", T_FROM_BIRTH };
FIXTURE_VARIANT_ADD(once, unknown) { "none", T_FROM_RUNNING };
FIXTURE_SETUP(once)
{
	t_parameter_set("watch", variant->watch);
	t_waiter_init(&self->waiter, ST_COLLECT_TIME | ST_COLLECT_STACKS, variant->from);
}

FIXTURE_TEARDOWN(once) { }

/* The name is new each time, since the kernel remembers what it did not find. */
static void look_into_folders(const char *parent)
{
	static int name;
	struct stat status;

	for (int i = 0; i < FOLDERS; i++)
		stat(t_format("%s/%d/%d", parent, i, name++), &status);
}

static int open_disk_of(const char *folder)
{
	const char *node = t_format("%s/disk", folder);
	struct stat status;

	t_must(stat(folder, &status));
	t_must(mknod(node, S_IFBLK | 0600, status.st_dev));
	return open(node, O_RDONLY);
}

/* Empties the cache of this one disk: the guest's other files are slow to read again. */
static void evict_metadata(int disk)
{
	T_IN_CHILD(t_must(ioctl(disk, BLKFLSBUF, 0)));
}

TEST_F(once, cold_lookup)
{
	const char *folder = t_scratch();
	int fd = t_must(open(folder, O_RDONLY)), disk = open_disk_of(folder);

	for (int i = 0; i < FOLDERS; i++)
		t_must(mkdir(t_format("%s/%d", folder, i), 0755));
	t_must(syncfs(fd));
	/* The journal holds on to the blocks that it has yet to put in their places. */
	if (disk < 0 || ioctl(fd, EXT4_IOC_CHECKPOINT, &(uint32_t){ 0 }))
		SKIP(return, "the kernel has no EXT4_IOC_CHECKPOINT for the scratch folder");
	T_RUN_IN(W, UNTIL_IT_SLEEPS(evict_metadata(disk), look_into_folders(folder)));
	ASSERT_LT(0, t_waiter_end(W)->usage.read_bytes);
	EXPECT_TRUE(t_mostly_waited(W, ST_REASON_METADATA, NULL));
}

TEST_F(once, throttled_by_writeback)
{
	int fd = t_must(open(t_cold_file(BLOCK), O_WRONLY | O_APPEND));
	const char *ratio = t_read_file("/proc/sys/vm/dirty_ratio", NULL);
	const char *bytes = t_read_file("/proc/sys/vm/dirty_bytes", NULL);
	bool by_ratio = !strcmp(bytes, "0\n");

	t_must(t_write_file("/proc/sys/vm/dirty_bytes", "%d", 4 * BLOCK));
	T_RUN_IN(W, UNTIL_IT_SLEEPS(, t_must(write(fd, block, BLOCK))));
	t_wait_state(W->pid, 'Z');
	t_must(t_write_file(by_ratio ? "/proc/sys/vm/dirty_ratio" : "/proc/sys/vm/dirty_bytes",
			    "%s", by_ratio ? ratio : bytes));
	EXPECT_TRUE(t_mostly_waited(W, ST_REASON_DIRTY, NULL));
}

static void touch_stuck_page(void)
{
	int release;
	_Atomic char *page = t_stuck_page(&release);

	*page = 1;
}

/* The wait is still in progress when the watch ends. */
TEST_F(once, fault_on_anonymous_memory)
{
	T_BLOCK_IN(W, touch_stuck_page());
	t_waiter_hold(W, 'S');
	W->totals = t_watch_end(W->watch);
	t_kill(W->pid);
	EXPECT_EQ(ST_REASON_FAULT, t_waiter_end(W)->reason);
	EXPECT_LE(T_AT_LEAST(W->held_ns), t_waiter_end(W)->reason_ns[ST_REASON_FAULT]);
}

/* Over memory.high, with pages that cannot be dropped, the kernel makes the writer sleep. */
TEST_F(once, reclaim)
{
	const char *cgroup = t_cgroup_new(T_CGROUP_ROOT, "memory");
	int fd = t_must(memfd_create("unreclaimable", 0));

	if (!t_read_file("/proc/pressure/memory", NULL))
		SKIP(return, "the kernel does not mark memory stalls");
	t_cgroup_set(cgroup, "memory.high", "512K");
	t_write_file(t_format("%s/memory.swap.max", cgroup), "0");
	T_BLOCK_IN(W, t_cgroup_move(cgroup, 0); T_TIMES(1000) t_must(write(fd, block, BLOCK)));
	t_wait_until(t_keyed_number(t_format("%s/memory.events", cgroup), "high"));
	t_waiter_hold(W, 'D');
	W->totals = t_watch_end(W->watch);
	t_kill(W->pid);
	EXPECT_LE(T_AT_LEAST(W->held_ns), t_waiter_end(W)->reason_ns[ST_REASON_RECLAIM])
		t_describe(W->totals, W->pid);
	rmdir(cgroup);
}

/* A grace period fits no reason. It must not pass for on-CPU time, and its stack is kept. */
TEST_F(once, unknown_wait)
{
	if (sysconf(_SC_NPROCESSORS_ONLN) < 2 ||
	    !(syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0) & MEMBARRIER_CMD_GLOBAL))
		SKIP(return, "membarrier() does not wait here");
	T_RUN_IN(W, T_TIMES(3) t_must(syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0)));
	EXPECT_TRUE(t_mostly_waited(W, ST_REASON_OTHER, "*synchronize_rcu*"));
}

/* A kernel thread before 6.4, and since then a thread of its owner. */
TEST(a_vhost_worker_with_nothing_to_do_is_idle)
{
	int watch = t_watch((struct st_config){ .scope = ST_SCOPE_ALL, .collect = ST_COLLECT_TIME });
	char *name = t_format("vhost-%d", getpid());
	int device, worker = 0;

	t_run("modprobe", "vhost_net");
	device = open("/dev/vhost-net", O_RDWR);
	if (device < 0)
		SKIP(return, "the kernel has no CONFIG_VHOST_NET");
	t_must(ioctl(device, VHOST_SET_OWNER, 0));
	t_wait_until(worker = (int)strtol(t_run("sh", "-c", t_format("ps -eLo tid,comm | grep ' %s$'", name)).out,
					  NULL, 10));
	t_wait_state(worker, 'S');
	t_task_syscall(worker);
	EXPECT_EQ(ST_REASON_IDLE, t_thread(t_watch_end(watch), worker)->reason);
}

T_BLOCKED_MAIN
