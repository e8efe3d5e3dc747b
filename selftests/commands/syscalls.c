// SPDX-License-Identifier: GPL-2.0
/* "systrace syscalls", against what workloads/call_mix.c and io_moves32.c do. */
#include <math.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "testlib.h"

/* Of one run, which most cases share. */
static struct json_object *report;

static json_object *call(json_object *document, const char *name)
{
	json_object *row = t_json_find(t_json_get(document, "syscalls"), "name", "%s", name);

	if (!row)
		t_die("there is no row for %s", name);
	return row;
}

static int64_t calls(json_object *document, const char *name)
{
	return t_json_int(call(document, name), "calls");
}

TEST(calls_are_summed_over_threads)
{
	EXPECT_EQ(0, t_json_int(report, "lost"));
	EXPECT_EQ(1009 + 311, calls(report, "getppid"));
	EXPECT_EQ(1, calls(report, "execve"));
	EXPECT_EQ(1, calls(report, "exit"));
	EXPECT_EQ(1, calls(report, "exit_group"));
}

TEST(threads_have_their_own_rows)
{
	json_object *threads = t_json_get(report, "threads");
	int seen = 0;

	for (size_t i = 0; i < json_object_array_length(threads); i++) {
		json_object *row = json_object_array_get_idx(threads, i);
		bool first = t_json_int(row, "tid") == t_json_int(row, "pid");

		if (strcmp(t_json_string(row, "name"), "getppid"))
			continue;
		seen++;
		EXPECT_EQ(first ? 1009 : 311, t_json_int(row, "calls"));
		EXPECT_STREQ(first ? "call_mix" : "second", t_json_string(row, "comm"));
	}
	EXPECT_EQ(2, seen);
}

TEST(errors_are_split_by_errno)
{
	json_object *row = call(report, "fchdir"), *errnos = t_json_get(row, "errnos");

	EXPECT_EQ(10, t_json_int(row, "calls"));
	EXPECT_EQ(9, t_json_int(row, "errors"));
	EXPECT_EQ(2, json_object_object_length(errnos));
	EXPECT_EQ(7, t_json_int(errnos, "EBADF"));
	EXPECT_EQ(2, t_json_int(errnos, "ENOTDIR"));
}

TEST(epoll_ctl_is_split_by_operation)
{
	EXPECT_EQ(4, calls(report, "epoll_ctl:ADD"));
	EXPECT_EQ(1, t_json_int(call(report, "epoll_ctl:ADD"), "errors"));
	EXPECT_EQ(2, calls(report, "epoll_ctl:MOD"));
	EXPECT_EQ(1, calls(report, "epoll_ctl:DEL"));
}

TEST(unknown_calls_go_by_number)
{
	EXPECT_EQ(4, calls(report, "syscall_999"));
	EXPECT_EQ(4, t_json_int(t_json_get(call(report, "syscall_999"), "errnos"), "ENOSYS"));
	EXPECT_EQ(2, calls(report, "syscall_70000"));
}

/* Sleeps of 20, 60 and 100 ms, each of which may run over. The clocks may differ a little. */
TEST(a_sleep_takes_wall_time_and_little_cpu)
{
	json_object *row = call(report, "nanosleep");
	double min = (double)t_json_int(row, "min_ns"), max = (double)t_json_int(row, "max_ns");
	double total = (double)t_json_int(row, "total_ns"), middle = total - min - max;
	double variance = (min * min + middle * middle + max * max - total * total / 3) / 2;

	EXPECT_EQ(3, t_json_int(row, "calls"));
	EXPECT_LE(19 * T_MS, t_json_int(row, "min_ns"));
	EXPECT_LE(99 * T_MS, t_json_int(row, "max_ns"));
	EXPECT_GE(t_json_int(report, "wall_ns"), t_json_int(row, "total_ns"));
	/* If the machine stalls before the thread has left the CPU, that one sleep is spent there. */
	EXPECT_LE(75 * T_MS, t_json_int(row, "total_ns") - t_json_int(row, "oncpu_ns"));
	EXPECT_EQ(t_json_int(row, "max_ns"), t_json_int(row, "p99_ns"));
	EXPECT_GE(middle / 8, fabs(middle - (double)t_json_int(row, "p50_ns")));
	EXPECT_GE(1000, fabs(sqrt(variance) - (double)t_json_int(row, "deviation_ns")));
}

TEST(a_32_bit_program_uses_its_own_table)
{
	json_object *compat;

	if (access(t_format("%s32", t_workload("io_moves")), X_OK))
		SKIP(return, "there are no 32-bit workloads for this machine");
	t_must(chdir(t_scratch()));
	compat = t_tool_json("syscalls", t_workload("io_moves32"));
	EXPECT_EQ(11, calls(compat, "socketcall"));
	EXPECT_EQ(1, calls(compat, "sendfile64"));
	EXPECT_EQ(1, calls(compat, "recvmmsg_time64"));
	/* These numbers are close, fstat and lstat in the native table. */
	EXPECT_EQ(1, calls(compat, "read"));
	EXPECT_EQ(4, calls(compat, "open"));
	EXPECT_EQ(1, calls(compat, "close"));
	EXPECT_EQ(NULL, t_json_find(t_json_get(compat, "syscalls"), "name", "fstat"));
}

int main(int argc, char **argv)
{
	t_module_for_program("watch=none");
	report = t_tool_json("syscalls", "--per-thread", t_workload("call_mix"));
	return test_harness_run(argc, argv);
}
