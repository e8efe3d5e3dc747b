// SPDX-License-Identifier: GPL-2.0
/* "systrace syscalls" on made-up totals. */
#include "kselftest_harness.h"
#include "made_up_run.h"

#define EXPECT_ROWS(expected, table, keys, ...) \
	EXPECT_STREQ(expected, run_columns(run_json("syscalls", __VA_ARGS__), table, keys))

/* "calls" calls of "ns" each, a quarter of it on a CPU; "errors" of them fail with EINTR. */
static struct st_rec_call_total *add_total(uint32_t pid, uint32_t nr, uint64_t calls, uint64_t ns,
					   uint64_t errors)
{
	struct st_rec_call_total *total = st_records_add(&totals, ST_REC_CALL_TOTAL,
							 sizeof(*total) + sizeof(struct st_count));

	total->process = pid;
	total->nr = nr;
	total->calls = calls;
	total->errors = errors;
	total->total_ns = calls * ns;
	total->min_ns = ns;
	total->max_ns = ns;
	total->off_cpu_ns = calls * ns * 3 / 4;
	total->squares_low = calls * ns * ns;
	total->count_count = 1;
	total->counts[0] = (struct st_count){ .key = errors ? EINTR : ST_COUNT_BIN, .count = errors };
	return total;
}

static void make_recording(uint32_t collect)
{
	run_begin(ST_COLLECT_TIME | ST_COLLECT_CALLS | collect);
	run_thread(10, 10, "db");
	add_total(10, 0, 1, 1000, 1);
	add_total(10, 3, 50, 4, 0);
	run_thread(10, 11, "worker");
	add_total(10, 0, 1, 3000, 1);
	add_total(10, 233, 2, 40, 0)->op = 2;
	run_thread(20, 20, "old");
	add_total(20, 3, 1, 2000, 0)->h.flags = ST_CALL_COMPAT;
	run_save();
}

TEST(rows_merge_by_name_across_threads_and_tables)
{
	json_object *report;

	make_recording(ST_COLLECT_DETAIL);
	report = run_json("syscalls", "--limit=1");
	EXPECT_STREQ("read,3,2,6000,1500,1000,2000,3000,1000,{ \"EINTR\": 2 }",
		     run_columns(report, "syscalls", "name,calls,errors,total_ns,oncpu_ns,min_ns,"
				 "mean_ns,max_ns,deviation_ns,errnos"));
}

TEST(rows_can_be_chosen_and_sorted)
{
	make_recording(ST_COLLECT_DETAIL);
	EXPECT_ROWS("close read epoll_ctl:DEL", "syscalls", "name", "--sort=calls");
	EXPECT_ROWS("close epoll_ctl:DEL read", "syscalls", "name", "--sort=name");
	EXPECT_ROWS("close,50", "syscalls", "name,calls", "-e", "close");
	EXPECT_ROWS("read,1 epoll_ctl:DEL,2", "syscalls", "name,calls", "--tid=11");
	EXPECT_ROWS("read,2000", "syscalls", "name,total_ns", "--procname=old");
	EXPECT_ROWS("worker,read worker,epoll_ctl:DEL old,read db,read db,close", "threads",
		    "comm,name", "--per-thread");
	EXPECT_NE(NULL, strstr(run_report("syscalls", "-e", "read,raed").err, "'raed'"));
}

TEST(what_was_not_measured_is_null)
{
	make_recording(0);
	EXPECT_ROWS("3,null,null,null", "syscalls", "calls,oncpu_ns,deviation_ns,p99_ns", "-e", "read");
}

int main(int argc, char **argv)
{
	run_command_if_asked(&syscalls_command, argc, argv);
	return test_harness_run(argc, argv);
}
