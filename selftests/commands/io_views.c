// SPDX-License-Identifier: GPL-2.0
/* What "systrace io" needs from a live module, beyond the bytes that io_ledger.c checks. */
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "testlib.h"

static char *text_of(json_object *document, const char *key)
{
	return strdup(json_object_to_json_string(t_json_get(document, key)));
}

static json_object *named(json_object *report, const char *table, const char *leaf)
{
	json_object *row = t_json_find(t_json_get(report, table), "name", "%s/%s",
				       get_current_dir_name(), leaf);

	if (!row)
		t_die("%s is not among: %s", leaf, text_of(report, table));
	return row;
}

TEST(a_number_has_a_history)
{
	static const char *const leaves[] = { "a", "b", "a" };
	json_object *report, *rows;

	t_must(chdir(t_scratch()));
	report = t_tool_json("io", "--fds", "--log", "--path", get_current_dir_name(), "--path=gone",
			     "sh", "-c", "exec 3>a 3>&- 3>b 3>&- 3>>a; true <gone || true");
	rows = t_json_get(report, "fds");
	ASSERT_EQ(3, json_object_array_length(rows))
		TH_LOG("%s", text_of(report, "fds"));
	for (int i = 0; i < 3; i++) {
		json_object *row = json_object_array_get_idx(rows, i);

		EXPECT_EQ(3, t_json_int(row, "fd"));
		EXPECT_STREQ(leaves[i], basename(t_json_string(row, "name")));
		EXPECT_STREQ("true", text_of(row, "opened"));
		EXPECT_STREQ("false", text_of(row, "cloexec"));
	}
	rows = t_json_find(t_json_get(report, "log"), "name", "gone");
	ASSERT_NE(NULL, rows);
	EXPECT_STREQ("ENOENT", t_json_string(rows, "error"));
}

TEST(a_socket_has_its_family_and_flag)
{
	json_object *rows = t_json_get(t_tool_json("io", "--fds", t_workload("io_sockets"),
						   "unix_abstract"), "fds");
	int seen = 0;

	/* The listener, the client, and what accept4() made with SOCK_CLOEXEC. */
	for (size_t i = 0; i < json_object_array_length(rows); i++) {
		json_object *row = json_object_array_get_idx(rows, i);

		if (strcmp(t_json_string(row, "name"), "unix:@io_sockets"))
			continue;
		EXPECT_STREQ("unix", t_json_string(row, "family"));
		EXPECT_STREQ(++seen == 3 ? "true" : "false", text_of(row, "cloexec"));
	}
	EXPECT_EQ(3, seen);
}

static void wait_for_log(const struct t_run *run, const char *text)
{
	char *path = t_format("/proc/self/fd/%d", run->out_fd);

	t_wait_until(strstr(t_read_file(path, NULL), text));
}

TEST(the_log_streams_and_a_stuck_read_is_shown)
{
	pid_t *stop = t_shared(sizeof(*stop));
	int ends[2], fd;
	struct t_run run;
	pid_t reader;
	char byte;

	t_must(chdir(t_scratch()));
	fd = (int)t_must(creat("older", 0600));
	t_must(pipe(ends));
	reader = t_fork();
	if (!reader) {
		t_wait_until(write(fd, "x", 1) == 1 && __atomic_load_n(stop, __ATOMIC_RELAXED));
		_exit((int)read(ends[0], &byte, 1));
	}
	run = t_start("systrace", "io", "--log", "--top", "-p", t_format("%d", reader));
	wait_for_log(&run, t_format("/older (fd=%d)", fd));
	*stop = 1;
	t_wait_syscall(reader, SYS_read);
	t_sleep(300 * T_MS);
	t_must(kill(run.pid, SIGINT));
	run = t_finish(run);
	t_kill(reader);

	ASSERT_NE(NULL, strstr(run.out, "Slowest reads"))
		TH_LOG("%s%s", run.out, run.err);
	EXPECT_NE(NULL, strstr(strstr(run.out, "Slowest reads"), "unfinished"));
	EXPECT_NE(NULL, strstr(strstr(run.out, "Slowest reads"), "pipe:["));
}

TEST(a_recording_gives_the_same_totals)
{
	json_object *report;

	t_must(chdir(t_scratch()));
	ASSERT_EQ(0, t_run("systrace", "record", "-o", "run.st", t_workload("io_moves"),
			   "sendfile_counts_once").status);
	report = t_tool_json("io", "-i", "run.st");
	EXPECT_EQ(9002, t_json_int(named(report, "files", "sendfile.from"), "read_bytes"));
	EXPECT_EQ(9001, t_json_int(named(report, "files", "sendfile.to"), "write_bytes"));
	report = t_tool_json("io", "-i", "run.st", "--minsize=2", "--usage", "--top");
	EXPECT_EQ(9001, t_json_int(named(report, "files", "sendfile.from"), "read_bytes"));
	EXPECT_STREQ("sendfile", t_json_string(named(report, "top", "sendfile.to"), "call"));
}

FIXTURE(small) {
	char *max_files;
};

FIXTURE_SETUP(small) {
	self->max_files = strtok(t_read_file(T_PARAMETERS "max_files", NULL), "\n");
	t_parameter_set("max_files", "16");
}

FIXTURE_TEARDOWN(small) {
	t_parameter_set("max_files", self->max_files);
}

TEST_F(small, a_full_table_keeps_the_grand_total)
{
	json_object *report, *files;

	t_must(chdir(t_scratch()));
	ASSERT_EQ(0, t_run("systrace", "record", "-o", "run.st", "sh", "-c",
			   "while [ $((i += 1)) -le 50 ]; do echo 123456 >f$i; done").status);
	report = t_tool_json("io", "-i", "run.st", "--kind=write");
	EXPECT_EQ(50 * 7, t_json_sum(t_json_get(report, "files"), "write_bytes", NULL, NULL));
	report = t_tool_json("io", "-i", "run.st");
	files = t_json_get(report, "files");
	EXPECT_LT(0, t_json_int(t_json_get(report, "losses"), "files"));
	EXPECT_NE(NULL, t_json_find(files, "name", "[overflow]"));
	EXPECT_EQ(50 * 7, t_json_sum(files, "write_bytes", NULL, NULL));
	EXPECT_EQ(50 * 7, t_json_sum(t_json_get(report, "types"), "write_bytes", NULL, NULL));
}

T_MAIN("watch=none")
