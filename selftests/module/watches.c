// SPDX-License-Identifier: GPL-2.0
/* Watches begin and end without disturbing each other. */
#include <sys/ioctl.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

/* The watches begin and end at different moments, and do not end in the order that they began. */
TEST(twelve_overlap_and_nest)
{
	enum { WATCHES = 12 };
	struct t_worker worker = t_worker_new();
	long began_at[WATCHES], made = 0;
	int watches[WATCHES];

	for (int i = 0; i < WATCHES; i++) {
		if (i % 3 == 2)
			watches[i] = t_watch((struct st_config){ .collect = T_CALLS });
		else
			watches[i] = t_watch_pid(i % 3 ? getpid() : worker.pid, T_CALLS);
		began_at[i] = made;
		t_order(worker, i + 1);
		made += i + 1;
	}
	for (int turn = 0; turn < WATCHES; turn++) {
		int i = turn * 5 % WATCHES;
		struct t_totals totals = t_watch_end(watches[i]);

		EXPECT_EQ(made - began_at[i], t_getpgids(totals, worker.pid));
		EXPECT_EQ(i % 3 != 0, t_thread_find(totals, getpid()) != NULL);
		t_order(worker, 100);
		made += 100;
	}
}

/* A child can be reaped, and show as dead, before it has left the CPU for the last time. */
static bool has_stopped_ageing(int watch, pid_t tid)
{
	uint64_t lifetime = t_thread(t_snapshot(watch, ST_SNAPSHOT_WATCH), tid)->lifetime_ns;

	return lifetime == t_thread(t_snapshot(watch, ST_SNAPSHOT_WATCH), tid)->lifetime_ns;
}

TEST(a_time_watch_beside_a_calls_watch)
{
	int time = t_watch_pid(getpid(), ST_COLLECT_TIME), calls = t_watch_pid(getpid(), T_CALLS);
	pid_t pid = T_IN_CHILD(t_call_getpgid(5); t_sleep(2 * T_MS));
	struct t_totals first, second;

	t_wait_until(has_stopped_ageing(time, pid) && has_stopped_ageing(calls, pid));
	first = t_watch_end(time);
	second = t_watch_end(calls);
	EXPECT_EQ(0, t_calls(first, T_ANY, T_ANY));
	EXPECT_EQ(5, t_getpgids(second, pid));
	EXPECT_EQ(ST_REASON_ENDED, t_thread(first, pid)->reason);
	/* The child lived wholly inside both. */
	EXPECT_EQ(t_thread(first, pid)->reason_ns[ST_REASON_ONCPU],
		  t_thread(second, pid)->reason_ns[ST_REASON_ONCPU]);
	EXPECT_EQ(t_thread(first, pid)->reason_ns[ST_REASON_SLEEP],
		  t_thread(second, pid)->reason_ns[ST_REASON_SLEEP]);
}

TEST(a_stopped_watch_is_frozen)
{
	int watch = t_watch_pid(getpid(), T_CALLS);
	struct t_totals first, second;

	t_call_getpgid(3);
	t_must(ioctl(watch, ST_IOC_STOP));
	first = t_snapshot(watch, ST_SNAPSHOT_WATCH);
	t_call_getpgid(4);
	T_IN_CHILD(t_call_getpgid(5));
	second = t_snapshot(watch, ST_SNAPSHOT_WATCH);
	EXPECT_EQ(3, t_getpgids(second, T_ANY));
	EXPECT_EQ(1, t_count(second, ST_REC_THREAD));
	EXPECT_EQ(t_thread(first, getpid())->lifetime_ns, t_thread(second, getpid())->lifetime_ns);
	EXPECT_EQ(first.summary->end, second.summary->end);
}

T_MAIN("")
