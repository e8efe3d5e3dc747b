// SPDX-License-Identifier: GPL-2.0
/* The watch parameter, and that probes are attached only while something needs them. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

static long rows_of(const char *name, pid_t tid)
{
	struct t_table table = t_table_read(name);

	return t_table_count(&table, "tid=%d", tid);
}

TEST(none_attaches_nothing)
{
	int device = t_must(open(T_DEVICE, O_RDWR));

	EXPECT_STREQ("none\n", t_read_file(T_PARAMETERS "watch", NULL));
	EXPECT_EQ(0, t_stat("probes"));
	EXPECT_EQ(0, t_table_read("tasks").rows);
	EXPECT_EQ(-1, ioctl(device, ST_IOC_SNAPSHOT, ST_SNAPSHOT_MACHINE));
	EXPECT_EQ(ENODATA, errno);
}

TEST(watches_attach_what_they_need)
{
	int time = t_watch_pid(getpid(), ST_COLLECT_TIME), calls;
	int64_t for_time = t_stat("probes");

	EXPECT_LT(0, for_time);
	EXPECT_EQ(0, t_stat("syscall_probes"));
	calls = t_watch_pid(getpid(), ST_COLLECT_CALLS);
	EXPECT_EQ(2, t_stat("watches"));
	EXPECT_LT(0, t_stat("syscall_probes"));
	close(calls);
	EXPECT_EQ(0, t_stat("syscall_probes"));
	EXPECT_EQ(for_time, t_stat("probes"));
	t_must(ioctl(time, ST_IOC_STOP));
	EXPECT_EQ(0, t_stat("probes"));
}

TEST(the_parameter_widens_and_narrows)
{
	int watch;

	t_parameter_set("watch", "time");
	EXPECT_EQ(0, t_stat("syscall_probes"));
	EXPECT_EQ(1, rows_of("tasks", getpid()));
	EXPECT_EQ(0, rows_of("syscalls", getpid()));

	t_parameter_set("watch", "all");
	EXPECT_STREQ("all\n", t_read_file(T_PARAMETERS "watch", NULL));
	EXPECT_EQ(1, rows_of("tasks", getpid()));
	EXPECT_LT(0, rows_of("syscalls", getpid()));

	/* A tool's watch goes on. */
	watch = t_watch_pid(getpid(), ST_COLLECT_CALLS);
	t_call_getpgid(3);
	t_parameter_set("watch", "none");
	t_call_getpgid(4);
	EXPECT_EQ(0, rows_of("tasks", getpid()));
	EXPECT_EQ(7, t_calls(t_watch_end(watch), getpid(), SYS_getpgid));
	EXPECT_EQ(0, t_stat("probes"));
}

TEST(a_bad_value_changes_nothing)
{
	EXPECT_EQ(-EINVAL, t_write_file(T_PARAMETERS "watch", "some\n"));
	EXPECT_STREQ("none\n", t_read_file(T_PARAMETERS "watch", NULL));
	t_module_unload();
	EXPECT_EQ(-EINVAL, t_module_try_load("watch=some"));
	EXPECT_FALSE(t_module_loaded());
}

T_MAIN("watch=none")
