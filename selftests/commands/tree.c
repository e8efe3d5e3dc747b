// SPDX-License-Identifier: GPL-2.0
/* `systrace tree` on live processes. The truth is what workloads/family was told by the kernel. */
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "containers.h"
#include "testlib.h"

FIXTURE(tree) {
	char *folder, *log, *family;
};

FIXTURE_SETUP(tree)
{
	self->folder = t_scratch();
	self->log = t_format("%s/log", self->folder);
	self->family = t_workload("family");
	t_must(setenv("FAMILY_LOG", self->log, 1));
	t_must(chdir(self->folder));
}

FIXTURE_TEARDOWN(tree)
{
}

#define noted(key) t_keyed_number(getenv("FAMILY_LOG"), key)
#define number t_json_int
#define count_of json_object_array_length
#define at json_object_array_get_idx
#define word(row, key, i) json_object_get_string(at(t_json_get(row, key), i))

static json_object *rows_of(json_object *report)
{
	if (number(report, "lost"))
		t_die("lost: %s", json_object_to_json_string(t_json_get(report, "losses")));
	return t_json_get(report, "processes");
}

#define tree_of(...) rows_of(t_tool_json("tree", __VA_ARGS__))

static json_object *by_pid(json_object *rows, int64_t pid)
{
	json_object *row = t_json_find(rows, "pid", "%ld", pid);

	if (!row)
		t_die("no pid %ld in %s", pid, json_object_to_json_string(rows));
	return row;
}

static void require_text(json_object *row)
{
	if (!t_json_get(row, "exe") || !t_json_get(row, "cwd") || !count_of(t_json_get(row, "argv")) ||
	    json_object_get_boolean(t_json_get(row, "text_cut")))
		t_die("text is missing from %.2000s", json_object_to_json_string(row));
}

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
	require_text(by_fd);
	EXPECT_STREQ(realpath(self->family, NULL), t_json_string(by_fd, "exe"));
	EXPECT_STREQ(self->folder, t_json_string(by_fd, "cwd"));
	EXPECT_STREQ("by-descriptor", word(by_fd, "argv", 0));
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

TEST_F(tree, a_megabyte_of_arguments_through_a_small_ring)
{
	const char *argv[32] = { "systrace", "tree", "--json", "--ring-size=64k", self->family, "exit", "0" };
	json_object *report, *row;

	for (int i = 0; i < 11; i++)
		argv[7 + i] = t_format("%0100000d", i);
	report = t_json_of(t_finish(t_startv(argv)));
	row = at(rows_of(report), 0);
	require_text(row);
	ASSERT_EQ(14, count_of(t_json_get(row, "argv")));
	for (int i = 0; i < 14; i++)
		EXPECT_EQ(0, strcmp(argv[4 + i], word(row, "argv", i)));
}

#define HOSTILE "a b\n\033[2J\xff'\\"

TEST_F(tree, hostile_names_are_escaped_and_rerun)
{
	const char *program = "./" HOSTILE;
	json_object *report, *row;
	struct t_run first, text;
	char *line;

	t_must(mkdir(HOSTILE, 0700));
	t_must(chdir(HOSTILE));
	t_must(symlink(self->family, program));
	t_must(setenv("FAMILY_SECRET", "$(" HOSTILE, 1));
	first = t_run("systrace", "record", "--env", "-o", "run", program, "show", HOSTILE, "", "*");
	ASSERT_EQ(0, first.status);
	t_must(unsetenv("FAMILY_SECRET"));

	text = t_run("systrace", "tree", "-v", "--env", "-i", "run");
	EXPECT_EQ(NULL, strpbrk(text.out, "\033\xff"));
	report = t_tool_json("tree", "-i", "run");
	row = at(rows_of(report), 0);
	EXPECT_STREQ("a b\n\033[2J\\xff'\\\\", t_json_string(row, "comm"));
	require_text(row);
	EXPECT_STREQ(t_json_string(row, "comm"), word(row, "argv", 2));
	line = strstr(t_run("systrace", "tree", "--env", "--show=1", "-i", "run").out, "  (cd ");
	ASSERT_NE(NULL, line);
	t_must(chdir("/"));
	EXPECT_STREQ(first.out, t_run("bash", "-c", strsep(&line, "\n")).out);
}

TEST_F(tree, the_environment_is_left_alone_unless_asked_for)
{
	t_must(setenv("FAMILY_SECRET", "hunter2", 1));
	EXPECT_EQ(NULL, strstr(t_run("systrace", "tree", "--json", self->family, "exit", "0").out,
			       "hunter2"));
	EXPECT_NE(NULL, strstr(t_run("systrace", "tree", "--env", self->family, "exit", "0").out,
			       "FAMILY_SECRET=hunter2"));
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

/* With the probes attached throughout: under emulation, switching them takes seconds. */
T_MAIN("watch=time")
