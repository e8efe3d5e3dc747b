// SPDX-License-Identifier: GPL-2.0
/* "systrace top" on a recording, which is one snapshot. */
#include "kselftest_harness.h"
#include "made_up_run.h"

#define ARM64_READ 63	/* uname on x86-64 */

static void make_recording(void)
{
	struct st_rec_call_total *total;
	struct st_rec_thread *thread;

	run_machine = EM_AARCH64;
	run_begin(ST_COLLECT_TIME | ST_COLLECT_CALLS);
	run_thread(10, 10, "db");
	thread = (void *)(totals.bytes + totals.size - sizeof(*thread));
	thread->reason = ST_REASON_SYNC;
	thread->since = RUN_BEGIN + 3 * T_SECOND;
	thread->reason_ns[ST_REASON_ONCPU] = 3 * T_SECOND;
	thread->reason_ns[ST_REASON_SYNC] = 7 * T_SECOND;
	thread->lifetime_ns = RUN_LENGTH;
	total = st_records_add(&totals, ST_REC_CALL_TOTAL, sizeof(*total));
	total->process = 10;
	total->nr = ARM64_READ;
	total->calls = 5;
	run_save();
}

TEST(the_snapshot_is_of_the_whole_run)
{
	json_object *snapshots = t_json_get(run_json("top", "-b"), "snapshots");
	json_object *first = json_object_array_get_idx(snapshots, 0);

	ASSERT_EQ(1, json_object_array_length(snapshots));
	EXPECT_EQ(RUN_LENGTH, t_json_int(first, "interval_ns"));
	EXPECT_STREQ("10,3000000000,disk.sync,7000000000",
		     run_columns(first, "rows", "pid,oncpu_ns,state,state_ns"));
	EXPECT_NE(NULL, strstr(run_report("top", "-b").out, "30.0%  ###DDDDDDD"));
}

TEST(calls_have_the_names_of_the_recorded_machine)
{
	EXPECT_NE(NULL, strstr(run_report("top", "-v").out, "  read\n"));
}

int main(int argc, char **argv)
{
	run_command_if_asked(&top_command, argc, argv);
	make_recording();
	return test_harness_run(argc, argv);
}
