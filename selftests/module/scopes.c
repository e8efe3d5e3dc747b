// SPDX-License-Identifier: GPL-2.0
/* Whom a watch covers. */
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

static const struct st_rec_process *process_of(struct t_totals totals, pid_t pid)
{
	t_for_each(process, PROCESS, process, totals)
		if (process->id == t_thread(totals, pid)->process)
			return process;
	t_die("thread %d has no process", pid);
}

TEST(pids_with_descendants_present_and_future)
{
	struct t_worker present = t_worker_new();
	int watch = t_watch_pid(getpid(), T_CALLS);
	pid_t future = T_IN_CHILD(t_call_getpgid(3); T_IN_CHILD(t_call_getpgid(5)));
	struct t_totals totals;

	t_order(present, 7);
	totals = t_watch_end(watch);
	EXPECT_EQ(4, t_count(totals, ST_REC_THREAD));
	EXPECT_EQ(7, t_getpgids(totals, present.pid));
	EXPECT_EQ(3, t_getpgids(totals, future));
	EXPECT_EQ(15, t_getpgids(totals, T_ANY));
	EXPECT_EQ(0, t_lost(totals));
}

static void *end_at_once(void *unused)
{
	return NULL;
}

static _Noreturn void make_threads(void)
{
	pthread_t thread;

	for (;;) {
		t_must(-pthread_create(&thread, NULL, end_at_once, NULL));
		pthread_join(thread, NULL);
	}
}

/* The module finds tasks one by one, and may see a thread's birth before it has found its process. */
TEST(a_process_that_makes_threads_as_the_watch_starts_is_older_than_it)
{
	pid_t maker;

	for (int i = 0; i < 100; i++)
		t_sleeper();
	maker = t_fork();
	if (!maker)
		make_threads();
	for (int round = 0; round < 10; round++) {
		struct t_totals totals = t_watch_end(t_watch((struct st_config){
			.scope = ST_SCOPE_ALL, .collect = ST_COLLECT_TIME,
		}));

		EXPECT_NE(0, process_of(totals, maker)->h.flags & ST_PROCESS_EARLIER);
		t_totals_free(totals);
	}
}

TEST(several_pids_and_no_others)
{
	struct t_worker workers[] = { t_worker_new(), t_worker_new(), t_worker_new() };
	pid_t pids[] = { workers[0].pid, workers[2].pid, workers[0].pid };
	int watch = t_watch((struct st_config){
		.scope = ST_SCOPE_PIDS, .collect = T_CALLS, .pids = (uintptr_t)pids, .pid_count = 3,
	});
	struct t_totals totals;

	for (int i = 0; i < 3; i++)
		t_order(workers[i], 1 << i);
	totals = t_watch_end(watch);
	EXPECT_EQ(2, t_count(totals, ST_REC_THREAD));
	EXPECT_EQ(5, t_getpgids(totals, T_ANY));
}

static int try_pid(pid_t pid)
{
	return t_watch_try((struct st_config){
		.scope = ST_SCOPE_PIDS, .pids = (uintptr_t)&pid, .pid_count = 1,
	});
}

TEST(a_pid_that_does_not_exist)
{
	EXPECT_EQ(-ESRCH, try_pid(T_IN_CHILD()));
}

TEST(a_command_from_its_exec_on)
{
	const char *program = t_workload("storm");
	struct t_totals totals;
	int go[2], watch;
	pid_t pid;

	t_must(pipe(go));
	pid = t_fork();
	if (!pid) {
		t_receive(go[0]);
		t_call_getpgid(9);
		t_sleep(T_MS);
		execl("/no/such/program", "none", NULL);
		execl(program, program, "exit", NULL);
		_exit(127);
	}
	watch = t_watch_command(pid, T_CALLS);
	EXPECT_EQ(0, t_snapshot(watch, ST_SNAPSHOT_WATCH).summary->begin);
	t_send(go[1]);
	t_reap_ok(pid);
	totals = t_watch_end(watch);
	EXPECT_EQ(1, t_count(totals, ST_REC_THREAD));
	EXPECT_STREQ("storm", t_thread(totals, pid)->comm);
	EXPECT_EQ(0, t_getpgids(totals, pid));
	EXPECT_EQ(0, t_bucket_ns(t_thread(totals, pid), ST_BUCKET_UWAIT));
	EXPECT_LT(0, t_calls(totals, pid, T_ANY));
}

TEST(everything)
{
	int watch = t_watch((struct st_config){ .scope = ST_SCOPE_ALL, .collect = T_CALLS });
	pid_t pid = T_IN_CHILD(t_call_getpgid(11));
	struct t_totals totals = t_watch_end(watch);

	EXPECT_EQ(11, t_getpgids(totals, pid));
	EXPECT_TRUE(process_of(totals, 1)->h.flags & ST_PROCESS_EARLIER);
	EXPECT_TRUE(process_of(totals, 2)->h.flags & ST_PROCESS_KERNEL);
	EXPECT_FALSE(process_of(totals, pid)->h.flags & ST_PROCESS_EARLIER);
}

TEST(a_cgroup_and_moves_in_and_out)
{
	const char *outer = t_cgroup_new(T_CGROUP_ROOT, NULL), *inner = t_cgroup_new(outer, NULL);
	struct t_worker resident = t_worker_new(), visitor = t_worker_new();
	struct t_worker outsider = t_worker_new();
	struct t_totals totals;
	pid_t born;
	int watch;

	t_cgroup_move(inner, resident.pid);
	watch = t_watch_cgroup(outer, T_CALLS);
	t_order(resident, 1);
	t_order(outsider, 2);
	t_order(visitor, 4);
	t_cgroup_move(outer, visitor.pid);
	t_order(visitor, 8);
	t_cgroup_move(inner, visitor.pid);
	t_order(visitor, 16);
	t_cgroup_move(T_CGROUP_ROOT, visitor.pid);
	t_order(visitor, 32);
	t_cgroup_move(outer, visitor.pid);
	t_order(visitor, 64);
	born = T_IN_CHILD(t_cgroup_move(inner, 0); T_IN_CHILD(t_call_getpgid(128)));
	t_kill(resident.pid);
	t_kill(visitor.pid);
	/* The watch does not stop its cgroup from being removed. */
	t_wait_until(!rmdir(inner));
	t_wait_until(!rmdir(outer));
	totals = t_watch_end(watch);

	EXPECT_EQ(1, t_getpgids(totals, resident.pid));
	EXPECT_EQ(8 + 16 + 64, t_getpgids(totals, visitor.pid));
	EXPECT_EQ(1 + 8 + 16 + 64 + 128, t_getpgids(totals, T_ANY));
	EXPECT_NE(NULL, t_thread_find(totals, born));
	EXPECT_EQ(NULL, t_thread_find(totals, outsider.pid));
}

static void call_in(const char *cgroup, int count)
{
	T_IN_CHILD(t_cgroup_move(cgroup, 0); T_IN_CHILD(t_call_getpgid(count)));
}

/* As a restart of a service does, and one of its whole slice. */
TEST(a_cgroup_that_is_made_again)
{
	const char *slice = t_cgroup_new(T_CGROUP_ROOT, NULL), *other = t_cgroup_new(T_CGROUP_ROOT, NULL);
	const char *unit = t_format("%s/unit", slice), *below = t_format("%s/below", unit);
	const char *longer = t_format("%s2", unit), *namesake = t_format("%s/unit", other);
	const char *const made[] = { namesake, longer, unit, below };
	struct t_totals totals;
	int watch;

	t_must(mkdir(unit, 0755));
	watch = t_watch_cgroup(unit, T_CALLS);
	call_in(unit, 1);
	t_wait_until(!rmdir(unit));
	t_must(mkdir(unit, 0755));
	call_in(unit, 2);
	t_wait_until(!rmdir(unit));
	t_wait_until(!rmdir(slice));
	t_must(mkdir(slice, 0755));
	call_in(slice, 4);
	for (size_t i = 0; i < ARRAY_SIZE(made); i++) {
		t_must(mkdir(made[i], 0755));
		call_in(made[i], 8 << i);
	}
	for (size_t i = ARRAY_SIZE(made); i--;)
		t_wait_until(!rmdir(made[i]));
	totals = t_watch_end(watch);

	EXPECT_EQ(1 + 2 + 32 + 64, t_getpgids(totals, T_ANY));
	EXPECT_EQ(0, t_lost(totals));
}

TEST(every_ended_task_is_kept)
{
	enum { CHILDREN = 60 };
	int watch;
	struct t_totals totals;

	t_parameter_set("keep_ended", "4");
	t_parameter_set("keep_seconds", "0");
	watch = t_watch_pid(getpid(), T_CALLS);
	for (int i = 0; i < CHILDREN; i++)
		T_IN_CHILD(t_call_getpgid(2));
	totals = t_watch_end(watch);
	EXPECT_EQ(CHILDREN + 1, t_count(totals, ST_REC_THREAD));
	EXPECT_EQ(2 * CHILDREN, t_getpgids(totals, T_ANY));
	EXPECT_EQ(0, t_lost(totals));
}

static pid_t leave_an_orphan(int go, int done)
{
	pid_t pid = (pid_t)t_must(fork());

	if (pid)
		return pid;
	t_receive(go);
	t_call_getpgid(6);
	t_send(done);
	_exit(0);
}

TEST(a_double_fork_stays_under_its_first_parent)
{
	pid_t *grandchild = t_shared(sizeof(*grandchild)), child;
	int watch = t_watch_pid(getpid(), T_CALLS), go[2], done[2];
	struct t_totals totals;

	t_must(pipe(go));
	t_must(pipe(done));
	child = T_IN_CHILD(*grandchild = leave_an_orphan(go[0], done[1]));
	t_send(go[1]);
	t_receive(done[0]);
	totals = t_watch_end(watch);
	EXPECT_EQ(6, t_getpgids(totals, *grandchild));
	EXPECT_EQ(process_of(totals, child)->id, process_of(totals, *grandchild)->parent);
}

static void *exec_storm(void *program)
{
	execl(program, program, "exit", NULL);
	_exit(127);
}

static long live_threads(struct t_totals totals)
{
	long live = 0;

	t_for_each(thread, THREAD, thread, totals)
		live += thread->h.tid && thread->reason != ST_REASON_ENDED;
	return live;
}

TEST(a_second_thread_execs)
{
	char *program = t_workload("storm");
	int watch = t_watch_pid(getpid(), T_CALLS);
	struct t_totals totals;
	pthread_t thread;

	T_IN_CHILD(pthread_create(&thread, NULL, exec_storm, program); pause());
	t_wait_until(live_threads(t_snapshot(watch, ST_SNAPSHOT_WATCH)) == 1);
	totals = t_watch_end(watch);
	EXPECT_EQ(3, t_count(totals, ST_REC_THREAD));
	EXPECT_EQ(2, t_count(totals, ST_REC_PROCESS));
}

static void watch_from_inside(pid_t outsider)
{
	int watch = t_watch((struct st_config){ .scope = ST_SCOPE_ALL, .collect = T_CALLS });
	int own = t_watch_pid(1, T_CALLS);
	pid_t pid = T_IN_CHILD(t_call_getpgid(3));
	struct t_totals totals = t_watch_end(own);

	if (pid != 2 || t_getpgids(totals, 2) != 3 || t_thread(totals, 2)->ppid != 1)
		t_die("the child is not shown as 2, under 1");
	totals = t_watch_end(watch);
	t_for_each(thread, THREAD, thread, totals)
		if (thread->h.tid > 2 || thread->pid > 2 || thread->ppid > 2)
			t_die("thread %u of another namespace is shown", thread->h.tid);
	if (try_pid(outsider) != -ESRCH)
		t_die("a pid of another namespace was accepted");
}

TEST(inside_a_pid_namespace)
{
	int watch = t_watch_pid(getpid(), T_CALLS);
	pid_t outsider = getpid(), init;

	t_must(unshare(CLONE_NEWPID));
	init = T_IN_CHILD(watch_from_inside(outsider));
	EXPECT_EQ(outsider, t_thread(t_watch_end(watch), init)->ppid);
}

T_MAIN("")
