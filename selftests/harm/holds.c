// SPDX-License-Identifier: GPL-2.0
/* What ends the hold of a full ring, and what does not, for a program that uses the device itself. */
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "flood.h"
#include "setups.h"
#include "waiter.h"

#define BOUND (200 * T_MS)

/* A watch whose ring gets only the flood's own call, and which the test reads when it chooses. */
struct reader {
	struct flood *flood;
	struct st_ring_page *ring;
	int watch;
	long calls;		/* taken from the ring */
	int64_t began;		/* no later than the watch */
};

static struct reader watch_a_flood(uint64_t max_hold_ns, uint64_t hold_until_ns)
{
	struct reader reader = { .flood = t_flood_start(), .began = t_now() };
	struct st_rule rule = { .nr = FLOOD_CALL, .args = 1 };
	pid_t pid = reader.flood->pid;

	reader.watch = t_watch((struct st_config){
		.scope = ST_SCOPE_PIDS, .pids = (uintptr_t)&pid, .pid_count = 1,
		.collect = T_CALLS, .events = ST_EVENTS_CALLS, .ring_size = ST_RING_MIN,
		.flags = ST_WATCH_ONLY_RULES, .rules = (uintptr_t)&rule, .rule_count = 1,
		.max_hold_ns = max_hold_ns, .hold_until_ns = hold_until_ns,
	});
	reader.ring = t_ring_map(reader.watch, 0, ST_RING_MIN);
	t_flood_order(reader.flood, T_FLOOD_CALLS);
	return reader;
}

static struct reader held_for_good(void)
{
	struct reader reader = watch_a_flood(0, 0);

	t_wait_until(t_flood_is_held(reader.flood));
	return reader;
}

/* Empties the ring. Returns whether the flood had ended before. */
static bool take(struct reader *reader)
{
	const char *data = (const char *)reader->ring + getpagesize();
	bool ended = reader->flood->made == reader->flood->goal;
	uint64_t head = __atomic_load_n(&reader->ring->head, __ATOMIC_ACQUIRE);

	for (uint64_t at = reader->ring->tail; at < head;) {
		const struct st_record *record = (const void *)(data + at % ST_RING_MIN);

		reader->calls += record->type == ST_REC_CALL;
		at += record->size;
	}
	__atomic_store_n(&reader->ring->tail, head, __ATOMIC_RELEASE);
	t_must(ioctl(reader->watch, ST_IOC_SYNC, &(struct st_sync){}));
	return ended;
}

/* Reads to the end. Each call must be in the totals, and either in the ring or counted as lost. */
static const struct st_rec_summary *finish(struct reader *reader)
{
	struct t_totals totals;
	uint64_t lost;

	t_wait_until(take(reader));
	totals = t_watch_end(reader->watch);
	lost = totals.summary->lost[ST_LOSS_CALL_EVENTS];
	if (t_getpgids(totals, T_ANY) != reader->flood->made ||
	    reader->calls + lost != reader->flood->made)
		t_die("of %ld calls, %ju are in the totals, %ld were read and %ju lost",
		      reader->flood->made, t_getpgids(totals, T_ANY), reader->calls, lost);
	return totals.summary;
}

TEST(every_build_can_hold)
{
	EXPECT_TRUE(t_has_feature(ST_FEATURE_TASK_WORK));
	EXPECT_TRUE(t_has_feature(ST_FEATURE_MAX_HOLD));
	EXPECT_EQ(1, t_stat("task_work"));
}

/* The pause is longer than the tool's shortest default. */
TEST(no_bound_unless_one_is_asked_for)
{
	const int64_t pause = 1200 * T_MS;
	struct reader reader = held_for_good();
	const struct st_rec_summary *summary;
	long made = reader.flood->made;

	t_sleep(pause);
	EXPECT_EQ(made, (long)reader.flood->made);
	summary = finish(&reader);
	EXPECT_EQ(T_FLOOD_CALLS, reader.calls);
	EXPECT_LE(T_AT_LEAST(pause), summary->held_ns);
	EXPECT_GE(T_AT_MOST(t_now() - reader.began), summary->held_ns);
	EXPECT_LE(1, summary->holds);
	EXPECT_EQ(0, summary->holds_cut);
}

TEST(after_a_time_out_nobody_is_held_until_the_reader_takes_something)
{
	struct reader reader = watch_a_flood(BOUND, 0);
	const struct st_rec_summary *summary;

	t_flood_await(reader.flood);
	EXPECT_LE(T_AT_LEAST(BOUND), (int64_t)reader.flood->longest_ns);

	/* Neither time nor a request that takes nothing brings the holds back. */
	t_sleep(2 * BOUND);
	t_must(ioctl(reader.watch, ST_IOC_SYNC, &(struct st_sync){}));
	t_flood_order(reader.flood, T_FLOOD_CALLS);
	t_flood_await(reader.flood);
	summary = t_snapshot(reader.watch, ST_SNAPSHOT_WATCH).summary;
	EXPECT_EQ(1, summary->holds);
	EXPECT_EQ(1, summary->holds_cut);
	EXPECT_LE(T_AT_LEAST(BOUND), summary->held_ns);
	EXPECT_GE(T_AT_MOST(reader.flood->longest_ns), summary->held_ns);

	take(&reader);
	reader.flood->longest_ns = 0;
	t_flood_order(reader.flood, T_FLOOD_CALLS);
	t_flood_await(reader.flood);
	EXPECT_LE(T_AT_LEAST(BOUND), (int64_t)reader.flood->longest_ns);
	EXPECT_EQ(2, finish(&reader)->holds_cut);
}

/* Returns false if this process was itself kept from running for so long that it proves nothing. */
static bool outlasts_the_bound(void)
{
	const int64_t bound = 2 * BOUND;
	struct reader reader = watch_a_flood(bound, 0);
	int64_t last = reader.began, longest = 0, now;

	for (int steps = 0; steps < 3 * bound / (10 * T_MS) && reader.flood->made < T_FLOOD_CALLS;) {
		steps += reader.ring->head > ST_RING_MIN / 2;
		reader.ring->progress++;
		now = t_now();
		longest = MAX(longest, now - last);
		last = now;
		t_sleep(10 * T_MS);
	}
	while (!take(&reader)) {
		now = t_now();
		longest = MAX(longest, now - last);
		last = now;
		t_sleep(T_MS);
	}
	longest = MAX(longest, t_now() - last);
	finish(&reader);
	t_kill(reader.flood->pid);
	if (reader.calls != T_FLOOD_CALLS && longest < bound / 2)
		t_die("%ld calls were read, though the longest pause was %ld ns", reader.calls, longest);
	return reader.calls == T_FLOOD_CALLS && reader.flood->longest_ns > bound;
}

TEST(a_reader_that_shows_progress_is_waited_for)
{
	t_wait_until(outlasts_the_bound());
}

TEST(nobody_is_held_past_the_deadline)
{
	const int64_t deadline = 700 * T_MS;
	struct reader reader = watch_a_flood(0, deadline);

	t_flood_await(reader.flood);
	EXPECT_LE(T_AT_LEAST(deadline), t_now() - reader.began);
	/* Not even after the reader has taken something. */
	take(&reader);
	t_flood_order(reader.flood, T_FLOOD_CALLS);
	t_flood_await(reader.flood);
	EXPECT_LT(0, finish(&reader)->lost[ST_LOSS_CALL_EVENTS]);
}

TEST(a_held_thread_runs_its_handler)
{
	struct reader reader = held_for_good();

	t_must(kill(reader.flood->pid, SIGUSR1));
	t_wait_until(reader.flood->handled);
	/* One signal does not end the holding. */
	t_wait_until(t_flood_is_held(reader.flood));
	finish(&reader);
}

TEST(a_held_thread_stops)
{
	struct reader reader = held_for_good();

	t_must(kill(reader.flood->pid, SIGSTOP));
	t_wait_state(reader.flood->pid, 'T');
	t_must(kill(reader.flood->pid, SIGCONT));
	finish(&reader);
}

TEST(a_held_thread_dies)
{
	static const int signals[] = { SIGTERM, SIGKILL };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		pid_t pid = held_for_good().flood->pid;

		t_must(kill(pid, signals[i]));
		t_wait_state(pid, 'Z');
		EXPECT_EQ(128 + signals[i], t_reap(pid));
	}
}

TEST(a_held_thread_freezes)
{
	const char *cgroup = t_cgroup_new(T_CGROUP_ROOT, NULL);
	struct reader reader = held_for_good();

	t_cgroup_move(cgroup, reader.flood->pid);
	t_cgroup_set(cgroup, "cgroup.freeze", "1");
	t_wait_until(t_keyed_number(t_format("%s/cgroup.events", cgroup), "frozen"));
	t_cgroup_set(cgroup, "cgroup.freeze", "0");
	finish(&reader);
	t_kill(reader.flood->pid);
	rmdir(cgroup);
}

TEST(a_held_thread_freezes_under_cgroup_v1)
{
	const char *root = t_scratch(), *cgroup, *state;
	struct reader reader;

	if (mount("freezer", root, "cgroup", 0, "freezer"))
		SKIP(return, "this kernel has no freezer for cgroup v1");
	cgroup = t_cgroup_new(root, NULL);
	state = t_format("%s/freezer.state", cgroup);
	reader = held_for_good();
	t_cgroup_move(cgroup, reader.flood->pid);
	t_cgroup_set(cgroup, "freezer.state", "FROZEN");
	t_wait_until(!strcmp(t_read_file(state, NULL), "FROZEN\n"));
	t_cgroup_set(cgroup, "freezer.state", "THAWED");
	finish(&reader);
	t_kill(reader.flood->pid);
	t_wait_until(!rmdir(cgroup));
	t_must(umount(root));
}

/* The probes stay attached between the cases. */
T_MAIN("watch=all")
