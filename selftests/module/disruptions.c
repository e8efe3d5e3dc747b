// SPDX-License-Identifier: GPL-2.0
/* Readers that stall, seek or are killed, and CPUs that come and go. */
#include <fcntl.h>
#include <linux/membarrier.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

#define CPU1_ONLINE "/sys/devices/system/cpu/cpu1/online"

static const char *const tables[] = { "tasks", "fds", "syscalls", "waits", "reasons", "stats" };

static int open_table(const char *name)
{
	return (int)t_must(open(t_format(T_TABLES "%s", name), O_RDONLY));
}

static void churn(void)
{
	for (int i = 0; i < 20; i++)
		T_IN_CHILD(close(open("/dev/null", O_RDONLY)));
}

/* The rows that they stopped at are folded away and freed meanwhile. */
TEST(stalled_readers_hold_up_nothing)
{
	char starts[ARRAY_SIZE(tables)][300] = {}, header[sizeof(struct st_record)];
	int fds[ARRAY_SIZE(tables)], device = t_must(open(T_DEVICE, O_RDWR));
	size_t size;
	char *rest;

	churn();
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		fds[i] = open_table(tables[i]);
		t_must(read(fds[i], starts[i], sizeof(starts[i]) - 1));
	}
	t_must(ioctl(device, ST_IOC_SNAPSHOT, ST_SNAPSHOT_MACHINE));
	t_must(read(device, header, sizeof(header)));

	t_parameter_set("keep_ended", "1");
	churn();
	/* This waits for a grace period, and so for any reader that stalled inside RCU. */
	syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0);
	t_parameter_set("watch", "time");
	t_parameter_set("watch", "all");
	t_parameter_set("keep_ended", "4096");

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		EXPECT_LT(0, t_table_parse(t_format("%s%s", starts[i], t_read_fd(fds[i], NULL))).rows);
	rest = t_read_fd(device, &size);
	ASSERT_NE(NULL, rest);
	ASSERT_LE(sizeof(header), size);
	EXPECT_EQ(ST_REC_END, rest[size - sizeof(header) + offsetof(struct st_record, type)]);
}

TEST(readers_seek)
{
	static const off_t offsets[] = { 1, 5000, 77, 1LL << 40, 4096, 0 };
	char buffer[100];

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		int fd = open_table(tables[i]);

		for (size_t j = 0; j < ARRAY_SIZE(offsets); j++) {
			ASSERT_EQ(offsets[j], lseek(fd, offsets[j], SEEK_SET));
			EXPECT_LE(0, read(fd, buffer, sizeof(buffer)));
		}
		ASSERT_EQ(0, lseek(fd, 0, SEEK_SET));
		EXPECT_EQ(t_table_read(tables[i]).columns, t_table_parse(t_read_fd(fd, NULL)).columns);
	}
}

TEST(a_snapshot_read_in_small_pieces)
{
	int watch = t_watch_pid(getpid(), ST_COLLECT_DETAIL);
	size_t size = 0;
	struct t_totals whole;
	char piece[61];
	long got;

	T_IN_CHILD(t_call_getpgid(1));
	t_must(ioctl(watch, ST_IOC_STOP));
	whole = t_snapshot(watch, ST_SNAPSHOT_WATCH);
	/* One that is abandoned, and one that is finished. */
	t_must(ioctl(watch, ST_IOC_SNAPSHOT, ST_SNAPSHOT_WATCH));
	t_must(read(watch, piece, sizeof(piece)));
	t_must(ioctl(watch, ST_IOC_SNAPSHOT, ST_SNAPSHOT_WATCH));
	while ((got = t_must(read(watch, piece, sizeof(piece)))))
		size += got;
	EXPECT_EQ(whole.size, size);
}

/* Nobody empties the ring, so the child is waiting for room when its reader dies. */
TEST(a_killed_reader_lets_the_workload_go_on)
{
	int64_t watches = t_stat("watches");
	int go[2];
	pid_t worker, reader;

	t_must(pipe(go));
	worker = t_fork();
	if (!worker) {
		t_receive(go[0]);
		t_call_getpgid(20000);
		_exit(0);
	}
	reader = t_fork();
	if (!reader) {
		int watch = t_watch((struct st_config){
			.scope = ST_SCOPE_PIDS, .pids = (uintptr_t)&worker, .pid_count = 1,
			.collect = ST_COLLECT_CALLS, .events = ST_EVENTS_CALLS, .ring_size = ST_RING_MIN,
		});

		t_send(go[1]);
		t_wait_until(t_thread(t_snapshot(watch, ST_SNAPSHOT_WATCH), worker)->reason ==
			     ST_REASON_TRACER);
		raise(SIGKILL);
	}
	EXPECT_EQ(128 + SIGKILL, t_reap(reader));
	EXPECT_EQ(0, t_reap(worker));
	t_wait_until(t_stat("watches") == watches);
}

/* Waking a reader must not itself make records without end, as it could on PREEMPT_RT. */
TEST(full_rings_that_nobody_reads)
{
	int watch = t_watch((struct st_config){
		.scope = ST_SCOPE_ALL, .events = ST_EVENTS_STATE, .ring_size = ST_RING_MIN,
	});
	struct pollfd readable = { .fd = watch, .events = POLLIN };
	uint64_t switches = 0;
	struct t_totals totals;

	while (!t_lost(t_snapshot(watch, ST_SNAPSHOT_WATCH)))
		T_TIMES(100) t_sleep(T_MS / 5);
	EXPECT_EQ(1, poll(&readable, 1, 0));
	totals = t_watch_end(watch);
	t_for_each(thread, THREAD, thread, totals)
		if (!strncmp(thread->comm, "irq_work/", strlen("irq_work/")))
			switches += thread->usage.nvcsw;
	EXPECT_GT(t_thread(totals, getpid())->usage.nvcsw / 2, switches);
}

TEST(a_killed_tool_leaves_nothing)
{
	int64_t watches = t_stat("watches");
	pid_t sleeper = t_sleeper();
	struct t_run tool = t_start("systrace", "time", "-p", t_format("%d", sleeper));

	t_wait_until(t_stat("watches") > watches || t_task_state(tool.pid) == 'Z');
	t_must(kill(tool.pid, SIGKILL));
	EXPECT_EQ(128 + SIGKILL, t_finish(tool).status);
	t_wait_until(t_stat("watches") == watches);
	EXPECT_EQ('S', t_task_state(sleeper));
}

static void work_on_cpu1(void)
{
	t_pin(0, 1);
	t_spin(20 * T_MS);
	t_call_getpgid(100);
}

TEST(a_cpu_comes_and_goes_during_a_watch)
{
	const struct st_ring_page *ring;
	struct t_totals totals;
	pid_t pid = getpid();
	int watch;

	if (t_write_file(CPU1_ONLINE, "0"))
		SKIP(return, "CPU 1 cannot go offline");
	watch = t_watch((struct st_config){
		.scope = ST_SCOPE_PIDS, .pids = (uintptr_t)&pid, .pid_count = 1,
		.collect = ST_COLLECT_CALLS, .events = ST_EVENTS_CALLS, .ring_size = 1U << 20,
	});
	ring = t_ring_map(watch, 1, 1U << 20);
	t_must(t_write_file(CPU1_ONLINE, "1"));
	pid = T_IN_CHILD(work_on_cpu1(); t_must(t_write_file(CPU1_ONLINE, "0")); t_call_getpgid(11));
	totals = t_watch_end(watch);
	t_must(t_write_file(CPU1_ONLINE, "1"));

	EXPECT_EQ(111, t_calls(totals, pid, SYS_getpgid));
	EXPECT_LE(19 * T_MS, t_thread(totals, pid)->reason_ns[ST_REASON_ONCPU]);
	EXPECT_LE(100 * sizeof(struct st_rec_call), ring->head);
}

T_MAIN("")
