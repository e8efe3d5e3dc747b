// SPDX-License-Identifier: GPL-2.0
/* Critical paths through made-up runs, where the right answer is known to the microsecond. */
#include <sys/stat.h>
#include <systrace/timeline.h>

#include "in_process.h"
#include "kselftest_harness.h"
#include "paths.h"
#include "story.h"

#define at(us) story_at(self->story, us)
#define EXPECT_PATH(text, report) EXPECT_STREQ(text, t_path_text(report))
#define why(...) t_check_path(t_json_parse(output_of(&why_command, self->path, T_ARGV("--json", ##__VA_ARGS__))))
#define why_after(us) (story_end(self->story, us), why())

FIXTURE(run)
{
	char *path;
	struct story *story;
};

FIXTURE_SETUP(run)
{
	self->path = t_format("%s/run.st", t_scratch());
	self->story = story_begin(self->path, ST_SCOPE_COMMAND);
	story_exec(self->story, 1, "sh");
}

FIXTURE_TEARDOWN(run)
{
	unlink(self->path);
}

static void spawn(struct story *story, int parent, int child, const char *words)
{
	story_fork(story, parent, child);
	story_run(story, child);
	story_exec(story, child, words);
}

static void resume(struct story *story, int tid, enum st_waker waker, int waker_tid)
{
	story_wake(story, tid, waker, waker_tid);
	story_run(story, tid);
}

/* The child ends, and its parent goes on. */
static void reap(struct story *story, int parent, int child)
{
	resume(story, parent, ST_WAKER_TASK, child);
	story_exit(story, child);
}

static json_object *element(json_object *report, const char *key, size_t index)
{
	return json_object_array_get_idx(t_json_get(report, key), index);
}

TEST_F(run, takes_the_child_that_ended_last)
{
	json_object *report;

	spawn(at(10), 1, 2, "long");
	spawn(at(20), 1, 3, "short");
	story_wait(at(30), 1, ST_REASON_CHILD, NULL);
	story_wait(at(40), 2, ST_REASON_SYNC, "/log");
	reap(at(100), 1, 3);
	story_wait(at(110), 1, ST_REASON_CHILD, NULL);
	story_wake(at(500), 2, ST_WAKER_KERNEL, 77);
	story_run(at(507), 2);
	reap(at(600), 1, 2);
	story_exit(at(650), 1);
	report = why_after(651);

	EXPECT_PATH("sh:running:10 long:running:30 long:sync:460 long:runqueue:7 long:running:93 sh:running:50 sh:tracer:1", report);
	EXPECT_STREQ("/log", t_json_string(element(report, "path", 2), "on"));
	EXPECT_STREQ("kernel", t_json_string(element(report, "path", 2), "ended_by"));
	EXPECT_STREQ("in fsync on /log", t_json_string(element(report, "causes", 0), "what"));
	EXPECT_EQ(0, json_object_array_length(t_json_get(report, "gaps")));
}

TEST_F(run, stops_at_the_disk_whoever_ends_the_wait)
{
	spawn(at(10), 1, 2, "other");
	story_wait(at(20), 1, ST_REASON_READ, "/data");
	resume(at(90), 1, ST_WAKER_TASK, 2);
	story_exit(at(100), 1);
	EXPECT_PATH("sh:running:20 sh:read:70 sh:running:10", why_after(100));
}

TEST_F(run, keeps_a_wait_that_an_unwatched_task_ended)
{
	json_object *report;

	story_wait(at(20), 1, ST_REASON_TCP, "tcp:127.0.0.1:5->127.0.0.1:80");
	resume(at(90), 1, ST_WAKER_LOOPBACK, 4000);
	story_exit(at(100), 1);
	report = why_after(100);
	EXPECT_PATH("sh:running:20 sh:tcp:70 sh:running:10", report);
	EXPECT_STREQ("unwatched", t_json_string(element(report, "path", 1), "ended_by"));
}

TEST_F(run, passes_a_waker_that_had_blocked_again)
{
	spawn(at(10), 1, 2, "server");
	story_wait(at(20), 1, ST_REASON_UNIX, "pipe:[1]");
	story_wait(at(80), 2, ST_REASON_UNIX, "pipe:[2]");
	resume(at(83), 1, ST_WAKER_TASK, 2);
	story_exit(at(100), 1);
	EXPECT_PATH("sh:running:10 server:running:70 sh:unix:3 sh:running:17", why_after(100));
}

TEST_F(run, ends_with_the_command_and_not_its_daemon)
{
	spawn(at(10), 1, 2, "daemon");
	story_exit(at(50), 1);
	EXPECT_PATH("sh:running:50 sh:tracer:5", why_after(55));
	EXPECT_PATH("sh:running:10 daemon:running:45", why("--from", "2"));
}

TEST_F(run, ends_where_the_work_is_if_the_watch_stops_first)
{
	spawn(at(10), 1, 2, "cc");
	story_wait(at(20), 1, ST_REASON_CHILD, NULL);
	EXPECT_PATH("sh:running:10 cc:running:90", why_after(100));
}

TEST_F(run, tells_apart_two_holders_of_a_pid)
{
	json_object *report;

	spawn(at(10), 1, 2, "first");
	story_wait(at(10), 1, ST_REASON_CHILD, NULL);
	reap(at(40), 1, 2);
	spawn(at(50), 1, 2, "second");
	story_wait(at(50), 1, ST_REASON_CHILD, NULL);
	reap(at(90), 1, 2);
	story_exit(at(100), 1);
	report = why_after(100);
	EXPECT_PATH("sh:running:10 first:running:30 sh:running:10 second:running:40 sh:running:10", report);
	EXPECT_EQ(2, t_json_int(element(report, "path", 1), "process"));
	EXPECT_EQ(3, t_json_int(element(report, "path", 3), "process"));
}

TEST_F(run, goes_through_an_exec_from_a_second_thread)
{
	json_object *report;

	story_thread(at(10), 1, 2);
	story_run(at(12), 2);
	story_wait(at(15), 1, ST_REASON_FUTEX, NULL);
	resume(at(50), 1, ST_WAKER_TASK, 2);
	story_wait(at(52), 2, ST_REASON_OTHER, NULL);
	resume(at(60), 2, ST_WAKER_TASK, 1);
	story_exec(at(70), 2, "next");
	story_exit_displaced(at(71));
	story_wait(at(75), 1, ST_REASON_SLEEP, NULL);
	resume(at(95), 1, ST_WAKER_INTERRUPT, 0);
	story_exit(at(100), 1);
	report = why_after(100);
	EXPECT_PATH("sh:running:10 sh:runqueue:2 sh:running:38 sh:running:10 sh:running:10 next:running:5 next:sleep:20 next:running:5", report);
	EXPECT_EQ(0, json_object_array_length(t_json_get(report, "gaps")));
}

TEST_F(run, says_where_states_were_lost)
{
	json_object *report;

	story_wait(at(20), 1, ST_REASON_SLEEP, NULL);
	story_drop(self->story, 1);
	story_wake(at(60), 1, ST_WAKER_INTERRUPT, 0);
	story_run(at(70), 1);
	story_drop(self->story, 2);
	story_wait(at(80), 1, ST_REASON_PIPE, "pipe:[1]");
	story_exit(at(100), 1);
	report = why_after(100);
	EXPECT_PATH("sh:running:20 sh:lost:80", report);
	EXPECT_EQ(3, t_json_int(report, "lost"));
	EXPECT_EQ(20000, t_json_int(element(report, "gaps", 0), "start_ns"));
	EXPECT_EQ(50000, t_json_int(element(report, "gaps", 0), "ns"));
	EXPECT_EQ(30000, t_json_int(element(report, "gaps", 1), "ns"));
	EXPECT_NE(NULL, strstr(output_of(&why_command, self->path, T_ARGV("--path")), "cut the walk in 2 places"));
}

TEST_F(run, sees_a_gap_that_ends_after_the_exit_began)
{
	story_drop(self->story, 3);
	story_wait(at(20), 1, ST_REASON_SLEEP, NULL);
	resume(at(60), 1, ST_WAKER_INTERRUPT, 0);
	story_exit(at(100), 1);
	EXPECT_PATH("sh:lost:100", why_after(100));
}

TEST_F(run, says_where_a_birth_was_lost)
{
	json_object *report;

	story_drop(self->story, 1);
	story_fork(at(10), 1, 2);
	story_wait(at(12), 1, ST_REASON_CHILD, NULL);
	story_run(at(15), 2);
	reap(at(90), 1, 2);
	story_exit(at(100), 1);
	report = why_after(100);
	EXPECT_PATH("sh:running:10 sh:runqueue:5 sh:running:75 sh:running:10", report);
	EXPECT_EQ(2, t_json_int(element(report, "path", 2), "pid"));
	EXPECT_STREQ("creator", t_json_string(element(report, "gaps", 0), "missing"));
}

TEST_F(run, knows_threads_older_than_the_watch)
{
	json_object *report;

	story_end(self->story, 0);
	self->story = story_begin(self->path, ST_SCOPE_PIDS);
	story_earlier(self->story, 5, "hung", ST_REASON_PIPE, "pipe:[9]");
	story_earlier(self->story, 6, "worker", ST_REASON_SLEEP, NULL);
	resume(at(60), 6, ST_WAKER_INTERRUPT, 0);
	EXPECT_PATH("worker:sleep:60 worker:running:40", why_after(100));
	report = why("--from", "5");
	EXPECT_PATH("hung:pipe:100", report);
	EXPECT_STREQ("in a pipe wait on pipe:[9], and still is", t_json_string(element(report, "causes", 0), "what"));
}

static void watch_services(FIXTURE_DATA(run) * self, enum st_scope scope)
{
	story_end(self->story, 0);
	self->story = story_begin(self->path, scope);
	story_earlier(self->story, 5, "service", ST_REASON_POLL, NULL);
	story_earlier(self->story, 6, "holder", ST_REASON_SLEEP, NULL);
}

TEST_F(run, explains_a_services_wait_only_by_what_happened_during_it)
{
	const char *path = "service:poll:60 service:running:10 holder:sync:20 holder:running:5 service:running:5";

	watch_services(self, ST_SCOPE_PIDS);
	resume(at(50), 6, ST_WAKER_INTERRUPT, 0);
	resume(at(60), 5, ST_WAKER_NETWORK, 0);
	story_wait(at(65), 6, ST_REASON_SYNC, "/log");
	story_wait(at(70), 5, ST_REASON_FILELOCK, "/log");
	resume(at(90), 6, ST_WAKER_KERNEL, 77);
	resume(at(95), 5, ST_WAKER_TASK, 6);
	story_exit(at(96), 6);
	EXPECT_PATH(path, why_after(100));
	EXPECT_PATH(path, why("--from", "5"));
}

TEST_F(run, returns_through_each_waiter_of_a_chain)
{
	watch_services(self, ST_SCOPE_CGROUP);
	story_earlier(self->story, 7, "third", ST_REASON_ONCPU, NULL);
	resume(at(5), 6, ST_WAKER_INTERRUPT, 0);
	story_wait(at(10), 6, ST_REASON_PIPE, NULL);
	resume(at(15), 5, ST_WAKER_NETWORK, 0);
	/* The holder's first wait began before the service's, and its second during it. */
	story_wait(at(20), 5, ST_REASON_FUTEX, NULL);
	resume(at(30), 6, ST_WAKER_TASK, 7);
	story_wait(at(42), 6, ST_REASON_PIPE, NULL);
	resume(at(60), 6, ST_WAKER_TASK, 7);
	resume(at(75), 5, ST_WAKER_TASK, 6);
	story_end(self->story, 100);
	EXPECT_PATH("service:poll:15 service:running:5 third:running:10 holder:running:12 third:running:18 holder:running:15 service:running:25",
		    why("--from", "5"));
}

TEST_F(run, counts_only_the_gaps_during_a_wait)
{
	json_object *report;

	watch_services(self, ST_SCOPE_PIDS);
	resume(at(10), 6, ST_WAKER_INTERRUPT, 0);
	story_drop(self->story, 1);
	story_wait(at(20), 6, ST_REASON_PREEMPTED, NULL);
	resume(at(30), 5, ST_WAKER_NETWORK, 0);
	story_wait(at(40), 5, ST_REASON_FUTEX, NULL);
	story_run(at(70), 6);
	resume(at(80), 5, ST_WAKER_TASK, 6);
	story_end(self->story, 100);
	report = why("--from", "5");
	EXPECT_PATH("service:poll:30 service:running:10 holder:lost:30 holder:running:10 service:running:20", report);
	EXPECT_EQ(40000, t_json_int(element(report, "gaps", 0), "start_ns"));
	EXPECT_EQ(30000, t_json_int(element(report, "gaps", 0), "ns"));
}

TEST_F(run, keeps_the_part_of_a_wait_before_its_waker_was_watched)
{
	watch_services(self, ST_SCOPE_CGROUP);
	resume(at(10), 5, ST_WAKER_NETWORK, 0);
	story_wait(at(20), 5, ST_REASON_FILELOCK, "/log");
	resume(at(30), 6, ST_WAKER_INTERRUPT, 0);
	story_earlier(at(50), 7, "mover", ST_REASON_RUNQUEUE, NULL);
	story_run(at(55), 7);
	resume(at(80), 5, ST_WAKER_TASK, 7);
	story_end(self->story, 100);
	EXPECT_PATH("service:poll:10 service:running:10 service:filelock:30 mover:runqueue:5 mover:running:25 service:running:20",
		    why("--from", "5"));
}

TEST_F(run, stays_with_a_commands_waker_unless_a_thread_is_named)
{
	spawn(at(10), 1, 2, "child");
	story_wait(at(40), 1, ST_REASON_CHILD, NULL);
	reap(at(90), 1, 2);
	story_exit(at(100), 1);
	EXPECT_PATH("sh:running:10 child:running:80 sh:running:10", why_after(100));
	EXPECT_PATH("sh:running:40 child:running:50 sh:running:10", why("--from", "1"));
}

TEST_F(run, is_not_led_astray_by_the_holder_of_a_kernel_lock)
{
	spawn(at(10), 1, 2, "heartbeat");
	story_wait(at(12), 2, ST_REASON_SLEEP, NULL);
	resume(at(80), 2, ST_WAKER_INTERRUPT, 0);
	story_wait(at(82), 1, ST_REASON_RWSEM, NULL);
	resume(at(85), 1, ST_WAKER_TASK, 2);
	story_exit(at(100), 1);
	EXPECT_PATH("sh:running:82 heartbeat:running:3 sh:running:15", why_after(100));
}

/* Each has changed state twice when the leader runs again. */
TEST_F(run, tells_a_displaced_leader_from_a_thread_with_as_many_states)
{
	story_thread(at(10), 1, 2);
	story_run(at(11), 2);
	story_wait(at(12), 1, ST_REASON_SIGNAL, NULL);
	story_wake(at(15), 1, ST_WAKER_TASK, 2);
	story_exec(at(20), 2, "next");
	story_wait(at(30), 1, ST_REASON_PREEMPTED, NULL);
	story_run_displaced(at(30));
	story_exit_displaced(at(40));
	story_run(at(70), 1);
	story_exit(at(100), 1);
	EXPECT_PATH("sh:running:10 sh:runqueue:1 sh:running:9 next:running:10 next:preempted:40 next:running:30",
		    why_after(100));
}

/* Thread 2 sleeps from 12 to 80 us, while the command itself works or waits for it. */
static void start_sleeper(FIXTURE_DATA(run) * self)
{
	story_thread(at(10), 1, 2);
	story_run(at(10), 2);
	story_wait(at(12), 2, ST_REASON_POLL, NULL);
}

static void end_with_sleeper(FIXTURE_DATA(run) * self, enum st_reason reason, unsigned long from_us)
{
	story_wait(at(from_us), 1, reason, NULL);
	resume(at(from_us + 3), 1, ST_WAKER_TASK, 2);
	story_exit(at(from_us + 4), 2);
	story_exit(at(from_us + 18), 1);
}

TEST_F(run, leaves_a_housekeeper_that_was_in_the_way)
{
	start_sleeper(self);
	resume(at(80), 2, ST_WAKER_INTERRUPT, 0);
	story_wait(at(81), 2, ST_REASON_SYNC, "/log");
	resume(at(83), 2, ST_WAKER_INTERRUPT, 0);
	story_wait(at(83), 1, ST_REASON_PREEMPTED, NULL);
	story_run(at(84), 1);
	end_with_sleeper(self, ST_REASON_FUTEX, 85);
	EXPECT_PATH("sh:running:83 sh:preempted:1 sh:running:1 sh:running:3 sh:running:15", why_after(103));
}

TEST_F(run, leaves_a_housekeeper_that_was_in_the_way_again_and_again)
{
	unsigned long now = 100000;
	struct json_object *report;

	start_sleeper(self);
	resume(at(now), 2, ST_WAKER_INTERRUPT, 0);
	for (int meeting = 0; meeting < 1000; meeting++) {
		story_wait(at(now += 2), 2, ST_REASON_PREEMPTED, NULL);
		story_run(at(++now), 2);
		story_wait(at(++now), 1, ST_REASON_FUTEX, NULL);
		resume(at(now += 3), 1, ST_WAKER_TASK, 2);
	}
	end_with_sleeper(self, ST_REASON_FUTEX, now + 2);
	report = why_after(now + 20);
	EXPECT_EQ(0, t_path_ns(report, NULL, "poll"));
	EXPECT_EQ(0, t_json_int(report, "housekeepers_until_ns"));
}

/* The walk remembers one housekeeper, so with two in turn it goes back to a timer from each meeting. */
TEST_F(run, says_when_housekeepers_are_too_many_to_leave)
{
	unsigned long now = 100000;
	struct json_object *report;

	story_thread(at(5), 1, 3);
	story_run(at(5), 3);
	story_wait(at(6), 3, ST_REASON_POLL, NULL);
	start_sleeper(self);
	resume(at(now), 2, ST_WAKER_INTERRUPT, 0);
	resume(at(now), 3, ST_WAKER_INTERRUPT, 0);
	for (int meeting = 0; meeting < 1000; meeting++) {
		story_wait(at(now += 2), 2 + meeting % 2, ST_REASON_PREEMPTED, NULL);
		story_run(at(++now), 2 + meeting % 2);
		story_wait(at(++now), 1, ST_REASON_FUTEX, NULL);
		resume(at(now += 3), 1, ST_WAKER_TASK, 2 + meeting % 2);
	}
	story_exit(at(now + 1), 3);
	end_with_sleeper(self, ST_REASON_FUTEX, now + 2);
	report = why_after(now + 20);
	EXPECT_GT(t_path_ns(report, NULL, "poll"), 0);
	EXPECT_GT(t_json_int(report, "housekeepers_until_ns"), 100000000);
	EXPECT_LT(t_json_int(report, "housekeepers_until_ns"), now * 1000);
}

TEST_F(run, stays_with_a_sleeper_that_feeds_a_pipe)
{
	start_sleeper(self);
	resume(at(80), 2, ST_WAKER_INTERRUPT, 0);
	end_with_sleeper(self, ST_REASON_PIPE, 82);
	EXPECT_EQ(68000, t_path_ns(why_after(100), NULL, "poll"));
}

TEST_F(run, stays_with_a_sleeper_that_sends_a_server_its_request)
{
	start_sleeper(self);
	resume(at(80), 2, ST_WAKER_INTERRUPT, 0);
	story_wait(at(82), 1, ST_REASON_TCP, NULL);
	story_request(at(85), 1, 2);
	story_run(at(85), 1);
	story_exit(at(86), 2);
	story_exit(at(100), 1);
	EXPECT_EQ(68000, t_path_ns(why_after(100), NULL, "poll"));
}

TEST_F(run, leaves_a_sleeper_that_answers_a_client)
{
	start_sleeper(self);
	resume(at(80), 2, ST_WAKER_INTERRUPT, 0);
	end_with_sleeper(self, ST_REASON_TCP, 82);
	EXPECT_EQ(0, t_path_ns(why_after(100), NULL, "poll"));
}

TEST_F(run, stays_with_a_sleeper_that_sets_the_pace)
{
	start_sleeper(self);
	story_wait(at(20), 1, ST_REASON_FUTEX, NULL);
	resume(at(80), 2, ST_WAKER_INTERRUPT, 0);
	resume(at(81), 1, ST_WAKER_TASK, 2);
	story_wait(at(82), 2, ST_REASON_POLL, NULL);
	story_wait(at(140), 1, ST_REASON_FUTEX, NULL);
	resume(at(150), 2, ST_WAKER_INTERRUPT, 0);
	resume(at(151), 1, ST_WAKER_TASK, 2);
	story_exit(at(152), 2);
	story_exit(at(160), 1);
	EXPECT_EQ(2 * 68000, t_path_ns(why_after(160), NULL, "poll"));
}

TEST_F(run, stays_with_a_waker_whose_sleep_is_long_past)
{
	start_sleeper(self);
	resume(at(80), 2, ST_WAKER_INTERRUPT, 0);
	end_with_sleeper(self, ST_REASON_FUTEX, 182);
	EXPECT_EQ(68000, t_path_ns(why_after(200), NULL, "poll"));
}

TEST_F(run, covers_a_watch_that_saw_nothing)
{
	story_end(self->story, 0);
	self->story = story_begin(self->path, ST_SCOPE_CGROUP);
	EXPECT_PATH("-:unwatched:100", why_after(100));
}

TEST_F(run, sums_short_processes_and_short_files)
{
	json_object *report, *series;
	unsigned long now = 0;

	spawn(at(0), 1, 2, "./configure");
	story_wait(at(0), 1, ST_REASON_CHILD, NULL);
	for (int child = 10; child < 110; child++) {
		spawn(at(now), 2, child, child % 4 ? "sed" : "grep");
		story_wait(at(now), 2, ST_REASON_CHILD, NULL);
		reap(at(now += 6), 2, child);
	}
	reap(at(now), 1, 2);
	for (int file = 0; file < 100; file++) {
		story_wait(at(now), 1, ST_REASON_READ, t_format("/file%d", file));
		resume(at(now += 4), 1, ST_WAKER_INTERRUPT, 0);
	}
	story_exit(at(now), 1);
	report = why_after(now);

	series = element(report, "causes", 0);
	EXPECT_EQ(600000, t_json_int(series, "ns"));
	EXPECT_STREQ("./configure", t_json_string(series, "command"));
	EXPECT_STREQ("in 100 serial processes (sed on CPU: 75.0%)", t_json_string(series, "what"));
	EXPECT_STREQ("in disk reads on 100 files", t_json_string(element(report, "causes", 1), "what"));
}

/* Three children in turn sync one file: the first for so long, and the others for 10 each. */
static unsigned long sync_in_turn(struct story *story, unsigned long first_us)
{
	unsigned long now = 0;

	for (int child = 2; child <= 4; child++) {
		spawn(story_at(story, now), 1, child, "db");
		story_wait(story, 1, ST_REASON_CHILD, NULL);
		story_wait(story, child, ST_REASON_SYNC, "/log");
		now += child == 2 ? first_us : 10;
		resume(story_at(story, now), child, ST_WAKER_INTERRUPT, 0);
		reap(story, 1, child);
	}
	story_exit(story, 1);
	return now;
}

TEST_F(run, sums_siblings_that_wait_on_one_file)
{
	json_object *cause = element(why_after(sync_in_turn(self->story, 170)), "causes", 0);

	EXPECT_STREQ("in fsync on /log, in 3 processes", t_json_string(cause, "what"));
	EXPECT_EQ(190000, t_json_int(cause, "ns"));
}

TEST_F(run, names_the_sibling_that_has_nearly_all_of_such_a_sum)
{
	json_object *cause = element(why_after(sync_in_turn(self->story, 190)), "causes", 0);

	EXPECT_EQ(2, t_json_int(cause, "pid"));
	EXPECT_EQ(190000, t_json_int(cause, "ns"));
}

TEST_F(run, measures_parallelism)
{
	json_object *report;

	spawn(at(160), 1, 2, "cc");
	story_wait(at(325), 2, ST_REASON_PREEMPTED, NULL);
	report = why_after(640);
	EXPECT_STREQ("1", json_object_get_string(t_json_get(element(report, "parallelism", 15), "running")));
	EXPECT_STREQ("2", json_object_get_string(t_json_get(element(report, "parallelism", 16), "running")));
	EXPECT_STREQ("1.5", json_object_get_string(t_json_get(element(report, "parallelism", 32), "running")));
	EXPECT_STREQ("0.5", json_object_get_string(t_json_get(element(report, "parallelism", 32), "runnable")));
}

TEST_F(run, sends_no_raw_name_to_a_terminal)
{
	const char *text;

	story_exec(at(0), 1, "\033[2J a\nb");
	story_wait(at(10), 1, ST_REASON_READ, "/\033]0;x\a\xff");
	story_end(self->story, 100);
	text = output_of(&why_command, self->path, T_ARGV("--path"));
	EXPECT_EQ(NULL, strpbrk(text, "\033\a\xff"));
	EXPECT_NE(NULL, strstr(text, "/\\x1b]0;x\\x07\\xff"));
}

/* Threads wake each other in ways that no kernel would, and records go missing. */
TEST_F(run, sums_to_the_wall_time_whatever_the_records_say)
{
	story_end(self->story, 0);
	for (unsigned short round = 0; round < 20; round++) {
		unsigned short seed[3] = { round };
		unsigned long now = 0;
		int threads = 1;

		self->story = story_begin(self->path, ST_SCOPE_COMMAND);
		story_exec(self->story, 1, "sh");
		for (int step = 0; step < 300; step++) {
			int tid = 1 + (int)(nrand48(seed) % threads), other = 1 + (int)(nrand48(seed) % threads);
			long dice = nrand48(seed) % 100;

			at(now += nrand48(seed) % 3);
			if (dice < 3)
				story_drop(self->story, 2);
			else if (dice < 10)
				story_fork(self->story, tid, dice < 5 ? other : ++threads);
			else if (dice < 13)
				story_exec(self->story, tid, "next");
			else if (dice < 40)
				story_run(self->story, tid);
			else if (dice < 70)
				story_wait(self->story, tid, dice < 55 ? ST_REASON_FUTEX : nrand48(seed) % ST_REASONS, NULL);
			else
				story_wake(self->story, tid, dice < 80 ? ST_WAKER_INTERRUPT : ST_WAKER_TASK, other);
		}
		EXPECT_EQ(now * 1000, t_json_int(why_after(now), "wall_ns"));
		EXPECT_EQ(now * 1000, t_json_int(why("--from", t_format("%d", threads)), "wall_ns"));
	}
}

TEST_F(run, explains_what_is_left_of_a_cut_recording)
{
	json_object *whole, *cut;
	struct stat status;

	story_end(self->story, 0);
	story_build(self->path, 100, 120000, 16);
	whole = why();
	t_must(stat(self->path, &status));
	t_must(truncate(self->path, status.st_size * 2 / 3));
	cut = why();
	EXPECT_GT(t_json_int(cut, "lost"), 0);
	EXPECT_GT(t_json_int(cut, "wall_ns"), t_json_int(whole, "wall_ns") / 2);
	EXPECT_EQ(t_path_ns(whole, "sed", NULL), t_path_ns(cut, "sed", NULL));
	EXPECT_GT(t_path_ns(cut, "sed", NULL), 0);
}

TEST_F(run, knows_the_command_of_a_recording_without_totals)
{
	struct stat status;

	spawn(at(10), 1, 2, "daemon");
	story_exit(at(50), 1);
	story_wait(at(55), 2, ST_REASON_SLEEP, NULL);
	story_end(self->story, 100);
	/* Into the totals, which only the 32 bytes of the end follow. */
	t_must(stat(self->path, &status));
	t_must(truncate(self->path, status.st_size - 40));
	EXPECT_PATH("sh:running:50 sh:tracer:5", why());
}

struct counter {
	unsigned int seen, stop_at;
	uint64_t last;
};

static int count_event(const struct systrace_event *event, void *data)
{
	struct counter *counter = data;

	counter->last = event->time;
	return ++counter->seen == counter->stop_at ? -ECANCELED : 0;
}

/* The records of a round are decoded in one go, which must not carry past either. */
TEST_F(run, a_recording_stops_at_a_time_or_when_a_visitor_says)
{
	struct systrace_timeline *timeline = systrace_timeline_new();
	struct counter counter = {};
	uint64_t until;

	for (unsigned long us = 10; us < 200; us += 20) {
		story_wait(at(us), 1, ST_REASON_SLEEP, NULL);
		resume(at(us + 10), 1, ST_WAKER_INTERRUPT, 0);
	}
	story_end(self->story, 200);
	ASSERT_EQ(0, systrace_timeline_add_recording(timeline, self->path, SYSTRACE_PRIMARY));
	ASSERT_EQ(0, systrace_timeline_visit(timeline, SYSTRACE_EVENT_BIT(SYSTRACE_EVENT_STATE), count_event, &counter));
	counter.stop_at = 5;
	EXPECT_EQ(-ECANCELED, systrace_timeline_run(timeline, UINT64_MAX));
	EXPECT_EQ(5, counter.seen);
	until = counter.last + 50000;
	EXPECT_EQ(SYSTRACE_READY, systrace_timeline_run(timeline, until));
	EXPECT_EQ(until, counter.last);
	systrace_timeline_free(timeline);
}

TEST_HARNESS_MAIN
