// SPDX-License-Identifier: GPL-2.0
/* On-CPU time and the ways of waiting for a CPU, against the kernel's own accounts. */
#include <sched.h>
#include <sys/resource.h>
#include <time.h>

#include "kselftest_harness.h"
#include "setups.h"
#include "waiter.h"

FIXTURE(cpu) { struct t_waiter waiter; };
FIXTURE_SETUP(cpu)
{
	t_pin(0, sched_getcpu());
	t_waiter_init(&self->waiter, ST_COLLECT_TIME, T_FROM_BIRTH);
}

FIXTURE_TEARDOWN(cpu) { }

#define W (&self->waiter)
#define CHILDREN 9
#define TURNS 3

static int64_t cpu_clock_of(pid_t pid)
{
	clockid_t clock;

	t_must(-clock_getcpuclockid(pid, &clock));
	return t_clock(clock);
}

static _Noreturn void spin_for_ever(void)
{
	for (;;)
		;
}

static pid_t spinner(void)
{
	pid_t pid = t_fork();

	if (!pid)
		spin_for_ever();
	return pid;
}

static void spin_while(const _Atomic bool *spinning)
{
	while (*spinning)
		;
}

static void set_priority(pid_t pid, int priority)
{
	t_must(sched_setscheduler(pid, SCHED_FIFO, &(struct sched_param){ priority }));
}

static long switches(void)
{
	struct rusage usage;

	t_must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* Spins for at least this long. Returns for how long it is sure to have had the CPU. */
static int64_t spin_unswitched(int64_t ns)
{
	int64_t sure = 0;

	while (sure < ns) {
		long before = switches();
		int64_t began = t_now(), now;

		do
			now = t_now();
		while (now < began + T_MS);
		if (switches() == before)
			sure += now - began;
	}
	return sure;
}

struct turns {
	int64_t sure_ns, cpu_clock;
};

static void take_turns(struct turns *turns, int64_t ns)
{
	raise(SIGSTOP);
	T_TIMES(TURNS) {
		turns->sure_ns += spin_unswitched(ns);
		raise(SIGSTOP);
	}
	turns->cpu_clock = t_clock(CLOCK_THREAD_CPUTIME_ID);
}

/* Returns when the child has stopped itself, and has left the CPU. */
static void await_stop(pid_t pid)
{
	t_must(waitpid(pid, NULL, WUNTRACED));
	/* The read waits for that. On arm64 it then shows no call. */
	t_task_syscall(pid);
}

static const struct st_rec_thread *child_now(const struct t_waiter *waiter)
{
	return t_thread(t_snapshot(waiter->watch, ST_SNAPSHOT_WATCH), waiter->pid);
}

/*
 * A child and the test take turns on one CPU. The child ran whenever it saw the clock advance with
 * no switch in between, and did not when the test saw the same. These bounds are only the cost of
 * the switches apart, and hold even if the guest stalls in the midst of one. The kernel's CPU clock
 * does not: it would give that stall to another task than the module does.
 */
TEST_F(cpu, each_child_has_the_time_that_it_ran)
{
	for (int child = 1; child <= CHILDREN; child++) {
		struct turns *turns = t_shared(sizeof(*turns));
		int64_t most, seen;

		T_RUN_IN(W, take_turns(turns, (20 + 2 * child) * T_MS));
		await_stop(W->pid);
		seen = -(int64_t)child_now(W)->reason_ns[ST_REASON_ONCPU];
		most = -t_now();
		T_TIMES(TURNS) {
			most -= spin_unswitched(10 * T_MS);
			t_must(kill(W->pid, SIGCONT));
			await_stop(W->pid);
		}
		most += t_now();
		seen += (int64_t)child_now(W)->reason_ns[ST_REASON_ONCPU];
		EXPECT_LE(T_AT_LEAST(turns->sure_ns), seen);
		EXPECT_GE(T_AT_MOST(most), seen);
		TH_LOG("%ld <= %ld <= %ld ns", turns->sure_ns, seen, most);

		/* A zombie may still be running, so its CPU clock is read last. */
		t_must(kill(W->pid, SIGCONT));
		t_must(waitid(P_PID, W->pid, &(siginfo_t){}, WEXITED | WNOWAIT));
		seen = child_now(W)->usage.cpu_ns;
		EXPECT_LE(turns->cpu_clock, seen);
		EXPECT_GE(cpu_clock_of(W->pid), seen);
	}
}

static bool has_had_turns(int watch, pid_t pid)
{
	return t_thread(t_snapshot(watch, ST_SNAPSHOT_WATCH), pid)->reason_ns[ST_REASON_ONCPU] > 150 * T_MS;
}

TEST_F(cpu, two_spinners_share_one_cpu)
{
	pid_t pids[] = { spinner(), spinner() };
	struct t_totals totals;

	t_wait_until(has_had_turns(W->watch, pids[0]) && has_had_turns(W->watch, pids[1]));
	totals = t_watch_end(W->watch);
	for (int i = 0; i < 2; i++) {
		const struct st_rec_thread *one = t_thread(totals, pids[i]);
		const struct st_rec_thread *other = t_thread(totals, pids[!i]);
		uint64_t not_yet_born = one->begin > other->begin ? one->begin - other->begin : 0;

		/* While one ran, the other waited: as preempted, once it has had a turn. */
		EXPECT_LE(other->reason_ns[ST_REASON_ONCPU],
			  t_bucket_ns(one, ST_BUCKET_KWAIT) + t_bucket_ns(one, ST_BUCKET_KLOCK) +
			  not_yet_born + T_MS) {
			t_describe(totals, pids[i]);
		}
		EXPECT_EQ(0, t_bucket_ns(one, ST_BUCKET_UWAIT));
	}
}

TEST_F(cpu, the_idle_task_appears_nowhere)
{
	int watch = t_watch((struct st_config){ .scope = ST_SCOPE_ALL });
	uint64_t idle_kernel_threads = 0;
	struct t_totals totals;

	t_sleep(10 * T_MS);
	totals = t_watch_end(watch);
	t_for_each(thread, THREAD, thread, totals) {
		EXPECT_NE(0, strncmp(thread->comm, "swapper", strlen("swapper")));
		EXPECT_TRUE(thread->h.tid || !thread->lifetime_ns);
		idle_kernel_threads += thread->reason == ST_REASON_IDLE;
	}
	EXPECT_LT(0, idle_kernel_threads);
}

/* The test outranks the child on their one CPU, and keeps it for a known time. */
static void keep_the_cpu(struct t_waiter *waiter)
{
	int64_t began = t_now();

	t_spin(20 * T_MS);
	waiter->held_ns = t_now() - began;
}

TEST_F(cpu, runqueue_after_a_wake_up)
{
	set_priority(0, 1);
	T_BLOCK_IN(W, pause());
	t_waiter_hold(W, 'S');
	set_priority(0, 2);
	t_waiter_interrupt(W);
	keep_the_cpu(W);
	EXPECT_LE(T_AT_LEAST(W->held_ns), t_waiter_end(W)->reason_ns[ST_REASON_RUNQUEUE])
		t_describe(W->totals, W->pid);
}

TEST_F(cpu, preempted)
{
	_Atomic bool *spinning = t_shared(sizeof(*spinning));

	set_priority(0, 2);
	T_BLOCK_IN(W, set_priority(0, 1); *spinning = true; spin_while(spinning));
	t_wait_until(*spinning);
	keep_the_cpu(W);
	*spinning = false;
	EXPECT_LE(T_AT_LEAST(W->held_ns), t_waiter_end(W)->reason_ns[ST_REASON_PREEMPTED])
		t_describe(W->totals, W->pid);
}

static int64_t throttled_ns(const char *cgroup)
{
	return t_keyed_number(t_format("%s/cpu.stat", cgroup), "throttled_usec") * 1000;
}

/* The kernel adds up a time of throttling when it is over, so it is read on either side of one. */
TEST_F(cpu, throttled_as_in_cpu_stat)
{
	const char *cgroup = t_cgroup_new(T_CGROUP_ROOT, "cpu");
	int64_t before, after, seen;

	t_cgroup_set(cgroup, "cpu.max", "5000 50000");
	T_BLOCK_IN(W, t_cgroup_move(cgroup, 0); spin_for_ever());
	t_wait_until((before = throttled_ns(cgroup)) > 500 * T_MS);
	seen = t_thread(t_snapshot(W->watch, ST_SNAPSHOT_WATCH), W->pid)->reason_ns[ST_REASON_THROTTLED];
	after = throttled_ns(cgroup);
	t_wait_until(throttled_ns(cgroup) > after);
	EXPECT_LE(before * 8 / 10, seen);
	EXPECT_GE(throttled_ns(cgroup) * 12 / 10, seen);
	t_kill(W->pid);
	rmdir(cgroup);
}

/* The sleep began before the watch and outlasts it. */
TEST(watch_in_the_middle_of_a_sleep)
{
	pid_t pid = t_sleeper();
	int64_t outer = t_now(), inner;
	int watch = t_watch_pid(pid, ST_COLLECT_TIME);
	const struct st_rec_thread *thread;
	struct t_totals totals;

	inner = t_now();
	t_sleep(100 * T_MS);
	inner = t_now() - inner;
	totals = t_watch_end(watch);
	outer = t_now() - outer;

	thread = t_thread(totals, pid);
	EXPECT_EQ(thread->lifetime_ns, thread->reason_ns[ST_REASON_SLEEP])
		t_describe(totals, pid);
	EXPECT_LE(T_AT_LEAST(inner), thread->lifetime_ns);
	EXPECT_GE(T_AT_MOST(outer), thread->lifetime_ns);
	EXPECT_GE(totals.summary->end - totals.summary->begin, thread->lifetime_ns);
	EXPECT_EQ(ST_REASON_SLEEP, thread->reason);
	EXPECT_EQ('S', thread->state);
}

T_MAIN("watch=time")
