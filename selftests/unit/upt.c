// SPDX-License-Identifier: GPL-2.0
/* uproctrace files that the samples do not cover: exec chains, forks, loops, cuts and bad bytes. */
#include "kselftest_harness.h"
#include "made_up_run.h"
#include "sources/upt/run.h"

#define SAMPLE "selftests/data/upt/make.upt"
#define upt_tool(...) t_run("/proc/self/exe", "upt-tool", recording, __VA_ARGS__).out
#define tree(keys) \
	run_columns(t_json_of(t_run("/proc/self/exe", "tree", "--json", "-i", recording)), \
		    "processes", keys)

static int file;

static void new_file(void)
{
	file = (int)t_must(memfd_create("upt", 0));
	recording = t_format("/proc/self/fd/%d", file);
}

/* Each event is a second after the last. */
static void put(StUpt__Begin *begin, StUpt__End *end)
{
	static StUpt__Time now = ST_UPT__TIME__INIT;
	StUpt__Event event = ST_UPT__EVENT__INIT;

	now.sec = (now.sec ?: 1000) + 1;
	event.timestamp = &now;
	event.proc_begin = begin;
	event.proc_end = end;
	t_must(st_upt_write(file, &event));
}

static void begin(int pid, int ppid, const char *word)
{
	StUpt__Strings argv = ST_UPT__STRINGS__INIT;
	StUpt__Begin message = ST_UPT__BEGIN__INIT;

	argv.n_s = 1;
	argv.s = (char **)&word;
	message.pid = pid;
	message.has_ppid = true;
	message.ppid = ppid;
	message.exe = (char *)word;
	message.cmdline = &argv;
	put(&message, NULL);
}

/* It used 1 h 1 m 1.5 s. */
static void end(int pid, int ppid)
{
	StUpt__End message = ST_UPT__END__INIT;
	StUpt__Time cpu = ST_UPT__TIME__INIT;

	cpu.sec = 3661;
	cpu.has_nsec = true;
	cpu.nsec = 500000000;
	message.pid = pid;
	message.has_ppid = true;
	message.ppid = ppid;
	message.cpu_time = &cpu;
	put(NULL, &message);
}

TEST(execs_forks_and_reused_pids)
{
	new_file();
	begin(10, 1, "sh");
	begin(13, 12, "deep");	/* under two subshells */
	end(13, 12);
	end(12, 11);
	end(11, 10);
	begin(13, 10, "again");
	begin(10, 1, "last");
	end(10, 1);

	EXPECT_STREQ("10,null,sh,false,true 11,1,sh,true,false 12,2,sh,true,false "
		     "13,3,deep,false,false 13,1,again,false,false 10,1,last,false,false",
		     tree("pid,parent,exe,forked,replaced"));
	EXPECT_STREQ("null 3661500000000 3661500000000 3661500000000 null 3661500000000",
		     tree("cpu_ns"));
	EXPECT_STREQ(" ???\n   sh\n     ???\n       ???\n         deep\n     again\n   last\n",
		     upt_tool("pstree"));
	EXPECT_NE(NULL, strstr(upt_tool("pstree", "-d"), " 1 h 1 m 1 s 500 ms 0 us 0 ns (3661.5"));
}

TEST(an_export_keeps_the_tree)
{
	const char *keys = "pid,parent,exe,forked,replaced,cpu_ns,begin_ns,end_ns";
	char *first, *copy = t_format("%s/copy.upt", t_scratch());

	new_file();
	begin(10, 1, "sh");
	begin(10, 1, "make");
	begin(11, 10, "daemon");
	end(12, 10);
	end(10, 1);
	end(11, 1);
	first = tree(keys);
	ASSERT_EQ(0, t_run("systrace", "export", "--format=upt", "-i", recording, "-o", copy).status);
	recording = copy;
	EXPECT_STREQ(first, tree(keys));
	EXPECT_STREQ(" ???\n   sh\n   make\n     daemon\n     ???\n", upt_tool("pstree"));
}

TEST(no_process_is_lost_in_a_loop)
{
	new_file();
	begin(10, 11, "a");
	begin(12, 10, "b");
	begin(13, 13, "c");
	end(11, 12);
	EXPECT_STREQ("10 11 12 13", tree("pid"));
	EXPECT_STREQ(" ???\n   a\n     b\n c\n", upt_tool("pstree"));
}

TEST(hostile_text_in_each_format)
{
	new_file();
	begin(10, 1, "\033\n\xff\"\xc3\xa9\xf0\x9f\x98\x80");
	begin(11, 10, "A=b c\\");
	EXPECT_STREQ(" ???\n   $'\\x1b\\x0a\\xff\"\xc3\xa9\xf0\x9f\x98\x80'\n     A='b c\\'\n",
		     upt_tool("pstree"));
	EXPECT_NE(NULL, strstr(upt_tool("pstree", "-fjson"),
			       "\"'\\u001b\\n\\ufffd\\\"\\u00e9\\ud83d\\ude00'\""));
	EXPECT_NE(NULL, strstr(upt_tool("pstree", "-fcsv"), "\\xff\"\"\xc3"));
	EXPECT_NE(NULL, strstr(upt_tool("dump"), "exe: \"\\033\\n\\377\\\"\\303\\251"));
	EXPECT_NE(NULL, strstr(upt_tool("psinfo", "-i0"), "executable: \\x1b\\x0a\\xff\""));
	EXPECT_NE(NULL, strstr(upt_tool("psinfo", "-i2"), "executable: A=b c\\\n"));
}

struct seen {
	uint64_t time, commands, exits, skipped;
};

static int see(const struct systrace_event *event, void *data)
{
	struct seen *seen = data;

	if (event->time < seen->time)
		return -ERANGE;
	seen->time = event->time;
	seen->commands += event->type == SYSTRACE_EVENT_COMMAND;
	seen->exits += event->type == SYSTRACE_EVENT_EXIT;
	seen->skipped += event->type == SYSTRACE_EVENT_LOST ? event->lost.count : 0;
	return 0;
}

static struct seen play(const char *bytes, size_t size)
{
	struct systrace_timeline *timeline = systrace_timeline_new();
	struct seen seen = {};

	t_must(ftruncate(file, 0));
	t_must(pwrite(file, bytes, size, 0));
	t_must(systrace_timeline_visit(timeline, SYSTRACE_ALL_EVENTS, see, &seen));
	t_must(systrace_timeline_add_upt(timeline, recording, SYSTRACE_PRIMARY));
	t_must(systrace_timeline_run(timeline, UINT64_MAX));
	systrace_timeline_free(timeline);
	return seen;
}

TEST(a_cut_file_gives_every_whole_record)
{
	size_t size, whole = 0, records = 0;
	const char *bytes = t_read_file(SAMPLE, &size);

	new_file();
	for (size_t cut = 0; cut <= size; cut++) {
		const size_t length = (uint8_t)bytes[whole + 6] << 8 | (uint8_t)bytes[whole + 7];
		struct seen seen;

		if (cut == whole + 8 + length) {
			whole = cut;
			records++;
		}
		if (cut - whole > 10 && cut % 50)
			continue;
		seen = play(bytes, cut);
		ASSERT_EQ(records, seen.commands + seen.exits);
		ASSERT_EQ(cut - whole, seen.skipped);
	}
	EXPECT_EQ(20, records);
}

TEST(a_bad_byte_costs_few_records)
{
	unsigned short seed[3] = { 1, 2, 3 };
	size_t size;
	char *bytes = t_read_file(SAMPLE, &size);

	new_file();
	for (int round = 0; round < 500; round++) {
		const size_t at = nrand48(seed) % size;
		const char was = bytes[at];
		struct seen seen;

		bytes[at] = (char)nrand48(seed);
		seen = play(bytes, size);
		ASSERT_GE(seen.commands + seen.exits, 18);
		bytes[at] = was;
	}
}

int main(int argc, char **argv)
{
	run_command_if_asked(&tree_command, argc, argv);
	run_command_if_asked(&upt_tool_command, argc, argv);
	return test_harness_run(argc, argv);
}
