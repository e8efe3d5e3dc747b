// SPDX-License-Identifier: GPL-2.0
/* A running process under a tool that is stopped, or whose output is read slowly or not at all. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "kselftest_harness.h"
#include "flood.h"
#include "setups.h"
#include "waiter.h"

/* The default under -p. */
#define BOUND T_SECOND

/* The tool, watching a flood and writing to a small pipe. */
struct paged {
	struct flood *flood;
	struct t_run tool;
	int pipe;
	char *copy;		/* a file with what has been read */
	int copy_fd;
};

static struct paged page(const char *command, const char *flag, const char *another)
{
	struct paged paged = { .flood = t_flood_start(), .copy = t_format("%s/copy", t_scratch()) };
	int ends[2];

	paged.copy_fd = t_must(creat(paged.copy, 0600));
	t_must(pipe(ends));
	t_must(fcntl(ends[0], F_SETPIPE_SZ, PIPE_BUF));
	paged.tool = t_start_watching(T_ARGV("systrace", command, "--ring-size=64k",
					     "-p", t_format("%d", paged.flood->pid),
					     "-o", t_format("/proc/self/fd/%d", ends[1]), flag, another));
	close(ends[1]);
	paged.pipe = ends[0];
	return paged;
}

static bool read_some(struct paged *paged)
{
	char buffer[PIPE_BUF];
	long got = t_must(read(paged->pipe, buffer, sizeof(buffer)));

	t_must(write(paged->copy_fd, buffer, got));
	return got;
}

static void read_the_rest(struct paged *paged)
{
	t_flood_dismiss(paged->flood);
	while (read_some(paged))
		;
	paged->tool = t_finish(paged->tool);
	if (paged->tool.status)
		t_die("the tool exited with %d: %s", paged->tool.status, paged->tool.err);
}

static long calls_in(const char *trace)
{
	long count = 0;

	for (; (trace = strstr(trace, " getpgid(")); trace++)
		count++;
	return count;
}

static bool is_stuck(const struct paged *paged)
{
	long call = t_task_syscall(paged->tool.pid);

	return (call == SYS_write || call == SYS_writev) && t_flood_is_held(paged->flood);
}

TEST(the_process_goes_on_while_the_pager_is_open)
{
	struct paged paged = page("trace", NULL, NULL);
	char *trace, *sum;

	t_flood_order(paged.flood, T_FLOOD_CALLS);
	t_flood_await(paged.flood);
	EXPECT_LE(T_AT_LEAST(BOUND), (int64_t)paged.flood->longest_ns);
	read_the_rest(&paged);

	trace = t_read_file(paged.copy, NULL);
	sum = strstr(trace, "LOST in all: ");
	ASSERT_NE(NULL, sum);
	EXPECT_LE(T_FLOOD_CALLS, calls_in(trace) + strtol(sum + strlen("LOST in all: "), NULL, 10));
	EXPECT_NE(NULL, strstr(paged.tool.err, "were held for")) TH_LOG("%s", paged.tool.err);
}

TEST(a_signal_to_the_tool_ends_an_unbounded_hold)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGKILL };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct paged paged = page("trace", "--max-hold=0", NULL);

		t_flood_order(paged.flood, T_FLOOD_CALLS);
		t_wait_until(is_stuck(&paged));
		t_must(kill(paged.tool.pid, signals[i]));
		t_flood_await(paged.flood);
		if (signals[i] == SIGKILL)
			continue;
		read_the_rest(&paged);
		EXPECT_LT(0, calls_in(t_read_file(paged.copy, NULL)));
	}
}

/* Returns false if the time was up before the flood was held. */
static bool ends_at_the_duration(int seconds, bool stopped)
{
	struct paged paged = page("trace", "--max-hold=0", t_format("-d%d", seconds));
	struct flood *flood = paged.flood;
	bool was_held;

	t_flood_order(flood, T_FLOOD_CALLS);
	t_wait_until(is_stuck(&paged) || flood->made == flood->goal);
	if (stopped)
		t_must(kill(paged.tool.pid, SIGSTOP));
	was_held = flood->made < flood->goal;
	t_flood_await(flood);
	t_must(kill(paged.tool.pid, SIGCONT));
	read_the_rest(&paged);
	return was_held;
}

TEST(the_duration_ends_an_unbounded_hold)
{
	for (int seconds = 1; !ends_at_the_duration(seconds, false); seconds *= 2)
		ASSERT_GT(64, seconds);
}

TEST(the_duration_ends_it_while_the_tool_is_stopped)
{
	for (int seconds = 1; !ends_at_the_duration(seconds, true); seconds *= 2)
		ASSERT_GT(64, seconds);
}

TEST(a_stopped_tool_holds_for_the_bound_and_reports_it)
{
	const int64_t bound = 300 * T_MS, began = t_now();
	struct paged paged = page("record", "--max-hold=300ms", NULL);
	json_object *report;
	const char *text;

	t_must(kill(paged.tool.pid, SIGSTOP));
	t_wait_state(paged.tool.pid, 'T');
	t_flood_order(paged.flood, T_FLOOD_CALLS);
	t_flood_await(paged.flood);
	t_must(kill(paged.tool.pid, SIGCONT));
	read_the_rest(&paged);

	report = t_tool_json("syscalls", "-i", paged.copy);
	EXPECT_EQ(T_FLOOD_CALLS, t_json_sum(t_json_get(report, "syscalls"), "calls", "name", "getpgid"));
	EXPECT_LT(0, t_json_int(t_json_get(report, "losses"), "call_events"));
	EXPECT_LE(T_AT_LEAST(bound), t_json_int(report, "held_ns"));
	EXPECT_GE(t_now() - began, t_json_int(report, "held_ns"));
	text = t_run("systrace", "time", "-i", paged.copy).out;
	EXPECT_NE(NULL, strstr(memrchr(text, '\n', strlen(text) - 1), "Threads were held for "))
		TH_LOG("%s", text);
}

/*
 * At first the pipe is read so slowly that a ring takes several times the bound to pass through it.
 * Returns false if calls were lost after this reader had itself been kept from running.
 */
static bool loses_nothing(const char *command)
{
	struct paged paged = page(command, NULL, NULL);
	int64_t last = t_now(), longest = 0;
	const char *trace;
	bool more = true;

	t_flood_order(paged.flood, T_FLOOD_CALLS / 2);
	t_flood_dismiss(paged.flood);
	for (int reads = 0; more; reads++) {
		if (reads < 12)
			t_sleep(BOUND / 5);
		more = read_some(&paged);
		if (paged.flood->made < paged.flood->goal || !longest)
			longest = MAX(longest, t_now() - last);
		last = t_now();
	}
	read_the_rest(&paged);
	trace = strcmp(command, "record") ? t_read_file(paged.copy, NULL) :
		t_run("systrace", "trace", "-e", "getpgid", "-i", paged.copy).out;
	if (calls_in(trace) == T_FLOOD_CALLS / 2)
		return true;
	if (longest < BOUND / 2)
		t_die("%ld calls were read, though the longest pause was %ld ns: %s", calls_in(trace),
		      longest, paged.tool.err);
	return false;
}

TEST(a_slow_reader_of_a_trace_loses_nothing)
{
	t_wait_until(loses_nothing("trace"));
}

TEST(a_slow_reader_of_a_recording_loses_nothing)
{
	t_wait_until(loses_nothing("record"));
}

/* The probes stay attached between the cases. */
T_MAIN("watch=all")
