// SPDX-License-Identifier: GPL-2.0
/* What the module holds by default, and in how much memory. */
#include <fcntl.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

/* A kernel with KASAN would take too long over the full numbers. */
static long scaled(long count)
{
	return t_is_debug() ? count / 10 : count;
}

/* Gives the growth of the module's memory. Without input, the crowd leaves at once. */
static int64_t run_crowd(long ended, long processes, long files)
{
	int64_t before = t_stat("memory_bytes");

	t_must(dup2(open("/dev/null", O_RDONLY), STDIN_FILENO));
	if (t_run(t_workload("crowd"), "0", t_format("%ld", ended), t_format("%ld", processes),
		  t_format("%ld", files)).status)
		t_die("the crowd failed");
	return t_stat("memory_bytes") - before;
}

TEST(a_hundred_thousand_threads)
{
	int64_t start = t_stat("memory_bytes"), threads = scaled(100000), bytes;
	int watch = t_watch_pid(getpid(), ST_COLLECT_CALLS);
	struct t_totals totals;

	bytes = run_crowd(threads - 2, 0, 0);
	totals = t_watch_end(watch);
	TH_LOG("%ld bytes a thread", bytes / threads);
	EXPECT_EQ(threads, t_count(totals, ST_REC_THREAD));
	EXPECT_EQ(0, t_lost(totals));
	EXPECT_GE(4096, bytes / threads);
	t_wait_until(t_stat("memory_bytes") <= start);
}

TEST(a_million_descriptors)
{
	int64_t start = t_stat("memory_bytes"), processes = scaled(100), files = 9990, bytes;
	int watch = t_watch_pid(getpid(), ST_COLLECT_CALLS);
	struct t_totals totals;

	bytes = run_crowd(0, processes, files);
	totals = t_watch_end(watch);
	TH_LOG("%ld bytes a row", bytes / (processes * files));
	EXPECT_LE(processes * files, t_count(totals, ST_REC_FILE));
	EXPECT_EQ(processes * files, t_file_io(totals, T_ANY, "/dev/zero").read_bytes);
	EXPECT_EQ(0, t_lost(totals));
	EXPECT_GE(512 + strlen("/dev/zero"), bytes / (processes * files));
	t_wait_until(t_stat("memory_bytes") <= start);
}

T_MAIN("watch=none")
