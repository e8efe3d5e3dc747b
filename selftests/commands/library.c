// SPDX-License-Identifier: GPL-2.0
/* Live watches through <systrace/watch.h>, and the example that uses the shared library. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <systrace/watch.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "setups.h"
#include "testlib.h"

#define CALLS 1237
#define ARGV(...) ((char *const *)T_ARGV(__VA_ARGS__))

static const struct st_config command = { .size = sizeof(command), .scope = ST_SCOPE_COMMAND };

/* The seconds on the line of the example's output that ends with @text. */
static double seconds_of(const char *out, const char *text)
{
	const char *at = strstr(out, t_format(" s  %s\n", text));

	if (!at)
		t_die("no '%s' in: %s", text, out);
	while (at > out && at[-1] != '\n')
		at--;
	return strtod(at, NULL);
}

TEST(the_example_names_the_nap_and_unloads_the_module)
{
	struct t_run run = t_run(t_format("%s/examples/causes", getenv("SYSTRACE_BUILD")), "sh", "-c",
				 "$0 spin 500 work; $0 nap 3000 rest; :", t_workload("chains"));
	size_t lines = 0;

	ASSERT_EQ(0, run.status) TH_LOG("%s", run.err);
	EXPECT_LT(2.5, seconds_of(run.out, "asleep: chains nap 3000 rest"));
	/* The shell waits as long as its child sleeps. */
	EXPECT_LT(5.0, seconds_of(run.out, "uwait"));
	EXPECT_LT(0.4, seconds_of(run.out, "oncpu"));
	for (const char *at = run.out; *at; at++)
		lines += *at == '\n';
	EXPECT_EQ(ST_BUCKETS + 2 + 3, lines) TH_LOG("%s", run.out);
	EXPECT_FALSE(t_module_loaded());
}

/* It makes its calls once a byte comes from @go. */
static pid_t start_caller(int *go)
{
	int ends[2];
	pid_t pid;
	char byte;

	t_must(pipe(ends));
	*go = ends[1];
	pid = t_fork();
	if (pid)
		return pid;
	t_must(read(ends[0], &byte, 1));
	for (int i = 0; i < CALLS; i++)
		syscall(SYS_getppid);
	_exit(0);
}

static uint64_t calls_of(struct systrace_watch *watch, pid_t pid)
{
	const struct systrace_call_total *call;
	struct systrace_totals *totals;
	uint64_t count = 0;

	t_must(systrace_watch_totals(watch, &totals));
	for (size_t i = 0; (call = systrace_totals_call(totals, i)); i++)
		if (call->process->pid == pid && call->nr == SYS_getppid)
			count += call->calls;
	systrace_totals_free(totals);
	return count;
}

static int count_call(const struct systrace_event *event, void *count)
{
	*(int *)count += event->call.nr == SYS_getppid && !event->call.pending;
	return 0;
}

TEST(pids_give_totals_and_events_until_they_end)
{
	struct systrace_timeline *timeline = systrace_timeline_new();
	struct systrace_watch *watch = systrace_watch_new();
	int go, events = 0, result;
	pid_t pid = start_caller(&go);
	const struct st_config config = {
		.size = sizeof(config), .scope = ST_SCOPE_PIDS, .pids = (uintptr_t)&pid, .pid_count = 1,
		.collect = ST_COLLECT_CALLS, .events = ST_EVENTS_PROCESS | ST_EVENTS_CALLS,
	};
	struct pollfd own = { go, POLLOUT, 0 };

	t_must(systrace_timeline_visit(timeline, SYSTRACE_EVENT_BIT(SYSTRACE_EVENT_CALL), count_call, &events));
	ASSERT_EQ(0, systrace_watch_start(watch, &config));
	ASSERT_EQ(0, systrace_watch_feed(watch, timeline));
	EXPECT_EQ(SYSTRACE_LATER, systrace_watch_wait(watch, &own, 1, -1));
	EXPECT_EQ(POLLOUT, own.revents);
	EXPECT_EQ(0, calls_of(watch, pid));
	t_must(write(go, "", 1));
	while ((result = systrace_watch_wait(watch, NULL, 0, -1)) == SYSTRACE_LATER)
		;
	EXPECT_EQ(SYSTRACE_END, result);
	EXPECT_EQ(0, systrace_watch_stop(watch));
	EXPECT_EQ(CALLS, events);
	EXPECT_EQ(CALLS, calls_of(watch, pid));
	t_reap(pid);

	/* Though the timeline still exists. */
	systrace_watch_close(watch);
	EXPECT_FALSE(t_module_loaded());
	systrace_timeline_free(timeline);
}

/* The caller knows only the fields up to "collect", and its timeline goes first. */
TEST(the_machine_from_an_older_caller)
{
	const uint32_t older[] = { 3 * sizeof(uint32_t), ST_SCOPE_ALL, ST_COLLECT_CALLS, UINT32_MAX };
	struct systrace_timeline *timeline = systrace_timeline_new();
	struct systrace_watch *watch = systrace_watch_new();
	int go;
	pid_t pid = start_caller(&go);

	ASSERT_EQ(0, systrace_watch_start(watch, (const void *)older));
	ASSERT_EQ(0, systrace_watch_feed(watch, timeline));
	systrace_timeline_free(timeline);
	t_must(write(go, "", 1));
	t_reap(pid);
	EXPECT_EQ(SYSTRACE_LATER, systrace_watch_wait(watch, NULL, 0, 0));
	EXPECT_EQ(0, systrace_watch_stop(watch));
	EXPECT_EQ(SYSTRACE_END, systrace_watch_wait(watch, NULL, 0, -1));
	EXPECT_EQ(CALLS, calls_of(watch, pid));
	systrace_watch_close(watch);
}

TEST(a_cgroup_has_only_its_own)
{
	struct systrace_watch *watch = systrace_watch_new();
	const char *cgroup = t_cgroup_new(T_CGROUP_ROOT, NULL);
	const struct st_config config = {
		.size = sizeof(config), .scope = ST_SCOPE_CGROUP, .collect = ST_COLLECT_CALLS,
		.cgroup_fd = t_must(open(cgroup, O_RDONLY | O_DIRECTORY)),
	};
	int go[2];
	pid_t inside = start_caller(&go[0]), outside = start_caller(&go[1]);

	t_cgroup_move(cgroup, inside);
	ASSERT_EQ(0, systrace_watch_start(watch, &config));
	t_must(write(go[0], "", 1));
	t_must(write(go[1], "", 1));
	t_reap(inside);
	t_reap(outside);
	EXPECT_EQ(CALLS, calls_of(watch, inside));
	EXPECT_EQ(0, calls_of(watch, outside));
	systrace_watch_close(watch);
	rmdir(cgroup);
}

TEST(a_newer_caller_may_set_no_new_field)
{
	struct systrace_watch *watch = systrace_watch_new();
	struct {
		struct st_config known;
		uint64_t added;
	} config = { .known.size = sizeof(config), .added = 1 };

	EXPECT_EQ(-E2BIG, systrace_watch_start(watch, &config.known));
	config.added = 0;
	EXPECT_EQ(0, systrace_watch_start(watch, &config.known));
	EXPECT_EQ(-EINVAL, systrace_watch_start(watch, &config.known));
	systrace_watch_close(watch);
}

static int refuse(void *data)
{
	return -EDOM;
}

/* What systrace_watch_exec() returns, for a child that must then give up. */
static int failure_of(const char *program, systrace_setup_fn *setup)
{
	struct systrace_watch *watch = systrace_watch_new();
	pid_t pid = t_must(systrace_watch_fork(watch, ARGV(program), setup, NULL));
	int err = systrace_watch_start(watch, &command) ?: systrace_watch_exec(watch);

	systrace_watch_close(watch);
	return t_reap(pid) == 125 ? err : 0;
}

TEST(a_command_that_cannot_run_says_why)
{
	EXPECT_EQ(-ENOENT, failure_of("/no/such/program", NULL));
	EXPECT_EQ(-EDOM, failure_of("true", refuse));
}

TEST(a_command_never_runs_unwatched)
{
	struct systrace_watch *watch = systrace_watch_new();
	pid_t pid = t_must(systrace_watch_fork(watch, ARGV("true"), NULL, NULL));
	struct systrace_totals *totals;

	EXPECT_EQ(-EINVAL, systrace_watch_exec(watch));
	EXPECT_EQ(-EINVAL, systrace_watch_wait(watch, NULL, 0, -1));
	EXPECT_EQ(-EINVAL, systrace_watch_totals(watch, &totals));
	systrace_watch_close(watch);
	EXPECT_EQ(125, t_reap(pid));
}

T_MAIN(NULL)
