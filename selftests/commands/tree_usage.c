// SPDX-License-Identifier: GPL-2.0
/* `systrace tree` and upt-trace give each process the kernel's own counts of its usage. */
#include "family.h"

static int64_t usage_of(json_object *rows, int64_t pid, const char *key)
{
	int64_t sum = 0;

	for (size_t i = 0; i < count_of(rows); i++)
		sum += number(at(rows, i), "pid") == pid ? number(at(rows, i), key) : 0;
	return sum;
}

/* wait4() can return while the child is still on its way out, so it may see a little less. */
static void check_usage(struct __test_metadata *_metadata, json_object *rows)
{
	static const char *const exact[] = { "min_flt", "maj_flt", "in_block", "ou_block" };
	const int64_t pid = noted("child"), cpu = noted("user_ns") + noted("sys_ns");
	const int64_t switches = noted("n_v_csw") + noted("n_iv_csw");

	ASSERT_GE(noted("min_flt"), (16 << 20) / getpagesize());
	ASSERT_GE(noted("maj_flt"), 1);
	ASSERT_GE(noted("in_block"), 1024);
	ASSERT_GE(noted("ou_block"), 2048);
	for (size_t i = 0; i < ARRAY_SIZE(exact); i++) {
		EXPECT_EQ(noted(exact[i]), usage_of(rows, pid, exact[i]))
			TH_LOG("%s", exact[i]);
	}
	EXPECT_LE(labs(usage_of(rows, pid, "n_v_csw") - noted("n_v_csw")), 3);
	EXPECT_LE(labs(usage_of(rows, pid, "n_iv_csw") - noted("n_iv_csw")), 3 + switches / 10);
	EXPECT_GE(usage_of(rows, pid, "cpu_ns"), cpu);
	EXPECT_LE(usage_of(rows, pid, "cpu_ns"), 2 * cpu);
	EXPECT_GE(usage_of(rows, pid, "user_ns") + cpu / 4, noted("user_ns"));
	EXPECT_GE(usage_of(rows, pid, "sys_ns") + cpu / 4, noted("sys_ns"));
	/* None of it is the parent's. */
	EXPECT_LT(number(at(rows, 0), "min_flt"), noted("min_flt") / 4);
	EXPECT_LT(number(at(rows, 0), "max_rss_kb"), noted("max_rss_kb") / 2);
}

TEST_F(tree, usage_is_what_wait4_tells)
{
	json_object *rows = tree_of(self->family, "usage", "data");

	ASSERT_EQ(2, count_of(rows));
	check_usage(_metadata, rows);
	EXPECT_EQ(noted("max_rss_kb"), number(at(rows, 1), "max_rss_kb"));
}

TEST_F(tree, each_exec_has_its_own_usage)
{
	json_object *rows = tree_of(self->family, "usage", "data", "then-exec");
	json_object *first = at(rows, 1), *second = at(rows, 2);

	ASSERT_EQ(3, count_of(rows));
	check_usage(_metadata, rows);
	EXPECT_EQ(NULL, t_json_get(first, "exit_status"));
	EXPECT_EQ(0, number(second, "exit_status"));
	EXPECT_EQ(number(first, "id"), number(second, "parent"));
	EXPECT_EQ(number(first, "end_ns"), number(second, "begin_ns"));
	EXPECT_LT(number(second, "min_flt"), noted("min_flt") / 4);
	EXPECT_GE(number(first, "max_rss_kb"), 16 << 10);
	EXPECT_EQ(noted("max_rss_kb"), number(second, "max_rss_kb"));
}

/* The program itself is under 2 MiB, and the kernel's count may lag by some pages for each CPU. */
TEST_F(tree, own_peak_rss_begins_at_the_exec)
{
	json_object *rows = tree_of(self->family, "large");

	ASSERT_EQ(4, count_of(rows));
	for (int i = 0; i < 4; i++) {
		const int64_t own = i ? 8 << 10 : 48 << 10;

		EXPECT_GE(number(at(rows, i), "max_rss_kb"), 47 << 10);
		EXPECT_GE(number(at(rows, i), "own_max_rss_kb"), own - 1024);
		EXPECT_LE(number(at(rows, i), "own_max_rss_kb"), own + 2048);
	}
}

TEST_F(tree, cpu_time_is_within_wall_time_across_execs)
{
	json_object *rows = tree_of(self->family, "execs", "16", "first");

	ASSERT_EQ(17, count_of(rows));
	for (int i = 0; i < 17; i++)
		EXPECT_LE(number(at(rows, i), "cpu_ns"), number(at(rows, i), "wall_ns"));
	/* None is dropped to achieve that. */
	EXPECT_GE(usage_of(rows, number(at(rows, 0), "pid"), "cpu_ns"), noted("last") - noted("first"));
}

TEST_F(tree, upt_trace_appends_what_uproctrace_would)
{
	json_object *rows;

	ASSERT_EQ(3, t_run("upt-trace", "run.upt", self->family, "exit", "3").status);
	ASSERT_EQ(0, t_run("upt-trace", "run.upt", self->family, "usage", "data", "then-exec").status);
	rows = tree_of("-i", "run.upt");
	ASSERT_EQ(4, count_of(rows));
	EXPECT_EQ(noted("child"), number(at(rows, 3), "pid"));
	EXPECT_EQ(noted("min_flt"), number(at(rows, 3), "min_flt"));
	EXPECT_EQ(noted("max_rss_kb"), number(at(rows, 3), "max_rss_kb"));
	EXPECT_NE(NULL, strstr(t_run("upt-tool", "run.upt", "psinfo", "-i", "0").out,
			       t_format(": FAMILY_LOG=%s\n", self->log)));
	EXPECT_EQ(125, t_run("upt-trace", self->log, self->family, "exit", "0").status);
}

TREE_MAIN
