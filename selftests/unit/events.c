// SPDX-License-Identifier: GPL-2.0
/* How records become events. Each test writes records, and reads back a line for each event. */
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "playback.h"
#include "story_records.h"
#include "systrace.h"
#include "testlib.h"

static struct st_records records;

static struct st_records *by(uint32_t tid)
{
	records.tid = tid;
	records.time += 10;
	return &records;
}

static void describe_call(FILE *log, const struct systrace_call *call)
{
	fprintf(log, " %u%s%s", call->nr, call->pending ? " pending" : "",
		call->continued ? " continued" : "");
	if (call->files[0].id)
		fprintf(log, " <%s> %ju", call->files[0].name ?: "?", call->bytes);
	for (uint32_t i = 0; i < call->data_count; i++)
		fprintf(log, " '%s'", call->data[i].bytes);
	if (call->pages)
		fprintf(log, " dirtied %u", call->pages->dirtied);
}

static int describe(const struct systrace_event *event, void *log)
{
	const struct systrace_command *command = &event->command;

	fprintf(log, "%s %s %u/%u #%ju", systrace_event_type_name(event->type), event->comm,
		event->pid, event->tid, event->process);
	if (event->type == SYSTRACE_EVENT_CALL)
		describe_call(log, &event->call);
	if (event->type == SYSTRACE_EVENT_EXEC)
		fprintf(log, " for #%ju", event->exec.replaced);
	if (event->type == SYSTRACE_EVENT_STATE)
		fprintf(log, " %d%s", event->state.reason, event->state.gap ? " gap" : "");
	if (event->type == SYSTRACE_EVENT_LOST)
		fprintf(log, " %ju", event->lost.count);
	if (event->type == SYSTRACE_EVENT_COMMAND) {
		fprintf(log, " %s %s%s", command->exe, command->cwd ?: "?", command->cut ? " cut" : "");
		for (size_t i = 0; i < command->argc; i++)
			fprintf(log, " %zu", strlen(command->argv[i]));
	}
	if (event->context && *t_mapped(event->context, 0x1000))
		fprintf(log, " [%s]", t_mapped(event->context, 0x1000));
	fputc('\n', log);
	return 0;
}

static const char *play_to(uint64_t types, systrace_visitor_fn *visit)
{
	const struct systrace_info info = { .begin = 1, .events = ST_EVENTS_STATE };
	int fd = (int)t_must(memfd_create("recording", 0));
	static char text[4096];
	FILE *log = fmemopen(text, sizeof(text), "w");
	struct st_file_writer *writer;
	char path[32];

	t_must(st_writer_open(&writer, fd, &info, false));
	st_writer_flush(writer, 0, &records);
	t_must(st_writer_close(writer));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	t_play(path, types, visit, log);
	fclose(log);
	return text;
}

static const char *play(uint64_t types)
{
	return play_to(types, describe);
}

#define ONLY(type) SYSTRACE_EVENT_BIT(SYSTRACE_EVENT_##type)

static void call(uint32_t tid, struct systrace_call what)
{
	what.end = by(tid)->time;
	what.begin = what.begin ?: what.end - 1;
	st_records_call(&records, ST_REC_CALL, &what);
}

static void map(uint32_t tid, uint64_t process, const char *name)
{
	st_records_map(by(tid), process,
		       &(struct systrace_map){ .start = 0x1000, .end = 0x2000, .name = name });
}

TEST(identity_and_image_follow_fork_exec_and_pid_reuse)
{
	st_records_exec(by(10), 1, 0, 9, "sh");
	map(10, 1, "/bin/sh");
	st_records_begin(by(11), 2, 11, 1, 10, "sh");
	call(11, (struct systrace_call){ .nr = 1 });
	st_records_exec(by(11), 2, 1, 10, "cc");
	call(11, (struct systrace_call){ .nr = 2 });
	map(11, 2, "/bin/cc");
	st_records_begin(by(12), 2, 11, 1, 10, "worker");
	call(12, (struct systrace_call){ .nr = 3 });
	/* The second thread execs: the leader dies, and its tid is taken over. */
	st_records_exit(by(11), 2, 0)->h.flags = 0;
	st_records_exec(by(11), 3, 2, 10, "ld")->old_tid = 12;
	st_records_state(by(11), ST_REASON_ENDED, ST_REASON_ONCPU);
	map(11, 2, "/late");
	call(11, (struct systrace_call){ .nr = 4 });
	st_records_exit(by(11), 3, 0);
	call(11, (struct systrace_call){ .nr = 5 });
	st_records_begin(by(11), 4, 11, 1, 10, "sh");
	call(11, (struct systrace_call){ .nr = 6 });
	call(99, (struct systrace_call){ .nr = 7 });
	EXPECT_STREQ("exec sh 10/10 #1 for #0\n"
		     "call sh 11/11 #2 1 [/bin/sh]\n"
		     "exec cc 11/11 #2 for #0\n"
		     "call cc 11/11 #2 2\n"
		     "call worker 11/12 #2 3 [/bin/cc]\n"
		     "exec ld 11/11 #3 for #2\n"
		     "call ld 11/11 #3 4\n"
		     "call ld 11/11 #3 5\n"
		     "call sh 11/11 #4 6 [/bin/sh]\n"
		     "call  0/99 #0 7\n", play(ONLY(CALL) | ONLY(EXEC)));
}

TEST(text_pieces_are_joined)
{
	static char argv[100003];
	size_t second_piece;

	memset(argv, 'x', 100000);
	st_records_exec(by(5), 1, 0, 1, "a");
	st_records_text(by(5), 1, ST_TEXT_EXE, "/a", 2);
	st_records_text(by(5), 1, ST_TEXT_ARGV, argv, sizeof(argv));
	st_records_text(by(5), 1, ST_TEXT_CWD, "/home", 5);
	call(5, (struct systrace_call){ .nr = 59 });

	/* The second piece of the arguments is lost, and the folder never comes. */
	st_records_exec(by(6), 2, 0, 1, "b");
	st_records_text(by(6), 2, ST_TEXT_EXE, "/b", 2);
	second_piece = records.size + sizeof(struct st_rec_text) + 4096;
	st_records_text(by(6), 2, ST_TEXT_ARGV, argv, 10000);
	((struct st_record *)(records.bytes + second_piece))->type = 200;
	EXPECT_STREQ("command a 5/5 #1 /a /home 100000 0 0\n"
		     "call a 5/5 #1 59\n"
		     "command b 6/6 #2 /b ? cut 4096\n", play(ONLY(COMMAND) | ONLY(CALL)));
}

TEST(a_call_has_its_files_as_named_then)
{
	struct systrace_call write = { .nr = 1, .op = ST_OP_WRITE, .ret = 7, .files[0].id = 4 };

	call(5, write);
	st_records_name(by(5), 4, 3, ST_TYPE_NET, "tcp:[9]");
	call(5, write);
	st_records_name(by(5), 4, 3, ST_TYPE_NET, "tcp:a->b");
	write.bytes = 5000;
	call(5, write);
	EXPECT_STREQ("call  0/5 #0 1 <?> 7\n"
		     "call  0/5 #0 1 <tcp:[9]> 7\n"
		     "call  0/5 #0 1 <tcp:a->b> 5000\n", play(ONLY(CALL)));
}

TEST(attachments_go_to_their_own_call)
{
	struct systrace_data data[] = {
		{ .bytes = (const uint8_t *)"new", .length = 3, .capture = 2 },
		{ .bytes = (const uint8_t *)"12345678", .length = 8 },
	};
	struct systrace_call rename = {
		.nr = 82, .data = data, .data_count = 2, .pages = &(struct st_call_pages){ .dirtied = 3 },
	};

	call(5, rename);
	call(5, (struct systrace_call){ .nr = 1 });
	/* The CALL is dropped, but not what came before it. */
	call(5, rename);
	records.size -= 24;
	call(6, (struct systrace_call){ .nr = 2, .begin = 1 });
	call(5, (struct systrace_call){ .nr = 3 });
	EXPECT_STREQ("call  0/5 #0 82 '12345678' 'new' dirtied 3\n"
		     "call  0/5 #0 1\n"
		     "call  0/6 #0 2\n"
		     "call  0/5 #0 3\n", play(ONLY(CALL)));
}

TEST(attachments_of_several_threads_can_alternate)
{
	static const char *const words[] = { "five", "six", "seven" };

	for (uint32_t i = 0; i < ARRAY_SIZE(words); i++) {
		struct systrace_data data = { .bytes = (const uint8_t *)words[i], .length = strlen(words[i]) };

		call(5 + i, (struct systrace_call){ .nr = 82, .data = &data, .data_count = 1 });
		records.size -= 24;
	}
	call(6, (struct systrace_call){ .nr = 1, .begin = 1 });
	call(7, (struct systrace_call){ .nr = 2, .begin = 1 });
	call(5, (struct systrace_call){ .nr = 3, .begin = 1 });
	call(6, (struct systrace_call){ .nr = 4, .begin = 1 });
	EXPECT_STREQ("call  0/6 #0 1 'six'\n"
		     "call  0/7 #0 2 'seven'\n"
		     "call  0/5 #0 3 'five'\n"
		     "call  0/6 #0 4\n", play(ONLY(CALL)));
}

TEST(a_pending_call_is_continued_or_ignored)
{
	call(5, (struct systrace_call){ .nr = 1, .begin = 3, .pending = true });
	call(5, (struct systrace_call){ .nr = 1, .begin = 3 });
	call(5, (struct systrace_call){ .nr = 2, .begin = 25 });
	call(5, (struct systrace_call){ .nr = 2, .begin = 25, .pending = true });
	call(5, (struct systrace_call){ .nr = 3 });
	EXPECT_STREQ("call  0/5 #0 1 pending\n"
		     "call  0/5 #0 1 continued\n"
		     "call  0/5 #0 2\n"
		     "call  0/5 #0 3\n", play(ONLY(CALL)));
}

TEST(gaps_in_states_show)
{
	st_records_begin(by(5), 1, 5, 0, 1, "a");
	st_records_state(by(5), ST_REASON_ONCPU, ST_REASON_RUNQUEUE)->sequence = 1;
	st_records_state(by(5), ST_REASON_ONCPU, ST_REASON_RUNQUEUE)->sequence = 4;
	st_records_state(by(5), ST_REASON_RUNQUEUE, ST_REASON_ONCPU)->sequence = 5;
	st_records_state(by(6), ST_REASON_ONCPU, ST_REASON_RUNQUEUE)->sequence = 9;
	EXPECT_STREQ("state a 5/5 #1 0\nstate a 5/5 #1 0 gap\nstate a 5/5 #1 1\nstate  0/6 #0 0\n",
		     play(ONLY(STATE)));
}

static void state(uint32_t tid, uint32_t sequence, unsigned int reason)
{
	st_records_state(by(tid), reason, ST_REASON_ONCPU)->sequence = sequence;
}

static int note_gap(const struct systrace_event *event, void *log)
{
	if (event->state.gap)
		fprintf(log, "%u:%u ", event->tid, event->state.sequence);
	return 0;
}

/* The tid and the sequence number of each STATE that follows a gap. */
static const char *gaps(void)
{
	return play_to(ONLY(STATE), note_gap);
}

TEST(a_gap_after_an_exit_shows)
{
	st_records_begin(by(5), 1, 5, 0, 1, "a");
	st_records_begin(by(6), 1, 5, 0, 1, "a");
	state(5, 1, ST_REASON_ONCPU);
	state(6, 1, ST_REASON_ONCPU);
	st_records_exit(by(5), 1, 0)->h.flags = 0;
	state(5, 2, ST_REASON_PREEMPTED);
	state(5, 5, ST_REASON_ENDED);
	st_records_exit(by(6), 1, 0);
	state(6, 4, ST_REASON_ENDED);
	EXPECT_STREQ("5:5 6:4 ", gaps());
}

/* Thread 6 is about to exec, so its leader has begun to exit. They are at 40 and 10. */
static void begin_takeover(void)
{
	st_records_exec(by(5), 1, 0, 1, "a");
	st_records_begin(by(6), 1, 5, 0, 1, "a")->h.flags |= ST_BEGIN_MOVED;
	state(5, 10, ST_REASON_ONCPU);
	state(6, 40, ST_REASON_ONCPU);
	st_records_exit(by(5), 1, 0)->h.flags = 0;
}

TEST(two_threads_under_one_tid_make_no_gap)
{
	begin_takeover();
	state(5, 41, ST_REASON_TRACER);
	state(5, 11, ST_REASON_PREEMPTED);
	state(5, 42, ST_REASON_ONCPU);
	st_records_exec(by(5), 2, 1, 1, "b")->old_tid = 6;
	state(5, 43, ST_REASON_PREEMPTED);
	state(5, 12, ST_REASON_ENDED);
	state(5, 44, ST_REASON_ONCPU);
	state(5, 47, ST_REASON_ONCPU);
	EXPECT_STREQ("5:47 ", gaps());
}

TEST(a_gap_across_a_change_of_tid_shows)
{
	begin_takeover();
	state(5, 11, ST_REASON_ENDED);
	st_records_exec(by(5), 2, 1, 1, "b")->old_tid = 6;
	state(5, 43, ST_REASON_ONCPU);
	EXPECT_STREQ("5:43 ", gaps());
}

TEST(a_begin_that_was_held_up_makes_no_gap)
{
	state(5, 1, ST_REASON_ONCPU);
	state(5, 2, ST_REASON_TRACER);
	st_records_begin(by(5), 1, 5, 0, 1, "a");
	state(5, 3, ST_REASON_RUNQUEUE);
	state(5, 6, ST_REASON_ONCPU);
	st_records_begin(by(7), 2, 7, 0, 1, "b");
	state(7, 3, ST_REASON_ONCPU);
	EXPECT_STREQ("5:6 7:3 ", gaps());
}

TEST(newer_records_are_passed_over)
{
	struct st_rec_state *longer;

	st_records_add(by(5), 60, 65528);
	longer = st_records_add(by(5), ST_REC_STATE, sizeof(*longer) + 16);
	longer->reason = ST_REASON_SLOTS - 1;
	call(5, (struct systrace_call){ .nr = 3 });
	EXPECT_STREQ("unknown  0/5 #0\nstate  0/5 #0 22\ncall  0/5 #0 3\n", play(SYSTRACE_ALL_EVENTS));
}

TEST(a_record_that_lies_about_its_length_is_a_loss)
{
	call(5, (struct systrace_call){ .nr = 3 });
	st_records_name(by(5), 4, 3, ST_TYPE_DISK, "/short")->length = 9;
	EXPECT_STREQ("call  0/5 #0 3\nlost  0/0 #0 40\n", play(SYSTRACE_ALL_EVENTS));
}

TEST_HARNESS_MAIN
