// SPDX-License-Identifier: GPL-2.0
/* The words and numbers of systrace time and schedtime, from a recording of known totals. */
#include <fcntl.h>

#include "kselftest_harness.h"
#include "sample_totals.h"
#include "story_records.h"

static const char *recording(uint64_t lost_threads)
{
	struct systrace_info info = { .size = sizeof(info), .collect = ST_COLLECT_TIME };
	struct st_records records = sample_totals(lost_threads);
	char *path = t_format("%s/run", t_scratch());
	struct st_file_writer *writer;

	t_must(st_writer_open(&writer, (int)t_must(creat(path, 0600)), &info, false));
	t_must(st_writer_snapshot(writer, records.bytes, records.size, true));
	t_must(st_writer_close(writer));
	setenv("LC_ALL", "C", 1);
	return path;
}

TEST(the_default_report)
{
	struct t_run run = t_run("systrace", "time", "-i", recording(0));

	EXPECT_STREQ("6.00 s wall, 0.83 CPUs busy, 5 processes, 4 threads\n"
		     "\n"
		     "Where the threads' 10.0 s went\n"
		     "  oncpu   on-cpu             5.00 s  50.0%  ###############\n"
		     "  ulock   userspace locking       -      -\n"
		     "  uwait   userspace wait     1.00 s  10.0%  ###\n"
		     "            sleep            1.00 s  10.0%\n"
		     "  klock   kernel locking          -      -\n"
		     "  kwait   kernel wait        1.50 s  15.0%  #####\n"
		     "            runqueue         1.50 s  15.0%\n"
		     "  net     network i/o        2.00 s  20.0%  ######\n"
		     "            tcp              2.00 s  20.0%\n"
		     "  disk    disk i/o           500 ms   5.0%  ##\n"
		     "            sync             500 ms   5.0%\n"
		     "  faults  page faults             -      -\n"
		     "  Set apart: 5.00 s waiting for children.\n"
		     "\n"
		     "Costliest commands\n"
		     "  COMMAND      RUNS    TIME  SHARE   ONCPU   UWAIT   KWAIT     NET\n"
		     "  cc              2  7.00 s  70.0%  5.00 s       -  1.50 s       -\n"
		     "  get\\x1b\\xff     1  2.00 s  20.0%       -       -       -  2.00 s\n"
		     "  sleep           1  1.00 s  10.0%       -  1.00 s       -       -\n"
		     "  and 1 more (--limit 0 shows all)\n"
		     "\n"
		     "Waited on longest\n"
		     "    TIME  WAITS  REASON     MOSTLY BY    ON\n"
		     "  2.00 s      4  net.tcp    get\\x1b\\xff  tcp:127.0.0.1:5->127.0.0.1:80\n"
		     "  500 ms      4  disk.sync  cc           /tmp/a.o\n"
		     "\n"
		     "Exact: nothing was lost.\n", run.out);
	EXPECT_STREQ("", run.err);
}

TEST(a_loss_is_told_with_its_cure)
{
	struct t_run run = t_run("systrace", "time", "-i", recording(1234));
	json_object *json = t_tool_json("time", "-i", recording(1234));

	EXPECT_NE(NULL, strstr(run.out, "\nNot exact: 1,234 threads past max_threads"));
	EXPECT_NE(NULL, strstr(run.err, "raise /sys/module/systrace/parameters/max_threads"));
	EXPECT_EQ(1234, t_json_int(json, "lost"));
	EXPECT_EQ(1234, t_json_int(t_json_get(json, "losses"), "threads"));
}

TEST(sort_keys)
{
	static const struct {
		const char *key;
		int tids[4];
	} orders[] = {
		{ "lifetime", { 10, 9, 12, 13 } }, { "tid", { 9, 10, 12, 13 } },
		{ "command", { 9, 12, 13, 10 } }, { "cpu", { 9, 12, 10, 13 } },
		{ "kwait", { 12, 9, 10, 13 } }, { "net", { 13, 9, 10, 12 } },
	};
	const char *path = recording(0);

	for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
		json_object *tasks = t_json_get(t_tool_json("time", "-s", orders[i].key, "-i", path),
						"tasks");

		for (int row = 0; row < 4; row++)
			EXPECT_EQ(orders[i].tids[row],
				  t_json_int(json_object_array_get_idx(tasks, row), "tid"));
	}
}

TEST(schedtime_format)
{
	const char *expected =
		"total: 15.00s, wall: 6.00s, on-cpu: 5.00s (33.3%), user wait: 6.00s (40.0%), kernel wait: 1.50s (10.0%), i/o: 2.50s (16.7%)\n"
		"\n"
		"tasks (4):\n"
		"  [cc-9] lifetime: 3.50s\n"
		"\n"
		"                   on-cpu:   3.00s (85.7%)\n"
		"\n"
		"        userspace locking:   0.00s ( 0.0%)\n"
		"           userspace wait:   0.00s ( 0.0%)\n"
		"\n"
		"           kernel locking:   0.00s ( 0.0%)\n"
		"              kernel wait:   0.00s ( 0.0%)\n"
		"\n"
		"              network i/o:   0.00s ( 0.0%)\n"
		"                 disk i/o:   0.50s (14.3%)\n"
		"\n"
		"              page faults:   0.00s ( 0.0%)\n"
		"\n"
		"  [sleep-10] ";
	char *out = t_run("schedtime", "--verbose", "--sort", "disk", "-i", recording(0)).out;

	out[strnlen(out, strlen(expected))] = '\0';
	EXPECT_STREQ(expected, out);
	EXPECT_STREQ("total: 15000.00ms, wall: 6000.00ms, on-cpu: 5000.00ms (33.3%), user wait: 6000.00ms (40.0%), kernel wait: 1500.00ms (10.0%), i/o: 2500.00ms (16.7%)\n",
		     t_run("schedtime", "-m", "-i", recording(0)).out);
}

TEST(the_recording_is_not_overwritten)
{
	const char *path = recording(0);

	EXPECT_EQ(125, t_run("systrace", "time", "-i", path, "-o", path).status);
	EXPECT_EQ(0, t_run("systrace", "time", "-i", path).status);
}

TEST(a_full_disk_is_noticed)
{
	struct t_run run = t_run("systrace", "time", "-i", recording(0), "-o", "/dev/full");

	EXPECT_EQ(125, run.status);
	EXPECT_NE(NULL, strstr(run.err, "No space left on device"));
}

TEST_HARNESS_MAIN
