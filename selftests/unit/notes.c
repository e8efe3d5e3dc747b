// SPDX-License-Identifier: GPL-2.0
/* Cgroups, neighbours and titles in the totals. */
#include "device/annotate.h"
#include "kselftest_harness.h"
#include "sample_totals.h"
#include "totals/programs.h"

static struct st_records records;
static struct systrace_totals *totals;
static struct st_programs programs;

static void note(uint8_t type, uint64_t id, const char *text, size_t size)
{
	struct st_rec_note *record = st_records_add(&records, type, sizeof(*record) + size);

	record->id = id;
	memcpy(record->text, text, size);
}

#define NOTE(type, id, text) note(type, id, text, sizeof(text))

static void neighbour(uint32_t id, const char *comm, uint64_t cgroup, uint64_t ns)
{
	struct st_rec_neighbour *record = st_records_add(&records, ST_REC_NEIGHBOUR, sizeof(*record));

	record->id = id;
	record->cgroup = cgroup;
	record->ns = ns;
	memcpy(record->comm, comm, strlen(comm));
}

static int parse(void)
{
	int err;

	systrace_totals_free(totals);
	err = st_totals_parse(records.bytes, records.size, &totals);
	records.size = 0;
	return err;
}

TEST(threads_and_neighbours_get_their_cgroups)
{
	static const char *const expected[] = {
		"hog /batch job 70", "hog / - 50", "sixteen-bytes-xx - - 20", "[unknown] - - 5",
	};

	add_process(&records, 1, 0, 10, 0, "web");
	add_thread(&records, 1, "web", 1, ST_REASON_POLL, 1);
	((struct st_rec_thread *)(records.bytes + records.size))[-1].cgroup = 7;
	neighbour(1, "hog", 7, 30);
	neighbour(2, "hog", 1, 50);
	neighbour(0, "", 0, 5);
	neighbour(3, "sixteen-bytes-xx", 99, 20);
	/* The cgroup was removed and made again. */
	neighbour(4, "hog", 8, 40);
	NOTE(ST_REC_CGROUP_NAME, 1, "/\0");
	NOTE(ST_REC_CGROUP_NAME, 7, "/batch\0job");
	NOTE(ST_REC_CGROUP_NAME, 8, "/batch\0job");
	ASSERT_EQ(0, parse());
	EXPECT_STREQ("/batch", totals->threads.items[0].cgroup);
	EXPECT_STREQ("job", totals->threads.items[0].container);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		const struct systrace_neighbour *row = systrace_totals_neighbour(totals, i);

		ASSERT_NE(NULL, row);
		EXPECT_STREQ(expected[i], t_format("%s %s %s %d", row->comm, row->cgroup ?: "-", row->container ?: "-",
						   (int)row->ns));
	}
	EXPECT_EQ(NULL, systrace_totals_neighbour(totals, ARRAY_SIZE(expected)));
}

TEST(a_note_is_not_read_past_its_end)
{
	st_records_add(&records, ST_REC_TITLE, sizeof(struct st_record));
	EXPECT_EQ(-EBADMSG, parse());
	note(ST_REC_TITLE, 1, "", 0);
	EXPECT_EQ(-EBADMSG, parse());
	note(ST_REC_CGROUP_NAME, 1, "/no-end-", 8);
	EXPECT_EQ(-EBADMSG, parse());

	NOTE(ST_REC_CGROUP_NAME, 1, "/filled");
	note(ST_REC_CGROUP_NAME, 2, "/a\0named", 8);
	neighbour(1, "a", 1, 2);
	neighbour(2, "b", 2, 1);
	ASSERT_EQ(0, parse());
	EXPECT_EQ(NULL, totals->neighbours.items[0].container);
	EXPECT_STREQ("named", totals->neighbours.items[1].container);
}

static void command(uint64_t key, uint32_t flags, const char *const *argv)
{
	struct systrace_event event = { .type = SYSTRACE_EVENT_EXEC, .process = key, .at = 1 };

	add_process(&records, key, 0, key, 0, "program")->h.flags = flags;
	if (flags & ST_PROCESS_EXECED)
		t_must(st_programs_add(&programs, &event));
	event.type = SYSTRACE_EVENT_COMMAND;
	event.command = (struct systrace_command){ .argv = argv, .cut = true };
	while (argv[event.command.argc])
		event.command.argc++;
	t_must(st_programs_add(&programs, &event));
}

static const struct st_program *program_of(uint64_t key)
{
	return st_programs_get(&programs, st_totals_find_process(totals, key));
}

static const char *words_of(uint64_t key)
{
	const struct st_program *program = program_of(key);
	const char *text = "";

	for (size_t i = 0; i < program->argc; i++)
		text = t_format("%s<%s>", text, program->argv[i]);
	return program->argv[program->argc] ? "no NULL at the end" : text;
}

TEST(a_title_loses_its_padding_and_a_command_nothing)
{
	command(1, ST_PROCESS_EARLIER, T_ARGV("nginx: master process", "", "", ""));
	command(2, ST_PROCESS_EARLIER, T_ARGV("postgres: walwriter    "));
	command(3, ST_PROCESS_EARLIER, T_ARGV("grep", "", "file"));
	command(4, ST_PROCESS_EARLIER, T_ARGV("grep", ""));
	command(5, ST_PROCESS_EXECED, T_ARGV("a b ", "", ""));
	command(6, ST_PROCESS_EARLIER, T_ARGV("  ", ""));
	add_process(&records, 7, 1, 7, 1, "fork");
	add_process(&records, 8, 1, 8, 1, "fork");
	NOTE(ST_REC_TITLE, 8, "nginx: worker process");
	ASSERT_EQ(0, parse());
	ASSERT_EQ(0, st_programs_finish(&programs, totals));

	EXPECT_STREQ("<nginx: master process>", words_of(1));
	EXPECT_STREQ("<postgres: walwriter>", words_of(2));
	EXPECT_STREQ("<grep><><file>", words_of(3));
	EXPECT_STREQ("<grep><>", words_of(4));
	EXPECT_STREQ("<a b ><><>", words_of(5));
	EXPECT_STREQ("<>", words_of(6));
	EXPECT_STREQ("<nginx: master process>", words_of(7));
	EXPECT_STREQ("<nginx: worker process>", words_of(8));
	EXPECT_TRUE(program_of(7)->cut);
	EXPECT_FALSE(program_of(8)->cut);
}

TEST_HARNESS_MAIN
