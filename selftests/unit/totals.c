// SPDX-License-Identifier: GPL-2.0
#include "totals/totals.h"

#include "kselftest_harness.h"
#include "sample_totals.h"

static struct systrace_totals *parse_sample(void)
{
	struct st_records records = sample_totals(0);
	struct systrace_totals *totals;

	t_must(st_totals_parse(records.bytes, records.size, &totals));
	return totals;
}

TEST(a_parent_is_numbered_first_even_with_a_higher_pid)
{
	static const uint64_t keys[] = { 90, 60, 70, 80, 50 };
	const struct systrace_totals *totals = parse_sample();
	const struct systrace_process *processes = totals->processes.items;

	ASSERT_EQ(5, totals->processes.count);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		EXPECT_EQ(i + 1, processes[i].id);
		EXPECT_EQ(&processes[i], st_totals_find_process(totals, keys[i]));
		EXPECT_EQ(i ? processes : NULL, processes[i].parent);
	}
	EXPECT_EQ(&processes[2], processes->first_child->next_sibling);
	EXPECT_EQ(0, totals->lost);
}

TEST(time_before_an_exec_stays_with_the_old_program)
{
	const struct systrace_totals *totals = parse_sample();

	EXPECT_EQ(5 * T_SECOND, st_totals_find_process(totals, 90)->lifetime_ns);
	EXPECT_EQ(1 * T_SECOND, st_totals_find_process(totals, 50)->bucket_ns[ST_BUCKET_UWAIT]);
	EXPECT_STREQ("sleep", totals->calls.items->thread->comm);
}

TEST(cpu_time_that_a_program_lacks_is_taken_from_before_its_exec)
{
	struct st_records records = sample_totals(0);
	struct st_rec_process *sleep = (void *)(records.bytes + sizeof(struct st_rec_summary));
	const struct systrace_totals *clean = parse_sample();
	struct systrace_totals *totals;

	ASSERT_EQ(50, sleep->id);
	sleep->carried.cpu_ns = -st_totals_find_process(clean, 50)->usage.cpu_ns - (int64_t)T_MS;
	records.tid = 10;
	add_thread(&records, 90, "sh", 3, ST_REASON_CHILD, 0);
	((struct st_rec_thread *)(records.bytes + records.size))[-1].usage.cpu_ns = 3 * T_MS;
	ASSERT_EQ(0, st_totals_parse(records.bytes, records.size, &totals));
	EXPECT_EQ(0, st_totals_find_process(totals, 50)->usage.cpu_ns);
	EXPECT_EQ(2 * T_MS, st_totals_find_process(totals, 90)->usage.cpu_ns);
}

TEST(uses_merge_by_name_and_sockets_by_their_peer)
{
	const struct systrace_totals *totals = parse_sample();
	const struct systrace_file_total *file = st_totals_find_use(totals, 1)->file;

	ASSERT_EQ(2, totals->files.count);
	EXPECT_EQ(500 * T_MS, file->io.wait_ns);
	ASSERT_EQ(2, file->errnos.count);
	EXPECT_EQ(8, file->errnos.items[0].key);
	EXPECT_STREQ("tcp:127.0.0.1:5->127.0.0.1:80", st_totals_find_use(totals, 3)->file->name);
}

TEST(a_cut_snapshot_is_never_called_exact)
{
	struct st_records records = sample_totals(0);
	struct systrace_totals *totals;

	for (size_t size = 0; size < records.size; size++) {
		int err = st_totals_parse(records.bytes, size, &totals);

		ASSERT_TRUE(err == -EBADMSG || (!err && totals->lost));
		systrace_totals_free(totals);
	}
}

/* The sanitizers watch the parser. What it accepts must still be a forest. */
TEST(damage_gives_an_error_or_sound_totals)
{
	static const uint8_t likely[] = { 0, 1, 8, 50, 60, 70, 90, ST_REC_THREAD, ST_REC_FILE, 255 };
	struct st_records records = sample_totals(0);
	uint8_t *bytes = malloc(records.size);
	unsigned int seed = 1, accepted = 0;
	struct systrace_totals *totals;

	for (int round = 0; round < 5000; round++) {
		memcpy(bytes, records.bytes, records.size);
		for (int i = 0; i < 30; i++)
			bytes[rand_r(&seed) % records.size] = likely[rand_r(&seed) % sizeof(likely)];
		if (st_totals_parse(bytes, records.size, &totals))
			continue;
		accepted++;
		st_array_for_each(process, &totals->processes) {
			ASSERT_EQ(process - totals->processes.items + 1, process->id);
			ASSERT_TRUE(!process->parent || process->parent->id < process->id);
		}
		systrace_totals_free(totals);
	}
	EXPECT_GT(accepted, 1000);
	free(bytes);
}

TEST(a_loop_of_parents_is_cut)
{
	struct st_records records = {};
	struct systrace_totals *totals;

	add_process(&records, 1, 2, 5, 0, "a");
	add_process(&records, 2, 1, 6, 0, "b");
	ASSERT_EQ(0, st_totals_parse(records.bytes, records.size, &totals));
	EXPECT_EQ(NULL, totals->processes.items[0].parent);
	EXPECT_EQ(totals->processes.items, totals->processes.items[1].parent);
}

TEST_HARNESS_MAIN
