// SPDX-License-Identifier: GPL-2.0
/* Windows and filters on a made-up run, and --container on a made-up tree of cgroups. */
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "made_up_run.h"
#include "session/container.h"
#include "story.h"

#define at(ms) story_at(story, (ms) * 1000UL)
#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

#define EXPECT_ROWS(expected, command, table, keys, ...) \
	EXPECT_STREQ(expected, in_ms(run_columns(run_json(command, __VA_ARGS__), table, keys)))
#define EXPECT_REFUSED(words, run) do {			\
	struct t_run run_ = (run);			\
							\
	EXPECT_EQ(125, run_.status);			\
	EXPECT_NE(NULL, strstr(run_.err, words))	\
		TH_LOG("%s", run_.err);			\
} while (0)

enum { NR_READ = 0, NR_GETPID = 39 };

/* Every time in the story is whole milliseconds. */
static char *in_ms(char *text)
{
	for (char *at = text; (at = strstr(at, "000000"));)
		if (at[6] == '0')
			at++;
		else
			memmove(at, at + 6, strlen(at + 6) + 1);
	return text;
}

/*
 * It begins at 22:13:20 UTC. The shell 1 waits for 2, which is env and then cat, has a thread 3, and
 * waits for a file. Then 4 runs.
 */
static void tell_story(unsigned int events)
{
	struct story *story;

	recording = t_format("%s/run.st", t_scratch());
	story = story_begin_with(recording, ST_SCOPE_COMMAND, events);
	story_exec(story, 1, "sh");
	story_cgroup(story, 1, "/", "");
	story_fork(at(10), 1, 2);
	story_wait(at(11), 1, ST_REASON_CHILD, NULL);
	story_run_after(at(14), 2, "hog");
	story_exec(at(15), 2, "env cat");
	story_cgroup(story, 2, "/pods/a", "shop_prod_db");
	story_exec(at(20), 2, "cat /a");
	story_call(at(22), 2, NR_GETPID, 21000, 2);
	story_thread(at(25), 2, 3);
	story_cgroup(story, 3, "/pods/a/inner", "inner");
	story_wait(at(30), 2, ST_REASON_READ, "/a");
	story_run_after(at(32), 3, "other");
	story_exit(at(45), 3);
	story_wake(at(60), 2, ST_WAKER_INTERRUPT, 0);
	story_run(at(61), 2);
	story_call(at(65), 2, NR_READ, 28000, -EIO);
	story_wake(at(70), 1, ST_WAKER_TASK, 2);
	story_exit(at(70), 2);
	story_run(at(73), 1);
	story_fork(at(80), 1, 4);
	story_run(at(80), 4);
	story_exec(at(80), 4, "true");
	story_cgroup(story, 4, "/pods/b", "shop_prod_web");
	story_exit(at(95), 4);
	story_end(story, 100000);
}

#define tell_all() tell_story(ST_EVENTS_PROCESS | ST_EVENTS_STATE | ST_EVENTS_CALLS)
#define TASK "tid,lifetime_ns,oncpu_ns,kwait_ns,uwait_ns,disk_ns"

TEST(time_is_cut_at_the_edges)
{
	tell_all();
	EXPECT_ROWS("1,40,11,0,29,0 2,30,16,4,0,10 3,15,8,7,0,0", "time", "tasks", TASK, "-s", "tid", "--end=40ms");
	EXPECT_ROWS("1,60,27,3,30,0 2,30,9,1,0,20 3,5,5,0,0,0 4,15,15,0,0,0", "time", "tasks", TASK, "-s", "tid",
		    "--begin=40ms");
	EXPECT_ROWS("1,10,0,0,10,0 2,10,0,0,0,10", "time", "tasks", TASK, "-s", "tid", "--begin=46ms", "--end=56ms");
	EXPECT_ROWS("/a,10,0", "time", "waits", "name,wait_ns,waits", "--end=40ms");
	EXPECT_ROWS("/a,20,1", "time", "waits", "name,wait_ns,waits", "--begin=40ms");
	EXPECT_ROWS("other,5 hog,2", "time", "preempted_by", "comm,ns", "--begin=12ms", "--end=30ms");
	EXPECT_ROWS("null,null", "time", "tasks", "user_ns,minor_faults", "--begin=96ms");
	EXPECT_STREQ(run_report("time", "--json").out, run_report("time", "--json", "--begin=0", "--end=1").out);
}

TEST(every_way_to_name_an_instant)
{
	static const char *const ways[] = {
		"0.04", "40ms", "-60ms", "22:13:20.04Z", "01:13:20.040", "2023-11-14T22:13:20.04Z", "2023-11-15 01:13:20.04",
	};

	tell_all();
	setenv("TZ", "EAST-3", 1);
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		EXPECT_EQ(60 * T_MS, t_json_int(run_json("time", "--begin", ways[i]), "wall_ns"));
		EXPECT_EQ(40 * T_MS, t_json_int(run_json("io", "--end", ways[i]), "wall_ns"));
	}
	EXPECT_EQ(40 * T_MS, t_json_int(run_json("time", "--begin=40ms"), "window_begin_ns"));
	EXPECT_EQ(100 * T_MS, t_json_int(run_json("time", "--begin=01:13", "--end=01:14"), "wall_ns"));
	EXPECT_NE(NULL, strstr(run_report("time", "--begin=40ms", "-p2").out,
			       "from 0.040000 s to 0.100000 s of 100 ms (01:13:20.040 to 01:13:20.100), and only -p 2\n"));
}

TEST(processes_keep_their_ids_and_instants)
{
	tell_all();
	EXPECT_ROWS("1,null,0,null,10,0 2,1,10,20,3,3 3,2,20,null,7,7", "tree", "processes",
		    "id,parent,begin_ns,end_ns,wall_ns,oncpu_ns", "--begin=17ms", "--end=27ms");
	EXPECT_ROWS("1,null,null,null 3,1,0,null 4,1,0,0", "tree", "processes", "id,parent,exit_status,min_flt",
		    "--begin=50ms");
	EXPECT_ROWS("3,20", "tree", "processes", "id,lifetime_ns", "--tid=3");
	EXPECT_ROWS("4,true", "tree", "processes", "id,comm", "-p4", "--show=4");
	EXPECT_ROWS("1,sh 2,env", "time", "tasks", "tid,comm", "-s", "tid", "--end=18ms");
}

TEST(filters)
{
	tell_all();
	EXPECT_ROWS("1 2 3 4", "time", "tasks", "tid", "-s", "tid", "-p1");
	EXPECT_ROWS("2 3", "time", "tasks", "tid", "-s", "tid", "-p2");
	EXPECT_ROWS("2 3 4", "time", "tasks", "tid", "-s", "tid", "-G", "/sys/fs/cgroup/pods/");
	EXPECT_ROWS("2 3", "time", "tasks", "tid", "-s", "tid", "--container=db");
	EXPECT_ROWS("3", "time", "tasks", "tid", "-Gpods", "--tid=1,3");
	EXPECT_ROWS("2", "time", "tasks", "tid", "--procname=env");
	EXPECT_ROWS("1 4", "time", "tasks", "tid", "-s", "tid", "--procname=sh,t*");
	EXPECT_ROWS("other,7", "time", "preempted_by", "comm,ns", "--tid=3");
	EXPECT_ROWS("", "time", "waits", "name", "-p4");
}

TEST(calls_count_where_they_end)
{
	tell_all();
	EXPECT_ROWS("getpid,1,0,1", "syscalls", "syscalls", "name,calls,errors,total_ns", "--end=65ms");
	EXPECT_ROWS("read,1,1,37", "syscalls", "syscalls", "name,calls,errors,total_ns", "--begin=65ms");
}

TEST(paths_and_exports)
{
	json_object *events;

	tell_all();
	EXPECT_ROWS("2,40,20 2,60,1 2,61,4", "why", "path", "tid,start_ns,ns", "--begin=40ms", "--end=65ms");
	EXPECT_STREQ("sh;env;cat;disk;read;/a 10000\n",
		     run_report("export", "--format=folded", "--begin=40ms", "--end=50ms", "--tid=2").out);
	events = t_json_get(t_json_of(run_report("export", "--format=chrome", "--begin=40ms", "--end=50ms", "--tid=2")),
			    "traceEvents");
	EXPECT_STREQ("40000.000", json_object_get_string(t_json_get(t_json_find(events, "name", "read"), "ts")));
	EXPECT_STREQ("10000.000", json_object_get_string(t_json_get(t_json_find(events, "name", "read"), "dur")));
	EXPECT_EQ(NULL, t_json_find(events, "tid", "3"));
}

/* The second thread execs, and takes the first one's tid. */
TEST(a_thread_that_changes_its_tid)
{
	struct story *story;

	recording = t_format("%s/run.st", t_scratch());
	story = story_begin(recording, ST_SCOPE_COMMAND);
	story_exec(story, 1, "old");
	story_thread(at(10), 1, 2);
	story_run(at(13), 2);
	story_wait(at(20), 1, ST_REASON_SLEEP, NULL);
	story_exec(at(30), 2, "new");
	story_exit_displaced(at(31));
	story_wait(at(40), 1, ST_REASON_READ, "/a");
	story_end(story, 50000);
	EXPECT_ROWS("1,39,27,2,0,10 1,20,9,0,11,0", "time", "tasks", TASK, "--begin=11ms");
}

TEST(refusals_say_what_there_is)
{
	tell_all();
	setenv("TZ", "UTC", 1);
	EXPECT_REFUSED("lasts 0.100000 s, from 22:13:20.000 to 22:13:20.100", run_report("time", "--begin=1"));
	EXPECT_REFUSED("not after the run's start", run_report("time", "--end=22:13"));
	EXPECT_REFUSED("not before --end", run_report("time", "--begin=-10ms", "--end=20ms"));
	EXPECT_REFUSED("'24:61' is not a time", run_report("time", "--begin=24:61"));
	EXPECT_REFUSED("it has: 1 (sh), 2 (cat), 4 (true)", run_report("time", "-p9"));
	EXPECT_REFUSED("3 (cat)", run_report("time", "--tid=9"));
	EXPECT_REFUSED("it has: sh, env, cat, true", run_report("time", "--procname=x"));
	EXPECT_REFUSED("it has: /, /pods/a, ", run_report("time", "-G/pod"));
	EXPECT_REFUSED("shop_prod_db (/pods/a), shop_prod_web (/pods/b)", run_report("time", "--container=shop"));
	EXPECT_REFUSED("lives in the window", run_report("time", "-p4", "--end=50ms"));
	EXPECT_REFUSED("'systrace record' first", t_run("/proc/self/exe", "time", "--tid=1", "true"));

	tell_story(ST_EVENTS_PROCESS | ST_EVENTS_CALLS);
	EXPECT_REFUSED("--no-states", run_report("time", "--end=50ms"));
	EXPECT_ROWS("getpid", "syscalls", "syscalls", "name", "--end=50ms");
	EXPECT_ROWS("4,15", "time", "tasks", "tid,oncpu_ns", "-p4");
	tell_story(ST_EVENTS_PROCESS | ST_EVENTS_STATE);
	EXPECT_REFUSED("--no-calls", run_report("syscalls", "--end=50ms"));
}

static const char *cgroups;

static const char *find(const char *typed)
{
	struct t_run run = t_run("/proc/self/exe", "find", cgroups, typed);

	return run.status ? run.err : run.out + strlen(cgroups);
}

TEST(a_container_is_its_topmost_cgroup)
{
	static const char *const folders[] = {
		"m.slice", "m.slice/libpod-" ID ".scope", "m.slice/libpod-" ID ".scope/container",
		"m.slice/libpod-conmon-" ID ".scope", "m.slice/db.service", "m.slice/db.service/worker",
		"a", "a/web", "b", "b/web",
	};

	cgroups = t_scratch();
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		t_must(mkdir(t_format("%s/%s", cgroups, folders[i]), 0700));
	EXPECT_STREQ("/m.slice/libpod-" ID ".scope", find("0123456789ab"));
	EXPECT_STREQ("/m.slice/db.service", find("db"));
	EXPECT_NE(NULL, strstr(find("web"), "web (/a/web), web (/b/web)"));
	EXPECT_NE(NULL, strstr(find("absent"), "db.service"));
}

int main(int argc, char **argv)
{
	const struct command *const commands[] = {
		&time_command, &why_command, &tree_command, &io_command, &syscalls_command, &export_command,
	};

	if (argc == 4 && !strcmp(argv[1], "find")) {
		char *folder = container_find(argv[3], argv[2], argv[2]);

		fputs(folder, stdout);
		free(folder);
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		run_command_if_asked(commands[i], argc, argv);
	return test_harness_run(argc, argv);
}
