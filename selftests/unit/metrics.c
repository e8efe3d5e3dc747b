// SPDX-License-Identifier: GPL-2.0
/* The text of `systrace metrics`, and how it reaches a file. */
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "commands/metrics/metrics.h"
#include "kselftest_harness.h"
#include "testlib.h"

static struct st_metrics_row series[] = {
	{ "/a", "cc", { [ST_BUCKET_DISK] = 1500000000 }, 7, UINT64_C(1) << 60 },
	{ "/\"b\"", "x\\\n\xff", { [ST_BUCKET_ONCPU] = 1 } },
	{ "/a", "cc", { [ST_BUCKET_DISK] = 2 }, 1, 1 },
	{ "/s/a\\x2db.service", "pool", { [ST_BUCKET_ULOCK] = 9 }, .idle_ns[ST_BUCKET_ULOCK] = 3 },
	{ "/s/a\\x2db.service", "pool", { [ST_BUCKET_ULOCK] = 9 }, .idle_ns[ST_BUCKET_ULOCK] = 4 },
	{ "/", "init" },
	{ "[overflow]", "[overflow]" },
};
static struct systrace_loss lost = { .key = "files", .count = 3 };
static const struct systrace_totals totals = {
	.collect = ST_COLLECT_CALLS,
	.series = { series, ARRAY_SIZE(series) },
	.losses = { &lost, 1 },
};

static struct metrics metrics = { &totals, true, "/nonexistent" };

static char *written(void)
{
	char *path = t_format("%s/systrace.prom", t_scratch());

	metrics_write(path, &metrics);
	return path;
}

static struct stat status_of(const char *path)
{
	struct stat status;

	t_must(lstat(path, &status));
	return status;
}

TEST(values_are_exact_and_labels_do_not_repeat)
{
	static const char *const lines[] = {
		"systrace_task_seconds_total{cgroup=\"/a\",command=\"cc\",bucket=\"disk\"} 1.500000002",
		"systrace_task_seconds_total{cgroup=\"/a\",command=\"cc\",bucket=\"net\"} 0.000000000",
		"systrace_io_bytes_total{cgroup=\"/a\",command=\"cc\",direction=\"read\"} 8",
		"direction=\"write\"} 1152921504606846977",
		"{cgroup=\"/\\\"b\\\"\",command=\"x\\\\\\\\\\\\x0a\\\\xff\",bucket=\"oncpu\"} 0.000000001",
		"systrace_lost_total{cause=\"files\"} 3",
		"systrace_lost_total{cause=\"threads\"} 0",
	};
	const char *text = t_read_file(written(), NULL);

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		EXPECT_NE(NULL, strstr(text, t_format("%s\n", lines[i])))
			TH_LOG("%s", lines[i]);
	}
}

static const char *lines_of(const char *family)
{
	char *rest = t_read_file(written(), NULL), *line;
	const char *text = "";

	while ((line = strsep(&rest, "\n")))
		if (!strncmp(line, family, strlen(family)))
			text = t_format("%s%s\n", text, line + strlen(family));
	return text;
}

TEST(idle_time_has_the_buckets_that_can_be_idle_if_the_module_marks_it)
{
	EXPECT_STREQ("ulock\"} 0.000000007\nuwait\"} 0.000000000\nkwait\"} 0.000000000\nnet\"} 0.000000000\n",
		     lines_of("systrace_idle_seconds_total{cgroup=\"/s/a\\\\\\\\x2db.service\",command=\"pool\",bucket=\""));
	metrics.has_idle = false;
	EXPECT_EQ(NULL, strstr(t_read_file(written(), NULL), "systrace_idle"));
}

TEST(each_cgroup_with_a_container_is_named_once)
{
	EXPECT_STREQ("{cgroup=\"/a\",container=\"a\"} 1\n"
		     "{cgroup=\"/\\\"b\\\"\",container=\"\\\"b\\\"\"} 1\n"
		     "{cgroup=\"/s/a\\\\\\\\x2db.service\",container=\"a-b.service\"} 1\n",
		     lines_of("systrace_cgroup_info"));
}

TEST(promtool_accepts_the_text_and_the_example_rules)
{
	struct t_run folder = t_run("scripts/prometheus"), run;
	char *promtool;

	if (folder.status)
		SKIP(return, "Debian's Prometheus could not be fetched");
	promtool = t_format("%s/promtool", strsep(&folder.out, "\n"));
	run = t_run("sh", "-c", "\"$0\" check metrics <\"$1\"", promtool, written());
	EXPECT_EQ(0, run.status) TH_LOG("%s", run.err);
	run = t_run(promtool, "check", "rules", "tools/systemd/systrace.rules.yml");
	EXPECT_EQ(0, run.status) TH_LOG("%s", run.err);
}

TEST(the_collector_can_read_a_new_file_and_an_old_one_keeps_its_mode)
{
	char *path, *link;

	umask(077);
	path = written();
	EXPECT_EQ(S_IFREG | 0644, status_of(path).st_mode);
	t_must(chmod(path, 0640));
	link = t_format("%s.link", path);
	t_must(symlink(path, link));
	metrics_write(link, &metrics);
	EXPECT_EQ(S_IFREG | 0640, status_of(path).st_mode);
	EXPECT_TRUE(S_ISLNK(status_of(link).st_mode));
}

/* Before the leak checker, which would change the status. */
static void exit_now(int status, void *unused)
{
	_exit(status);
}

TEST(a_failed_write_leaves_only_the_old_file)
{
	char *path = written(), *old = t_read_file(path, NULL);
	pid_t pid = t_fork();
	glob_t others;

	if (!pid) {
		on_exit(exit_now, NULL);
		signal(SIGXFSZ, SIG_IGN);
		close(STDERR_FILENO);
		t_must(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 100, 100 }));
		metrics_write(path, &metrics);
		_exit(0);
	}
	EXPECT_EQ(125, t_reap(pid));
	EXPECT_STREQ(old, t_read_file(path, NULL));
	EXPECT_EQ(GLOB_NOMATCH, glob(t_format("%s?*", path), 0, NULL, &others));
}

TEST_HARNESS_MAIN
