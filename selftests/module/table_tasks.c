// SPDX-License-Identifier: GPL-2.0
/* The tables about threads: tasks, reasons, waits and syscalls; and what all tables share. */
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "setups.h"
#include "waiter.h"

static const char *const buckets[] = {
	"oncpu_ns", "ulock_ns", "uwait_ns", "klock_ns", "kwait_ns", "net_ns", "disk_ns", "faults_ns",
};

/* The child is asleep before the module is loaded. */
static pid_t earlier;

TEST(headings)
{
	static const char *const headings[][2] = {
		{ "tasks", "tid pid ppid comm state lifetime_ns oncpu_ns ulock_ns uwait_ns klock_ns kwait_ns net_ns disk_ns faults_ns" },
		{ "fds", "pid fd type opens reads read_bytes writes write_bytes syncs errors io_ns name" },
		{ "syscalls", "tid name calls errors total_ns min_ns max_ns" },
		{ "waits", "pid type waits wait_ns name" },
		{ "reasons", "tid reason ns" },
		{ "stats", "key value" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++) {
		struct t_table table = t_table_read(headings[i][0]);
		char *rest = t_format("%s", headings[i][1]);

		for (size_t column = 0; rest; column++) {
			ASSERT_LT(column, table.columns);
			ASSERT_STREQ(strsep(&rest, " "), table.cells[column]);
		}
		EXPECT_GT(0, t_write_file(t_format(T_TABLES "%s", headings[i][0]), "x"));
	}
}

TEST(stats_has_each_cause_of_loss)
{
#define KEY(id, key, text) "lost_" key,
	static const char *const keys[] = { ST_LOSS_LIST(KEY) };
	struct t_table stats = t_table_read("stats");
	int64_t sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		sum += t_cell_int(&stats, t_table_row(&stats, "key=%s", keys[i]), "value");
	EXPECT_EQ(sum, t_table_sum(&stats, "value", "key=lost"));
	EXPECT_LT(0, t_table_sum(&stats, "value", "key=memory_bytes"));
}

TEST(every_thread_is_listed_and_its_buckets_sum)
{
	struct t_table tasks;
	glob_t threads;

	ASSERT_EQ(0, glob("/proc/[0-9]*/task/[0-9]*", GLOB_NOSORT, NULL, &threads));
	tasks = t_table_read("tasks");
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		const char *tid = strrchr(threads.gl_pathv[i], '/') + 1;

		EXPECT_LE(0, t_table_find(&tasks, "tid=%s", tid))
			TH_LOG("thread %s is missing", tid);
	}
	for (long row = 0; row < tasks.rows; row++) {
		int64_t sum = 0;

		for (size_t i = 0; i < ARRAY_SIZE(buckets); i++)
			sum += t_cell_int(&tasks, row, buckets[i]);
		EXPECT_EQ(t_cell_int(&tasks, row, "lifetime_ns"), sum);
	}
}

static int64_t of_thread(const char *table_name, const char *column, pid_t tid, const char *filter)
{
	struct t_table table = t_table_read(table_name);

	return t_cell_int(&table, t_table_row(&table, "tid=%d %s", tid, filter), column);
}

TEST(an_earlier_sleep_counts_up_to_now)
{
	const char *filter = t_format("pid=%d ppid=%d state=S oncpu_ns=0 kwait_ns=0", earlier,
				      getppid());
	int64_t before = of_thread("tasks", "uwait_ns", earlier, filter);

	t_sleep(20 * T_MS);
	EXPECT_LE(before + T_AT_LEAST(20 * T_MS), of_thread("tasks", "uwait_ns", earlier, filter));
	EXPECT_LT(before, of_thread("reasons", "ns", earlier, "reason=uwait.sleep"));
}

static void *spin_and_end(void *tid)
{
	*(pid_t *)tid = gettid();
	prctl(PR_SET_NAME, "worker");
	t_spin(10 * T_MS);
	return NULL;
}

TEST(an_ended_thread_stays_and_stops_counting)
{
	const char *filter = t_format("pid=%d ppid=%d comm=worker", getpid(), getppid());
	pthread_t thread;
	int64_t lifetime;
	pid_t tid = 0;

	ASSERT_EQ(0, pthread_create(&thread, NULL, spin_and_end, &tid));
	ASSERT_EQ(0, pthread_join(thread, NULL));
	/* A thread can be joined, and show as dead, before it has left the CPU for the last time. */
	t_wait_until((lifetime = of_thread("tasks", "lifetime_ns", tid, filter),
		      lifetime == of_thread("tasks", "lifetime_ns", tid, filter)));
	EXPECT_LE(9 * T_MS, of_thread("tasks", "oncpu_ns", tid, t_format("%s state=X", filter)));
	t_sleep(T_MS);
	EXPECT_EQ(lifetime, of_thread("tasks", "lifetime_ns", tid, filter));
}

TEST(commands_are_escaped)
{
	static const char *const names[][2] = {
		{ "a b\\c\n\033[0m\177", "a\\040b\\134c\\012\\033[0m\\177" },
		{ "-", "\\055" },
		{ "", "-" },
		{ "fifteen-letters", "fifteen-letters" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct t_table tasks;

		t_must(prctl(PR_SET_NAME, names[i][0]));
		tasks = t_table_read("tasks");
		EXPECT_STREQ(names[i][1], t_cell(&tasks, t_table_row(&tasks, "tid=%d", gettid()), "comm"));
	}
}

TEST(waits_are_listed_by_what_they_were_on)
{
	struct t_waiter waiter;
	struct t_table waits;
	int pair[2];
	long row;

	t_socket_pair(AF_INET, SOCK_STREAM, pair);
	t_waiter_init(&waiter, ST_COLLECT_TIME, T_FROM_BIRTH);
	T_BLOCK_IN(&waiter, t_receive(pair[0]));
	t_waiter_hold(&waiter, 'S');
	t_send(pair[1]);
	t_waiter_end(&waiter);

	waits = t_table_read("waits");
	row = t_table_row(&waits, "pid=%d type=net name=%s", waiter.pid, t_socket_glob(pair[0]));
	EXPECT_EQ(1, t_cell_int(&waits, row, "waits"));
	EXPECT_LE(T_AT_LEAST(waiter.held_ns), t_cell_int(&waits, row, "wait_ns"));
}

TEST(calls_errors_and_durations)
{
	int64_t began = t_now(), took;
	pid_t pid = T_IN_CHILD(t_call_getpgid(1000); getpgid(-1); getpgid(-1);
			       t_sleep(T_MS); t_sleep(20 * T_MS));
	struct t_table calls = t_table_read("syscalls");
	long row;

	took = t_now() - began;
	t_table_row(&calls, "tid=%d name=getpgid calls=1002 errors=2", pid);
	row = t_table_row(&calls, "tid=%d name=clock_nanosleep calls=2 errors=0", pid);
	EXPECT_LE(T_AT_LEAST(T_MS), t_cell_int(&calls, row, "min_ns"));
	EXPECT_LE(T_AT_LEAST(20 * T_MS), t_cell_int(&calls, row, "max_ns"));
	EXPECT_GE(T_AT_MOST(took), t_cell_int(&calls, row, "total_ns"));
	/* Each of the three may have been rounded. */
	EXPECT_GE(2, llabs(t_cell_int(&calls, row, "min_ns") + t_cell_int(&calls, row, "max_ns") -
			   t_cell_int(&calls, row, "total_ns")));
}

static void control_an_epoll(void)
{
	int epoll = t_must(epoll_create1(0)), fd = t_must(eventfd(0, 0));
	static const int operations[] = {
		EPOLL_CTL_ADD, EPOLL_CTL_ADD, EPOLL_CTL_MOD, EPOLL_CTL_MOD, EPOLL_CTL_MOD,
		EPOLL_CTL_DEL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		epoll_ctl(epoll, operations[i], fd, &(struct epoll_event){});
}

TEST(epoll_ctl_by_operation)
{
	pid_t pid = T_IN_CHILD(control_an_epoll());
	struct t_table calls = t_table_read("syscalls");

	EXPECT_EQ(1, t_table_count(&calls, "tid=%d name=epoll_ctl:ADD calls=2 errors=1", pid));
	EXPECT_EQ(1, t_table_count(&calls, "tid=%d name=epoll_ctl:MOD calls=3 errors=0", pid));
	EXPECT_EQ(1, t_table_count(&calls, "tid=%d name=epoll_ctl:DEL calls=1 errors=0", pid));
	EXPECT_EQ(0, t_table_count(&calls, "tid=%d name=epoll_ctl", pid));
}

TEST(a_call_newer_than_the_module)
{
	pid_t pid = T_IN_CHILD(T_TIMES(13) syscall(999));
	struct t_table calls = t_table_read("syscalls");
	long row = t_table_row(&calls, "tid=%d calls=13 errors=13", pid);

	EXPECT_NE(NULL, strstr(t_cell(&calls, row, "name"), "999"));
}

#ifdef __x86_64__
TEST(calls_of_a_32_bit_program)
{
	struct t_run run = t_run(t_workload("getuid32"));
	struct t_table calls = t_table_read("syscalls");

	ASSERT_EQ(0, run.status);
	EXPECT_EQ(1, t_table_count(&calls, "tid=%d name=getuid32 calls=7", run.pid));
	EXPECT_EQ(0, t_table_count(&calls, "tid=%d name=fremovexattr", run.pid));
}
#endif

int main(int argc, char **argv)
{
	t_require_module();
	earlier = t_sleeper();
	t_module_for_program("keep_seconds=3600");
	return test_harness_run(argc, argv);
}
