// SPDX-License-Identifier: GPL-2.0
/* Past each limit: an overflow row, a counted loss, a warning, and totals that are still right. */
#include <fcntl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

#define CHILDREN 30
#define FILES 50
#define BYTES 7
/* More than the rest of a test writes, so that the two cannot be confused. */
#define MANY_BYTES 1000003

FIXTURE(limit) { int null; };
FIXTURE_SETUP(limit)
{
	self->null = t_must(open("/dev/null", O_WRONLY));
}

/* In the parent, which outlives a case that dies. */
FIXTURE_TEARDOWN_PARENT(limit)
{
	t_parameter_set("max_threads", "100000");
	t_parameter_set("max_files", "1000000");
	t_parameter_set("max_memory_mb", "1024");
	t_parameter_set("keep_ended", "4096");
}

static void run_children(int fd, size_t bytes)
{
	const void *data = t_shared(bytes);

	for (int i = 0; i < CHILDREN; i++)
		T_IN_CHILD(t_spin(2 * T_MS); t_must(write(fd, data, bytes)));
}

static void write_files(const char *folder, int count)
{
	for (int i = 0; i < count; i++) {
		int fd = t_must(creat(t_format("%s/%d", folder, i), 0644));

		t_must(write(fd, "1234567", BYTES));
		close(fd);
	}
}

static uint64_t all_on_cpu(struct t_totals totals)
{
	uint64_t ns = 0;

	t_for_each(thread, THREAD, thread, totals)
		ns += thread->reason_ns[ST_REASON_ONCPU];
	return ns;
}

TEST_F(limit, threads)
{
	struct t_totals totals;
	int watch;

	t_parameter_set("max_threads", "8");
	watch = t_watch_pid(getpid(), T_CALLS);
	run_children(self->null, BYTES);
	totals = t_watch_end(watch);

	EXPECT_EQ(8, t_count(totals, ST_REC_THREAD));
	EXPECT_EQ(CHILDREN + 1 - 8, totals.summary->lost[ST_LOSS_THREADS]);
	EXPECT_LE((CHILDREN + 1 - 8) * 19 * T_MS / 10, t_thread(totals, 0)->reason_ns[ST_REASON_ONCPU]);
	EXPECT_LE(CHILDREN * 19 * T_MS / 10, all_on_cpu(totals));
	EXPECT_EQ(CHILDREN * BYTES, t_file_io(totals, T_ANY, "*").write_bytes);
}

TEST_F(limit, a_live_thread_past_the_limit_is_timed)
{
	struct t_totals totals;
	pid_t sleeper;
	int watch;

	t_parameter_set("max_threads", "1");
	watch = t_watch_pid(getpid(), ST_COLLECT_TIME);
	sleeper = t_sleeper();
	t_sleep(20 * T_MS);
	totals = t_watch_end(watch);
	EXPECT_EQ(NULL, t_thread_find(totals, sleeper));
	EXPECT_LE(19 * T_MS, t_thread(totals, 0)->reason_ns[ST_REASON_SLEEP]);
}

TEST_F(limit, files)
{
	const char *folder = t_scratch();
	struct t_totals totals;
	struct st_io all;
	int watch;

	t_parameter_set("max_files", "10");
	watch = t_watch_pid(getpid(), T_CALLS);
	write_files(folder, FILES);
	totals = t_watch_end(watch);
	all = t_file_io(totals, T_ANY, "*");

	EXPECT_GE(10, t_count(totals, ST_REC_FILE));
	EXPECT_LE(FILES - 10, totals.summary->lost[ST_LOSS_FILES]);
	EXPECT_LE((FILES - 10) * BYTES, t_file_io(totals, 0, "*").write_bytes);
	EXPECT_EQ(FILES, all.opens);
	EXPECT_EQ(FILES, all.writes);
	EXPECT_EQ(FILES * BYTES, all.write_bytes);
}

TEST_F(limit, the_tool_says_so)
{
	const char *storm = t_workload("storm"), *folder = t_scratch();
	struct t_run json, text;
	json_object *report;

	t_parameter_set("max_threads", "2");
	json = t_start("systrace", "time", "--json", storm, folder, "1", "threads");
	text = t_run("systrace", "time", storm, folder, "1", "threads");
	report = t_json_of(t_finish(json));
	EXPECT_LT(0, t_json_int(report, "lost"));
	EXPECT_LT(0, t_json_int(t_json_get(report, "losses"), "threads"));
	EXPECT_NE(NULL, t_json_find(t_json_get(report, "tasks"), "comm", "[overflow]"));
	EXPECT_NE(NULL, strstr(t_format("%s%s", text.out, text.err), "max_threads"));
}

TEST_F(limit, memory)
{
	int64_t start = t_stat("memory_bytes"), writes = 0;
	struct t_totals totals;
	int watch;

	/* Load the module again, so that the tables' rows take little of the one MiB. */
	t_parameter_set("watch", "time");
	t_parameter_set("watch", "all");
	watch = t_watch_pid(getpid(), T_CALLS);
	t_parameter_set("max_memory_mb", "1");
	/* Each new pipe needs a row of its own. */
	while (writes % 512 || !t_stat("lost_memory")) {
		int ends[2];

		t_must(pipe(ends));
		t_send(ends[1]);
		close(ends[0]);
		close(ends[1]);
		ASSERT_GT(1000000, ++writes);
	}
	/* A thread that begins now is still counted. */
	T_IN_CHILD(t_send(self->null));
	EXPECT_GE(start + (1 << 20), t_stat("memory_bytes"));
	totals = t_watch_end(watch);
	EXPECT_LT(0, totals.summary->lost[ST_LOSS_MEMORY]);
	/* With the child's write, and that of the parameter. */
	EXPECT_EQ(writes + 2, t_file_io(totals, T_ANY, "*").writes);
}

static int64_t bytes_in_the_table(void)
{
	struct t_table fds = t_table_read("fds");

	return t_table_sum(&fds, "write_bytes", " ");
}

static bool is_folded(void)
{
	struct t_table tasks = t_table_read("tasks");

	return t_table_count(&tasks, "state=X comm=limits") <= 4;
}

TEST_F(limit, the_tables_fold_old_threads_into_totals)
{
	int64_t bytes = bytes_in_the_table();
	struct t_table table;

	t_parameter_set("keep_ended", "4");
	run_children(self->null, MANY_BYTES);
	t_wait_until(is_folded());

	EXPECT_EQ(CHILDREN, (bytes_in_the_table() - bytes) / MANY_BYTES);
	table = t_table_read("fds");
	EXPECT_LE((CHILDREN - 4) * MANY_BYTES,
		  t_cell_int(&table, t_table_row(&table, "pid=0 name=[overflow]"), "write_bytes"));
	table = t_table_read("tasks");
	EXPECT_LE((CHILDREN - 4) * 19 * T_MS / 10,
		  t_cell_int(&table, t_table_row(&table, "tid=0 comm=[overflow]"), "oncpu_ns"));
	table = t_table_read("syscalls");
	EXPECT_LE(CHILDREN - 4, t_table_sum(&table, "calls", "tid=0"));
}

T_MAIN("")
