// SPDX-License-Identifier: GPL-2.0
/* Work that would grow with the machine, which a probe hands on or the module refuses. */
#include <pthread.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

#define THREADS 150
#define WATCHES_MAX 64

static pthread_barrier_t turn;

static void *follow(void *unused)
{
	for (;;) {
		pthread_barrier_wait(&turn);
		t_call_getpgid(1);
		pthread_barrier_wait(&turn);
	}
	return NULL;
}

/* At each byte that comes in, every thread but the first makes one call. */
static _Noreturn void lead(int go, int done)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
	pthread_barrier_init(&turn, NULL, THREADS + 1);
	T_TIMES(THREADS)
		t_must(-pthread_create(&thread, &small, follow, NULL));
	for (;;) {
		t_receive(go);
		pthread_barrier_wait(&turn);
		pthread_barrier_wait(&turn);
		t_send(done);
	}
}

static long threads_inside(int watch)
{
	struct t_totals totals = t_snapshot(watch, ST_SNAPSHOT_WATCH);
	long count = 0;

	t_for_each(thread, THREAD, thread, totals)
		count += thread->h.tid && thread->reason != ST_REASON_ENDED;
	t_totals_free(totals);
	return count;
}

TEST(a_process_of_many_threads_enters_and_leaves_a_cgroup)
{
	const char *cgroup = t_cgroup_new(T_CGROUP_ROOT, NULL);
	int watch = t_watch_cgroup(cgroup, T_CALLS), go[2], done[2];
	struct t_totals totals;
	pid_t pid;

	t_must(pipe(go));
	t_must(pipe(done));
	pid = t_fork();
	if (!pid)
		lead(go[0], done[1]);
	/* Outside, inside, outside, inside, outside. */
	for (int round = 0; round < 5; round++) {
		t_cgroup_move(round % 2 ? cgroup : T_CGROUP_ROOT, pid);
		t_wait_until(threads_inside(watch) == (round % 2 ? THREADS + 1 : 0));
		t_send(go[1]);
		t_receive(done[0]);
	}
	totals = t_watch_end(watch);
	t_kill(pid);
	t_wait_until(!rmdir(cgroup));

	EXPECT_EQ(2 * THREADS, t_getpgids(totals, T_ANY));
	EXPECT_LT(0, totals.summary->lost[ST_LOSS_LATE]);
	EXPECT_EQ(totals.summary->lost[ST_LOSS_LATE], t_lost(totals))
		t_describe_losses(totals);
}

TEST(a_task_is_in_a_bounded_number_of_watches)
{
	struct t_worker worker = t_worker_new();
	struct st_config config = {
		.scope = ST_SCOPE_PIDS, .pids = (uintptr_t)&worker.pid, .pid_count = 1, .collect = T_CALLS,
	};
	int watches[WATCHES_MAX];

	t_wait_until(t_stat("watches") == 0);
	for (int i = 0; i < WATCHES_MAX; i++)
		watches[i] = t_watch(config);
	EXPECT_EQ(-EBUSY, t_watch_try(config));
	t_order(worker, 3);
	for (int i = 0; i < WATCHES_MAX; i++)
		EXPECT_EQ(3, t_getpgids(t_snapshot(watches[i], ST_SNAPSHOT_WATCH), worker.pid));
}

T_MAIN("watch=none")
