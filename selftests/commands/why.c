// SPDX-License-Identifier: GPL-2.0
/*
 * "why" and "export" on real runs whose critical path is known: see workloads/chains.c.
 *
 * If the machine stalls for a whole nap, a waiter may find its data ready, and the path then
 * rightly skips that nap. So of six naps in a row, the path must hold at least four.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "paths.h"
#include "setups.h"

#define chains		t_workload("chains")
#define why(...)	t_check_path(t_tool_json("why", __VA_ARGS__))

#define EXPECT_NAPS(count, comm, report) do {						\
	EXPECT_GE(naps_on_path(report, comm), count)					\
		TH_LOG("%s", t_path_text(report));					\
	EXPECT_EQ(0, json_object_array_length(t_json_get(report, "gaps")));		\
} while (0)

static int naps_on_path(json_object *report, const char *comm)
{
	const char *word = t_format(" %s:sleep:", comm);
	int count = 0;

	for (const char *at = t_path_text(report); (at = strstr(at, word)); at++)
		count++;
	return count;
}

static json_object *segment_with(json_object *report, const char *reason)
{
	json_object *segment = t_json_find(t_json_get(report, "path"), "reason", "%s", reason);

	if (!segment)
		t_die("no %s in: %s", reason, t_path_text(report));
	return segment;
}

TEST(pipeline_leads_to_its_slow_stage)
{
	json_object *report = why(chains, "pipeline");

	EXPECT_NAPS(4, "slow", report);
	EXPECT_EQ(0, t_json_int(report, "lost"));
}

TEST(makefile_leads_along_its_long_branch)
{
	const char *makefile = t_format("%s/Makefile", t_scratch());
	json_object *report;

	t_must(t_write_file(makefile,
			    "all: link shorts\n"
			    "shorts: a b; $(file >%2$s.done)\n"
			    "a b:; %1$s nap 20 short\n"
			    "fetch:; %1$s nap 400 fetch %2$s.done\n"
			    "link: fetch; %1$s spin 300 link\n", chains, makefile));
	unsetenv("MAKEFLAGS");
	report = why("make", "-srj3", "-f", makefile);
	EXPECT_NAPS(1, "fetch", report);
	EXPECT_GE(t_path_ns(report, "fetch", NULL), 400 * T_MS);
	EXPECT_LT(naps_on_path(report, "short"), 2);
	EXPECT_GE(t_path_ns(report, "link", "running"), 250 * T_MS);
	EXPECT_NE(NULL, t_json_find(t_json_get(report, "causes"), "command", "chains spin 300 link"));
}

TEST(mutex_convoy_leads_through_its_holders)
{
	json_object *report = why(chains, "convoy");

	EXPECT_NAPS(4, "holder", report);
}

TEST(file_lock_convoy_leads_through_its_holders)
{
	json_object *report = why(chains, "filelock", t_format("%s/lock", t_scratch()));

	EXPECT_NAPS(4, "holder", report);
}

TEST(loopback_client_leads_to_its_server)
{
	json_object *report = why(chains, "loopback");

	EXPECT_NAPS(4, "server", report);
}

TEST(unwatched_server_leaves_the_wait_with_the_client)
{
	json_object *report = t_check_path(t_json_of(t_run(chains, "serve", "systrace", "why", "--json",
							   chains, "client")));

	EXPECT_EQ(0, t_path_ns(report, "server", NULL));
	EXPECT_NE(NULL, t_json_find(t_json_get(report, "path"), "ended_by", "unwatched"));
	EXPECT_NE(NULL, strstr(t_json_string(segment_with(report, "tcp"), "on"), "->127.0.0.1:"));
}

TEST(fsync_ends_at_the_disk_and_names_the_file)
{
	const char *file = t_format("%s/log", t_scratch());
	json_object *report = why(chains, "sync", file);

	EXPECT_STREQ(file, t_json_string(segment_with(report, "sync"), "on"));
	EXPECT_EQ(t_json_int(report, "wall_ns"), t_path_ns(report, "chains", NULL));
}

TEST(exec_from_a_second_thread_is_unbroken)
{
	json_object *report = why(chains, "thread_exec");

	EXPECT_NAPS(1, "before", report);
	EXPECT_NAPS(1, "after", report);
}

TEST(child_is_followed_through_its_last_thread)
{
	json_object *report = why(chains, "last_thread");

	EXPECT_NAPS(3, "last", report);
}

TEST(hung_process_is_explained_without_an_event)
{
	json_object *report;
	int fds[2];
	pid_t pid;

	t_must(pipe(fds));
	pid = t_fork();
	if (!pid)
		_exit(read(fds[0], fds, 1));
	t_wait_syscall(pid, SYS_read);
	report = why("-d", "200ms", "-p", t_format("%d", pid));
	t_kill(pid);
	EXPECT_EQ(t_json_int(report, "wall_ns"), t_path_ns(report, NULL, "pipe"))
		TH_LOG("%s", t_path_text(report));
	EXPECT_STREQ("nothing", t_json_string(segment_with(report, "pipe"), "ended_by"));
	EXPECT_NE(NULL, strstr(t_json_string(segment_with(report, "pipe"), "on"), "pipe:["));
}

static int open_lock(const char *path, const char *comm)
{
	t_must(prctl(PR_SET_NAME, comm));
	return (int)t_must(open(path, O_RDWR | O_CREAT, 0600));
}

TEST(holder_of_a_lock_explains_only_the_wait_for_it)
{
	volatile struct { bool watched, held; int64_t wait_ns; } *shared = t_shared(sizeof(*shared));
	const char *lock = t_format("%s/lock", t_scratch());
	pid_t waiter = t_fork(), holder;
	json_object *report;
	struct t_run tool;

	if (!waiter) {
		int fd = open_lock(lock, "waiter");
		int64_t began;

		t_wait_until(shared->held);
		began = t_now();
		t_must(flock(fd, LOCK_EX));
		shared->wait_ns = t_now() - began;
		_exit(0);
	}
	holder = t_fork();
	if (!holder) {
		int fd = open_lock(lock, "holder");

		t_wait_until(shared->watched);
		t_sleep(200 * T_MS);
		t_must(flock(fd, LOCK_EX));
		shared->held = true;
		t_wait_syscall(waiter, SYS_flock);
		t_sleep(100 * T_MS);
		t_must(flock(fd, LOCK_UN));
		_exit(0);
	}
	tool = t_start_watching(T_ARGV("systrace", "why", "--json", "-p", t_format("%d,%d", waiter, holder),
				       "--from", t_format("%d", waiter)));
	shared->watched = true;
	ASSERT_EQ(0, t_reap(waiter));
	ASSERT_EQ(0, t_reap(holder));
	report = t_check_path(t_json_of(t_finish(tool)));
	EXPECT_GE(t_path_ns(report, "holder", NULL), 100 * T_MS);
	EXPECT_LE(t_path_ns(report, "holder", NULL), shared->wait_ns)
		TH_LOG("%s", t_path_text(report));
	EXPECT_GE(t_path_ns(report, "waiter", NULL), 200 * T_MS);
}

static pid_t spinner_in(const char *cgroup)
{
	pid_t pid = t_fork();

	if (!pid)
		t_spin(3600 * T_SECOND);
	t_pin(pid, 0);
	t_cgroup_move(cgroup, pid);
	return pid;
}

/* That a queued thread was throttled is known only when it runs again, after its neighbours have. */
TEST(queued_threads_are_throttled_for_as_long_as_in_the_totals)
{
	const char *cgroup = t_cgroup_new(T_CGROUP_ROOT, "cpu"), *stat = t_format("%s/cpu.stat", cgroup);
	const char *file = t_format("%s/run.st", t_scratch());
	const pid_t pids[] = { spinner_in(cgroup), spinner_in(cgroup), spinner_in(cgroup) };
	struct t_run tool = t_start_watching(T_ARGV("systrace", "record", "-o", file, "-G", cgroup));
	json_object *tasks;

	t_cgroup_set(cgroup, "cpu.max", "10000 40000");
	t_wait_until(t_keyed_number(stat, "nr_throttled") >= 6);
	t_cgroup_set(cgroup, "cpu.max", "max");
	for (int i = 0; i < 3; i++)
		t_kill(pids[i]);
	t_must(kill(tool.pid, SIGTERM));
	ASSERT_EQ(0, t_finish(tool).status);
	rmdir(cgroup);

	tasks = t_json_get(t_tool_json("time", "-i", file), "tasks");
	for (int i = 0; i < 3; i++) {
		json_object *reasons = t_json_get(t_json_find(tasks, "tid", "%d", pids[i]), "reasons");

		EXPECT_EQ(json_object_get_int64(json_object_object_get(reasons, "kwait.throttled")),
			  t_path_ns(why("-i", file, "--from", t_format("%d", pids[i])), NULL, "throttled"));
	}
	EXPECT_NE(NULL, strstr(json_object_get_string(tasks), "kwait.throttled"));
}

/* The command stops the reader, so that the ring must overflow. */
TEST(full_ring_shows_as_gaps)
{
	json_object *report = why("--lossy", "--ring-size", "64k", chains, "chatter");

	EXPECT_GT(t_json_int(t_json_get(report, "losses"), "state_events"), 0);
	EXPECT_GT(t_path_ns(report, NULL, "lost"), 0)
		TH_LOG("%s", t_path_text(report));
	EXPECT_GT(json_object_array_length(t_json_get(report, "gaps")), 0);
}

TEST(recording_gives_the_path_a_timeline_and_stacks)
{
	const char *recording = t_format("%s/run.st", t_scratch());
	json_object *report, *events;
	const char *folded;

	ASSERT_EQ(0, t_run("systrace", "record", "--max-stack", "16", "-o", recording, chains, "loopback").status);
	report = why("-i", recording);
	EXPECT_NAPS(4, "server", report);

	events = t_check_trace(t_json_of(t_run("systrace", "export", "--format", "chrome", "-i", recording)));
	EXPECT_NE(NULL, t_trace_find(events, "X", "clock_nanosleep"));
	EXPECT_NE(NULL, t_trace_find(events, "X", "net.tcp"));
	EXPECT_NE(NULL, t_trace_find(events, "f", "wakeup"));

	folded = t_run("systrace", "export", "--format", "folded", "-i", recording).out;
	EXPECT_NE(NULL, strstr(folded, "clock_nanosleep();uwait;sleep "))
		TH_LOG("%s", folded);
	EXPECT_NE(NULL, strstr(folded, ";main;"));
	EXPECT_NE(NULL, strstr(folded, ";usleep;"));
}

/* The probes stay attached between cases: switching them is slow under emulation. */
T_MAIN("watch=time")
