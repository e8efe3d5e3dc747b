// SPDX-License-Identifier: GPL-2.0
/* `systrace tree` lists each process once, under its parent, with its beginning and its end. */
#include <signal.h>
#include <sys/syscall.h>

#include "family.h"

TEST_F(tree, two_thousand_brief_children_with_their_bytes)
{
	json_object *rows, *files;
	int64_t bytes[2002] = {};

	ASSERT_EQ(0, t_run("systrace", "record", "--no-calls", "--no-states", "-o", "run", self->family,
			   "many", "2000").status);
	rows = rows_of(t_tool_json("tree", "-i", "run"));
	files = t_json_get(t_tool_json("io", "-i", "run"), "files");
	ASSERT_EQ(2001, count_of(rows));
	for (size_t i = 0; i < count_of(files); i++)
		bytes[number(at(files, i), "process") % 2002] += number(at(files, i), "write_bytes");
	for (int i = 1; i <= 2000; i++) {
		ASSERT_EQ(1, number(at(rows, i), "parent"));
		ASSERT_EQ((i - 1) % 100, number(at(rows, i), "exit_status"));
		ASSERT_EQ(i, bytes[number(at(rows, i), "id")]);
	}
}

TEST_F(tree, second_thread_execs_after_the_first_has_exited)
{
	json_object *rows = tree_of(self->family, "thread-exec");
	json_object *child = by_pid(rows, noted("child"));

	ASSERT_EQ(2, count_of(rows));
	EXPECT_EQ(noted("self"), number(child, "pid"));
	EXPECT_EQ(7, number(child, "exit_status"));
	/* Some thread of it was alive at every instant. */
	EXPECT_GE(number(child, "lifetime_ns"), number(child, "wall_ns"));
	/* No record of either thread is left. */
	t_parameter_set("watch", "none");
	t_wait_until(t_stat("threads") == 0);
	t_parameter_set("watch", "time");
}

TEST_F(tree, a_reused_pid_is_two_processes)
{
	json_object *rows = tree_of(self->family, "reuse");

	ASSERT_EQ(3, count_of(rows));
	for (int i = 1; i <= 2; i++) {
		EXPECT_EQ(noted("child"), number(at(rows, i), "pid"));
		EXPECT_EQ(1, number(at(rows, i), "parent"));
		EXPECT_EQ(i, number(at(rows, i), "exit_status"));
	}
}

TEST_F(tree, an_orphan_stays_under_its_first_parent)
{
	json_object *rows = tree_of(self->family, "double-fork");
	json_object *orphan = by_pid(rows, noted("grandchild"));

	EXPECT_EQ(3, count_of(rows));
	EXPECT_EQ(number(by_pid(rows, noted("child")), "id"), number(orphan, "parent"));
	EXPECT_EQ(5, number(orphan, "exit_status"));
}

TEST_F(tree, clone_parent_makes_a_sibling)
{
	json_object *rows = tree_of(self->family, "clone-parent");
	json_object *sibling = by_pid(rows, noted("sibling")), *creator = by_pid(rows, noted("child"));

	EXPECT_EQ(noted("its_parent"), number(sibling, "ppid"));
	EXPECT_EQ(number(by_pid(rows, noted("its_parent")), "id"), number(sibling, "parent"));
	EXPECT_EQ(number(creator, "id"), number(sibling, "creator"));
	EXPECT_EQ(NULL, t_json_get(creator, "creator"));
	EXPECT_STREQ("clone-parent", word(sibling, "argv", 1));
}

TEST_F(tree, every_kind_of_beginning_and_end)
{
	json_object *report = t_tool_json("tree", self->family, "endings"), *rows = rows_of(report);
	json_object *killed = by_pid(rows, noted("killed")), *by_fd = by_pid(rows, noted("execveat"));

	ASSERT_EQ(5, count_of(rows));
	EXPECT_EQ(3, number(by_pid(rows, noted("static")), "exit_status"));
	EXPECT_EQ(4, number(by_fd, "exit_status"));
	EXPECT_EQ(5, number(by_pid(rows, noted("underscore")), "exit_status"));
	EXPECT_EQ(NULL, t_json_get(killed, "exit_status"));
	EXPECT_EQ(SIGKILL, number(killed, "signal"));
	for (int i = 1; i < 5; i++) {
		EXPECT_GT(number(at(rows, i), "begin_ns"), number(at(rows, i - 1), "begin_ns"));
		EXPECT_GT(number(at(rows, i), "end_ns"), number(at(rows, i), "begin_ns"));
		EXPECT_LE(number(at(rows, i), "end_ns"), number(report, "wall_ns"));
	}
}

TEST_F(tree, pids_are_those_of_the_tools_namespace)
{
	json_object *rows = rows_of(t_json_of(t_run("unshare", "-pf", "--mount-proc", "systrace",
						    "tree", "--json", self->family, "reuse")));

	ASSERT_LT(noted("child"), 20);
	EXPECT_EQ(noted("child"), number(at(rows, 1), "pid"));
	EXPECT_EQ(number(at(rows, 0), "pid"), number(at(rows, 1), "ppid"));
	EXPECT_EQ(1, number(at(rows, 0), "ppid"));
}

TEST_F(tree, a_process_older_than_the_watch)
{
	struct t_run sleeper = t_start("sleep", "1000");
	json_object *row;

	t_wait_syscall(sleeper.pid, SYS_clock_nanosleep);
	row = by_pid(tree_of("-d", "100ms", "-p", t_format("%d", sleeper.pid)), sleeper.pid);
	EXPECT_STREQ("1000", word(row, "argv", 1));
	EXPECT_STREQ(self->folder, t_json_string(row, "cwd"));
	EXPECT_EQ(NULL, t_json_get(row, "end_ns"));
	EXPECT_EQ(NULL, t_json_get(row, "exit_status"));
	EXPECT_EQ(0, number(row, "min_flt"));
	EXPECT_GT(number(row, "max_rss_kb"), 0);
	t_kill(sleeper.pid);
}

TEST_F(tree, no_syscall_probe_is_attached)
{
	ASSERT_EQ(0, t_run("systrace", "tree", "cp", t_format("%sstats", T_TABLES), "stats").status);
	EXPECT_LT(0, t_keyed_number("stats", "probes"));
	EXPECT_EQ(0, t_keyed_number("stats", "syscall_probes"));
}

TEST_F(tree, processes_past_max_threads_are_one_row)
{
	char *usual = strtok(t_read_file(T_PARAMETERS "max_threads", NULL), "\n");
	json_object *report, *rows;
	struct t_run run;

	t_parameter_set("max_threads", "8");
	run = t_run("systrace", "tree", "--json", self->family, "many", "100");
	t_parameter_set("max_threads", usual);
	report = t_json_of(run);
	rows = t_json_get(report, "processes");
	EXPECT_EQ(101, count_of(rows) - 1 + number(t_json_get(report, "losses"), "threads"));
	EXPECT_STREQ("[overflow]", t_json_string(at(rows, count_of(rows) - 1), "comm"));
	EXPECT_GT(number(at(rows, count_of(rows) - 1), "cpu_ns"), 0);
}

TREE_MAIN
