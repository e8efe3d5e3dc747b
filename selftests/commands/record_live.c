// SPDX-License-Identifier: GPL-2.0
/* A recording gives what a live run gives, and is made with care for the files around it. */
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "testlib.h"
#include "util/containers.h"

static char *folder, *path;

static void prepare(void)
{
	folder = t_scratch();
	path = t_format("%s/run.data", folder);
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* A call that was slow, or a file that was only waited on in a page fault. */
static bool by_chance(const char *line)
{
	return strstr(line, "\"pending\"") || strstr(line, "\"disk\" 0 0 0 0");
}

/* The named members of each row, a line each. Rows that time puts in order are sorted. */
static char *digest(json_object *rows, const char *const *keys, bool sort)
{
	size_t count = json_object_array_length(rows);
	char **lines = calloc(count + 1, sizeof(*lines)), *all = "";

	for (size_t i = 0; i < count; i++) {
		json_object *row = json_object_array_get_idx(rows, i);

		lines[i] = "";
		for (const char *const *key = keys; *key; key++)
			lines[i] = t_format("%s %s", lines[i],
					    json_object_to_json_string(json_object_object_get(row, *key)));
	}
	if (sort)
		qsort(lines, count, sizeof(*lines), by_text);
	for (size_t i = 0; i < count; i++)
		if (!by_chance(lines[i]))
			all = t_format("%s%s\n", all, lines[i]);
	free(lines);
	return all;
}

static json_object *rows_of(struct t_run run, const char *key)
{
	if (run.status)
		t_die("a report failed: %s", run.err);
	return key ? t_json_get(t_json_of(run), key) : t_json_lines(t_read_file(path, NULL));
}

/* A static program that makes the same calls each time, whatever its standard streams are. */
#define COPY "busybox", "dd", "if=/dev/zero", output, "bs=1001", "count=7", "status=none"

TEST(reports_are_the_same_live_and_recorded)
{
	const struct {
		const char *command, *rows, *const *keys, *has;
	} reports[] = {
		{ "time", "tasks", T_ARGV("process", "comm"), "busybox" },
		{ "syscalls", "syscalls", T_ARGV("name", "calls", "errors", "errnos"), "\"write\" 7 0" },
		{ "io", "files", T_ARGV("name", "type", "opens", "reads", "read_bytes", "write_bytes"), "7007" },
		{ "tree", "processes", T_ARGV("id", "exe", "cwd", "argv", "exit_status"), "bs=1001" },
		{ "trace", NULL, T_ARGV("type", "name", "errno", "comm"), "exit_group" },
	};
	char *output, *recording;

	prepare();
	output = t_format("of=%s/copy", folder);
	recording = t_format("%s/recording", folder);
	ASSERT_EQ(0, t_run("systrace", "record", "-z", "-o", recording, COPY).status);
	for (size_t i = 0; i < ARRAY_SIZE(reports); i++) {
		const char *command = reports[i].command, *rows = reports[i].rows;
		const char *to = rows ? "-" : path;
		char *live, *recorded;

		live = digest(rows_of(t_run("systrace", command, "--json", "-o", to, COPY), rows),
			      reports[i].keys, rows);
		recorded = digest(rows_of(t_run("systrace", command, "--json", "-o", to, "-i", recording),
					  rows), reports[i].keys, rows);
		EXPECT_STREQ(live, recorded);
		EXPECT_NE(NULL, strstr(recorded, reports[i].has)) TH_LOG("%s", recorded);
	}
}

TEST(the_file_is_private_and_never_silently_replaced)
{
	struct stat status;
	struct t_run run;
	glob_t files;

	prepare();
	t_must(chdir(folder));
	EXPECT_EQ(127, t_run("systrace", "record", "/no/such/program").status);
	EXPECT_EQ(GLOB_NOMATCH, glob("*", 0, NULL, &files));

	t_must(t_write_file("systrace.data", "precious"));
	t_must(chmod("systrace.data", 0644));
	run = t_run("systrace", "record", "busybox", "mkdir", "ran");
	EXPECT_EQ(125, run.status);
	EXPECT_NE(NULL, strstr(run.err, "--force"));
	EXPECT_EQ(127, t_run("systrace", "record", "--force", "/no/such/program").status);
	EXPECT_STREQ("precious", t_read_file("systrace.data", NULL));

	EXPECT_EQ(1, t_run("systrace", "record", "--force", "busybox", "false").status);
	t_must(stat("systrace.data", &status));
	EXPECT_EQ(0600, status.st_mode & 07777);
	ASSERT_EQ(0, glob("*", 0, NULL, &files));
	EXPECT_EQ(1, files.gl_pathc);
	EXPECT_NE(NULL, strstr(t_run("systrace", "dump").out, "exit_status=1"));
}

static bool recording_has(const char *text)
{
	size_t size;
	const char *bytes = t_read_file(path, &size);

	return memmem(bytes, size, text, strlen(text));
}

TEST(secrets_are_kept_only_on_request)
{
	prepare();
	t_must(setenv("TOKEN", "hunter2", 1));
	t_must(t_write_file(t_format("%s/key", folder), "swordfish"));
	t_must(chdir(folder));
	ASSERT_EQ(0, t_run("systrace", "record", "-o", path, "busybox", "wc", "key").status);
	EXPECT_FALSE(recording_has("hunter2") || recording_has("swordfish"));
	ASSERT_EQ(0, t_run("systrace", "record", "-fo", path, "--env", "--strings", "32", "busybox",
			   "wc", "key").status);
	EXPECT_TRUE(recording_has("TOKEN=hunter2") && recording_has("swordfish"));
}

TEST(calls_can_be_left_out)
{
	json_object *calls;
	struct t_run run;

	prepare();
	ASSERT_EQ(0, t_run("systrace", "record", "--no-calls", "-o", path, "busybox", "sync", "-d",
			   path).status);
	calls = t_json_get(t_tool_json("syscalls", "-i", path), "syscalls");
	EXPECT_EQ(1, t_json_sum(calls, "calls", "name", "fdatasync"));
	run = t_run("systrace", "trace", "-i", path);
	EXPECT_EQ(125, run.status);
	EXPECT_NE(NULL, strstr(run.err, "recorded without"));
}

TEST(time_alone_needs_no_syscall_probe)
{
	const char *script = "busybox sleep 0.2; busybox grep syscall_probes " T_TABLES "stats";
	json_object *sleep;
	struct t_run run;

	prepare();
	run = t_run("systrace", "record", "--time-only", "-o", path, "busybox", "sh", "-c", script);
	ASSERT_EQ(0, run.status);
	EXPECT_STREQ("syscall_probes 0\n", run.out);
	sleep = t_json_get(t_json_get(t_tool_json("time", "-i", path), "totals"), "reasons");
	EXPECT_LT(0, t_json_int(sleep, "uwait.sleep"));
	EXPECT_NE(NULL, strstr(t_run("systrace", "why", "--limit=0", "-i", path).out, "asleep"));
	EXPECT_NE(NULL, strstr(t_run("systrace", "tree", "-i", path).out, "sleep 0.2"));
	run = t_run("systrace", "io", "-i", path);
	EXPECT_EQ(125, run.status);
	EXPECT_NE(NULL, strstr(run.err, "recorded without syscall and file counters"));
}

T_MAIN("watch=none")
