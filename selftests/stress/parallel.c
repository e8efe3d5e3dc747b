// SPDX-License-Identifier: GPL-2.0
/*
 * Watches begin, are read and end on one CPU while storms run on the others.
 *
 * `make stress` runs this once more in a guest whose CPUs are emulated truly in
 * parallel. QEMU crashes such a guest if code is patched while a second CPU runs.
 * So its second CPU is online only while one watch keeps every probe attached.
 */
#include <stdatomic.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

#define CPU1_ONLINE "/sys/devices/system/cpu/cpu1/online"
#define DURATION (45 * T_SECOND)
#define WATCHERS 3
#define EVERY_EVENT (2 * ST_EVENTS_MAPS - 1)

static struct st_config everything_about(const pid_t *pid)
{
	return (struct st_config){
		.scope = ST_SCOPE_PIDS, .pids = (uintptr_t)pid, .pid_count = 1,
		.collect = ST_COLLECT_PAGES | ST_COLLECT_STACKS, .events = EVERY_EVENT,
		.flags = ST_WATCH_LOSSY, .ring_size = ST_RING_MIN,
	};
}

/* t_snapshot() and t_table_read() fail on a torn row, or one that does not add up. */
static void watch_the_storm(pid_t storm, long round)
{
	static const char *const names[] = { "tasks", "fds", "syscalls", "waits", "reasons" };
	struct st_config config = everything_about(&storm);
	struct t_table table;
	int watch;

	if (round % 3)
		config = (struct st_config){ .collect = round % 4, .flags = ST_WATCH_RECENT };
	watch = t_watch(config);
	t_sleep(round % 7 * 10 * T_MS);
	t_totals_free(t_snapshot(watch, ST_SNAPSHOT_WATCH));
	table = t_table_read(names[round % ARRAY_SIZE(names)]);
	t_table_free(&table);
	if (round % 2)
		t_totals_free(t_watch_end(watch));
	else
		close(watch);
}

/* Two processes wake each other across CPUs; not one call or byte may go missing. */
static void count_exactly(void)
{
	enum { TRIPS = 200 };
	int watch = t_watch_pid(getpid(), ST_COLLECT_CALLS), ping[2], pong[2];
	struct t_totals totals;
	pid_t pid;

	t_must(pipe(ping));
	t_must(pipe(pong));
	pid = t_fork();
	for (int i = 0; i < TRIPS; i++) {
		t_send(pid ? ping[1] : pong[1]);
		t_receive(pid ? pong[0] : ping[0]);
		t_call_getpgid(1);
	}
	if (!pid)
		_exit(0);
	t_reap_ok(pid);
	totals = t_watch_end(watch);
	if (t_calls(totals, T_ANY, SYS_getpgid) != 2 * TRIPS ||
	    t_file_io(totals, T_ANY, "*").read_bytes != 2 * TRIPS)
		t_die("calls or bytes are missing");
	t_totals_free(totals);
	for (int i = 0; i < 2; i++) {
		close(ping[i]);
		close(pong[i]);
	}
}

TEST(watches_under_a_storm)
{
	bool was_offline = !strcmp(t_read_file(CPU1_ONLINE, NULL) ?: "", "0\n");
	pid_t anchor = t_sleeper(), watchers[WATCHERS];
	int keeper = t_watch(everything_about(&anchor));
	atomic_long *rounds = t_shared(sizeof(*rounds));
	int64_t end = t_now() + DURATION;
	struct t_run storm;

	if (was_offline)
		t_must(t_write_file(CPU1_ONLINE, "1"));
	storm = t_start(t_workload("storm"), t_scratch(), "0");
	for (int i = 0; i < WATCHERS; i++) {
		watchers[i] = t_fork();
		if (watchers[i])
			continue;
		while (t_now() < end) {
			if (i)
				watch_the_storm(storm.pid, ++*rounds);
			else
				count_exactly();
		}
		_exit(0);
	}
	for (int i = 0; i < WATCHERS; i++)
		EXPECT_EQ(0, t_reap(watchers[i]));
	t_must(kill(storm.pid, SIGTERM));
	EXPECT_EQ(0, t_finish(storm).status);
	TH_LOG("%ld watches", *rounds);
	if (was_offline)
		t_must(t_write_file(CPU1_ONLINE, "0"));
	close(keeper);
}

T_MAIN("keep_seconds=1")
