// SPDX-License-Identifier: GPL-2.0
/* `systrace diff` on made-up recordings. */
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "made_up_run.h"

#define diff(...) t_run("/proc/self/exe", "diff", __VA_ARGS__)

static char *before, *after;

static void add_process(uint32_t pid, const char *comm, enum st_reason reason, int seconds)
{
	struct st_rec_thread *thread;

	run_thread(pid, pid, comm);
	thread = (void *)(totals.bytes + totals.size - sizeof(*thread));
	thread->reason_ns[reason] = seconds * T_SECOND;
	thread->lifetime_ns = seconds * T_SECOND;
}

static void add_file(enum st_type type, const char *name, int ms, uint64_t written)
{
	struct st_rec_file *file = st_records_add(&totals, ST_REC_FILE, sizeof(*file) + strlen(name));

	file->process = totals.tid;
	file->id = totals.size;
	file->type = type;
	file->io = (struct st_io){ .write_bytes = written, .io_ns = ms * T_MS };
	file->name_length = strlen(name);
	memcpy(file->counts, name, file->name_length);
}

static void record_both(void)
{
	run_begin(ST_COLLECT_CALLS);
	add_process(1, "cc", ST_REASON_ONCPU, 3);
	add_process(2, "cc", ST_REASON_ONCPU, 4);
	add_process(3, "old", ST_REASON_SLEEP, 2);
	add_process(4, "db", ST_REASON_READ, 1);
	add_file(ST_TYPE_DISK, "/data/40000", 10, 100);
	add_file(ST_TYPE_PIPE, "pipe:[123]", 50, 5);
	add_file(ST_TYPE_NET, "tcp:[::1]:41234->[::1]:80", 7, 5);
	add_file(ST_TYPE_PSEUDO, "/proc/4/task/4/stat", 1, 0);
	run_save();
	before = recording;

	run_begin(ST_COLLECT_CALLS);
	run_summary()->end += T_SECOND;
	run_summary()->lost[ST_LOSS_NAMES] = 2;
	add_process(7, "cc", ST_REASON_ONCPU, 6);
	add_process(8, "db", ST_REASON_SYNC, 9);
	add_file(ST_TYPE_DISK, "/data/40000", 9000, 320);
	add_file(ST_TYPE_PIPE, "pipe:[45678]", 20, 5);
	add_file(ST_TYPE_NET, "tcp:[::1]:50000->[::1]:80", 9, 5);
	add_file(ST_TYPE_PSEUDO, "/proc/8/task/8/stat", 1, 0);
	add_file(ST_TYPE_DISK, "/new\033[2J", 1, 0);
	run_save();
	after = recording;
}

TEST(largest_change_first)
{
	json_object *report;

	record_both();
	report = t_json_of(diff("--json", before, after));
	EXPECT_STREQ("db,8000000000,disk,1,1 old,-2000000000,uwait,1,0 cc,-1000000000,oncpu,2,1",
		     run_columns(report, "commands", "name,change_ns,mostly,a_processes,b_processes"));
	EXPECT_STREQ("disk,sync uwait,sleep oncpu,running faults,null klock,null kwait,null net,null "
		     "ulock,null", run_columns(report, "buckets", "name,mostly"));
	EXPECT_STREQ("/data/40000,8990000000,100,320 pipe:[*],-30000000,5,5 "
		     "tcp:[::1]:*->[::1]:80,2000000,5,5 /new\033[2J,1000000,0,0 "
		     "/proc/*/task/*/stat,0,0,0",
		     run_columns(report, "files", "name,change_ns,a_write_bytes,b_write_bytes"));
}

TEST(text_leaves_out_what_is_the_same)
{
	char *text;

	record_both();
	text = diff(before, after).out;
	EXPECT_NE(NULL, strstr(text, "+1.00 s"));
	EXPECT_NE(NULL, strstr(text, "+10.0%"));
	EXPECT_NE(NULL, strstr(text, "/new\\x1b[2J"));
	EXPECT_EQ(NULL, strstr(text, "/stat"));
	EXPECT_NE(NULL, strstr(diff(before, before).out, "No change."));
}

TEST(losses_of_either_side_count)
{
	record_both();
	EXPECT_EQ(0, t_json_int(t_json_of(diff("--json", before, before)), "lost"));
	EXPECT_EQ(2, t_json_int(t_json_of(diff("--json", after, before)), "lost"));
	EXPECT_EQ(4, t_json_int(t_json_of(diff("--json", after, after)), "lost"));
}

TEST(only_growth_past_the_threshold_fails)
{
	record_both();
	EXPECT_EQ(0, diff(before, after).status);
	EXPECT_EQ(0, diff("--fail-over", "10%", before, after).status);
	EXPECT_EQ(1, diff(before, after, "--fail-over", "9.9%").status);
	EXPECT_EQ(0, diff("--fail-over=0", after, before).status);
	EXPECT_EQ(0, diff("--fail-over=1%", "--fail-on=oncpu", before, after).status);
	EXPECT_EQ(1, diff("--fail-over=799%", "--fail-on=disk", before, after).status);
	EXPECT_EQ(1, diff("--fail-over=199%", "--fail-on=bytes", before, after).status);
	EXPECT_EQ(0, diff("--fail-over=200%", "--fail-on=bytes", before, after).status);
}

TEST(a_cut_recording_passes_no_gate)
{
	struct stat status;

	record_both();
	t_must(stat(after, &status));
	t_must(truncate(after, status.st_size / 2));
	EXPECT_EQ(125, diff("--fail-over=10%", before, after).status);
	EXPECT_LT(0, t_json_int(t_json_of(diff("--json", before, after)), "lost"));
}

TEST(mistakes_are_not_regressions)
{
	static const char *const percents[] = { "", "%", "-5%", "ten", "5%%", "nan", "0x10", "1e2" };

	record_both();
	for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
		EXPECT_EQ(125, diff("--fail-over", percents[i], before, after).status);
	EXPECT_EQ(125, diff("--fail-on=disk", before, after).status);
	EXPECT_EQ(125, diff(before).status);
	EXPECT_EQ(125, diff(before, "/no/such/file").status);
	EXPECT_EQ(125, diff("-o", after, before, after).status);
	EXPECT_EQ(0, diff(before, after).status);
}

int main(int argc, char **argv)
{
	run_command_if_asked(&diff_command, argc, argv);
	return test_harness_run(argc, argv);
}
