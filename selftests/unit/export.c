// SPDX-License-Identifier: GPL-2.0
/* The chrome and folded formats, and the title and thinning of the page, on made-up runs. */
#include "commands/export/coarse.h"
#include "commands/export/html.h"
#include "in_process.h"
#include "kselftest_harness.h"
#include "paths.h"
#include "story.h"

#define at(us) story_at(story, us)
#define export(...) output_of(&export_command, self->path, T_ARGV("--format", __VA_ARGS__))

enum { NR_READ = 0, NR_GETPID = 39, NR_EXECVE = 59, NR_WAIT4 = 61 };

FIXTURE(run)
{
	char *path;
};

/* A shell runs cat, and then another child gets cat's pid and execs twice. */
FIXTURE_SETUP(run)
{
	struct story *story;

	self->path = t_format("%s/run.st", t_scratch());
	story = story_begin(self->path, ST_SCOPE_COMMAND);
	story_exec(story, 1, "sh");
	story_call(at(4), 1, NR_GETPID, 2, 1);
	story_fork(at(10), 1, 2);
	story_run(at(12), 2);
	story_exec(at(12), 2, "cat /a;b");
	story_wait(at(20), 1, ST_REASON_CHILD, NULL);
	story_wait(at(30), 2, ST_REASON_READ, "/a;b 12");
	story_wake(at(60), 2, ST_WAKER_INTERRUPT, 0);
	story_run(at(61), 2);
	story_call(at(65), 2, NR_READ, 25, -EIO);
	story_wake(at(70), 1, ST_WAKER_TASK, 2);
	story_exit(at(71), 2);
	story_run(at(73), 1);
	story_call(at(75), 1, NR_WAIT4, 18, 2);
	story_fork(at(80), 1, 2);
	story_run(at(80), 2);
	story_exec(at(80), 2, "env");
	story_exec(at(90), 2, "true");
	story_call(at(91), 2, NR_EXECVE, 85, 0);
	story_exit(at(95), 2);
	story_exit(at(100), 1);
	story_end(story, 100);
}

FIXTURE_TEARDOWN(run)
{
	unlink(self->path);
}

/* A thread's slices in the order written, as "name@microsecond+duration". */
static char *slices_of(json_object *events, int64_t tid)
{
	char *text = "";

	for (size_t i = 0; i < json_object_array_length(events); i++) {
		json_object *event = json_object_array_get_idx(events, i);

		if (t_json_int(event, "tid") == tid && !strcmp(t_json_string(event, "ph"), "X"))
			text = t_format("%s%s%s@%ld+%ld", text, *text ? " " : "", t_json_string(event, "name"),
					t_trace_ns(event, "ts") / 1000, t_trace_ns(event, "dur") / 1000);
	}
	return text;
}

TEST_F(run, chrome_nests_states_and_calls)
{
	json_object *events = t_check_trace(t_json_parse(export("chrome")));

	EXPECT_STREQ("oncpu.running@0+18 getpid@2+2 wait4@18+57 oncpu.running@18+2 uwait.child@20+50 kwait.runqueue@70+3 oncpu.running@73+2 oncpu.running@75+25",
		     slices_of(events, 1));
	EXPECT_STREQ("kwait.runqueue@10+2 oncpu.running@12+13 read@25+40 oncpu.running@25+5 disk.read@30+30 kwait.runqueue@60+1 oncpu.running@61+4 oncpu.running@65+6",
		     slices_of(events, 2));
	EXPECT_STREQ("EIO", t_json_string(t_json_get(t_trace_find(events, "X", "read"), "args"), "error"));
	EXPECT_STREQ("/a;b 12", t_json_string(t_json_get(t_trace_find(events, "X", "disk.read"), "args"), "on"));
}

TEST_F(run, chrome_gives_a_reused_pid_its_own_row)
{
	json_object *events = t_check_trace(t_json_parse(export("chrome")));

	EXPECT_STREQ("oncpu.running@80+10 oncpu.running@90+5 execve@90+1", slices_of(events, (1 << 22) + 2));
	EXPECT_STREQ("sh@0+10 cat@10+60 sh@70+30", slices_of(events, 0));
}

TEST_F(run, chrome_draws_arrows_from_waker_to_woken)
{
	json_object *events = t_check_trace(t_json_parse(export("chrome")));

	EXPECT_EQ(2, t_json_int(t_trace_find(events, "s", "wakeup"), "tid"));
	EXPECT_EQ(69999, t_trace_ns(t_trace_find(events, "s", "wakeup"), "ts"));
	EXPECT_EQ(1, t_json_int(t_trace_find(events, "f", "wakeup"), "tid"));
	EXPECT_EQ(70001, t_trace_ns(t_trace_find(events, "f", "wakeup"), "ts"));
	EXPECT_EQ(1, t_json_int(t_trace_find(events, "s", "fork"), "tid"));
	EXPECT_EQ(2, t_json_int(t_trace_find(events, "f", "fork"), "tid"));
}

TEST_F(run, chrome_holds_for_a_whole_build)
{
	story_build(self->path, 50, 2000, 4);
	EXPECT_GT(json_object_array_length(t_check_trace(t_json_parse(export("chrome")))), 2000);
}

TEST_F(run, folded_weighs_each_stack)
{
	EXPECT_STREQ("sh;uwait;child 50\n"
		     "sh;kwait;runqueue 3\n"
		     "sh;oncpu 47\n"
		     "sh;cat;kwait;runqueue 3\n"
		     "sh;cat;disk;read;/a\\x3bb\\x2012 30\n"
		     "sh;cat;oncpu 28\n"
		     "sh;env;oncpu 10\n"
		     "sh;env;true;oncpu 5\n", export("folded"));
	EXPECT_EQ(NULL, strstr(export("folded", "--off-cpu"), "oncpu"));
}

TEST_F(run, folded_bounds_a_deep_ancestry)
{
	struct story *story = story_begin(self->path, ST_SCOPE_COMMAND);
	const char *text;

	for (int i = 0; i < 1000; i++)
		story_exec(at(i), 1, "again");
	story_end(story, 1000);
	text = export("folded");
	EXPECT_NE(NULL, strstr(text, ";again;[...];again;oncpu 900\n"));
	EXPECT_LT(strlen(text), 50000);
}

static const char *title_for(const char *cgroup_a, const char *container_a, const char *cgroup_b, const char *container_b)
{
	struct systrace_thread threads[] = {
		{ .cgroup = cgroup_a, .container = container_a }, {}, { .cgroup = cgroup_b, .container = container_b },
	};
	struct systrace_totals totals = { .scope = ST_SCOPE_CGROUP, .threads = { threads, ARRAY_SIZE(threads) } };

	return html_title(&totals, &(struct st_history){});
}

TEST(page_of_a_cgroup_has_its_name)
{
	EXPECT_STREQ("db", title_for("/pods/1f/init", "init", "/pods/1f", "db"));
	EXPECT_STREQ("db", title_for("/pods/1f/a", "db", "/pods/1f/b", "db"));
	EXPECT_STREQ("Cgroup /pods", title_for("/pods/web", "web", "/pods/web2", "web2"));
	EXPECT_STREQ("Cgroup /", title_for("/web", "web", "/batch", "batch"));
	EXPECT_STREQ("Cgroup /", title_for("/", NULL, "/batch", "batch"));
}

TEST_F(run, page_of_an_unnamed_cgroup_names_its_first_process)
{
	struct story *story = story_begin(self->path, ST_SCOPE_CGROUP);

	story_earlier(story, 5, "nginx", ST_REASON_SLEEP, NULL);
	story_end(story, 100);
	EXPECT_NE(NULL, strstr(export("html"), "\"The cgroup of nginx\""));
}

TEST(thinning_keeps_totals_and_long_stretches)
{
	struct json json = {};
	struct coarse coarse = { .resolution_ns = 100, .json = &json };
	char *text;
	size_t size;

	json.file = open_memstream(&text, &size);
	json_begin_array(&json, NULL);
	for (int i = 0; i < 30; i++)
		coarse_add(&coarse, (struct stretch){ .ns = 4 + i % 2 * 2, .reason = i % 2 });
	coarse_add(&coarse, (struct stretch){ .ns = 500, .reason = 7, .of = 3 });
	coarse_end(&coarse);
	json_end(&json);
	fclose(json.file);
	EXPECT_STREQ("[40,0,0,60,1,0,20,0,0,30,1,0,500,7,3]\n", text);
	EXPECT_EQ(5, coarse.count);
}

TEST_HARNESS_MAIN
