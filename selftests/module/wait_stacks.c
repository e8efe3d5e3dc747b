// SPDX-License-Identifier: GPL-2.0
/* The stacks of waits and of their wakers. A thread proves a stack its own by a mark that it has put there. */
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/ioctl.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

#define RING_SIZE	(4U << 20)
#define PERIOD_NS	(1U << 23)
#define MARK		0x57ac4ed00000ULL
#define LONG_WAITS	5

struct stacks {
	int watch;
	const struct st_ring_page *ring;
};

static struct st_config config_for(const pid_t *pid)
{
	return (struct st_config){
		.scope = ST_SCOPE_PIDS, .pids = (uintptr_t)pid, .pid_count = 1, .events = ST_EVENTS_STACKS,
		.ring_size = RING_SIZE, .wait_stack_size = 4096, .wait_period_ns = PERIOD_NS,
	};
}

static struct stacks watch(pid_t pid)
{
	int fd = t_watch(config_for(&pid));

	return (struct stacks){ fd, t_ring_map(fd, 0, RING_SIZE) };
}

/* How many stacks of that thread have these of the flags in @mask, and hold @mark unless that is 0. */
static long count(struct stacks stacks, pid_t tid, unsigned int mask, unsigned int flags, uint64_t mark)
{
	const uint8_t *data = (const uint8_t *)stacks.ring + getpagesize();
	const struct st_record *record;
	long found = 0;

	for (uint64_t at = 0; at < stacks.ring->head; at += record->size) {
		const struct st_rec_stack *stack = (const void *)(data + at + sizeof(struct st_rec_wait_stack));

		record = (const void *)(data + at);
		found += record->type == ST_REC_WAIT_STACK && record->tid == tid && (record->flags & mask) == flags &&
			 (!mark || memmem(stack->data, stack->length, &mark, sizeof(mark)));
	}
	return found;
}

static __attribute__((__noinline__)) void receive_marked(int fd, uint64_t number)
{
	volatile uint64_t mark = MARK + number;

	t_receive(fd);
	mark = 0;
	(void)mark;
}

static pid_t start_receiver(int fds[2], int waits)
{
	pid_t child;

	t_pin(0, 0);
	t_must(pipe(fds));
	child = t_fork();
	if (!child) {
		for (int i = 0; i < waits; i++)
			receive_marked(fds[0], i);
		_exit(0);
	}
	t_wait_syscall(child, SYS_read);
	return child;
}

TEST(each_long_wait_has_one_without_a_syscall_probe)
{
	int fds[2];
	pid_t child = start_receiver(fds, LONG_WAITS);
	struct stacks stacks = watch(child);
	struct t_totals totals;

	T_TIMES(LONG_WAITS) {
		t_wait_state(child, 'S');
		t_sleep(2 * PERIOD_NS);
		t_send(fds[1]);
	}
	ASSERT_EQ(0, t_reap(child));
	totals = t_watch_end(stacks.watch);
	EXPECT_EQ(0, t_lost(totals));
	EXPECT_EQ(0, totals.summary->collect & ST_COLLECT_CALLS);
	for (int i = 0; i < LONG_WAITS; i++)
		EXPECT_EQ(1, count(stacks, child, ~0U, 0, MARK + i));
}

TEST(short_waits_are_sampled_by_their_time)
{
	int fds[2];
	pid_t child = start_receiver(fds, 2000);
	struct stacks stacks = watch(child);
	const struct st_rec_thread *thread;
	long periods;

	T_TIMES(2000) {
		t_send(fds[1]);
		sched_yield();
	}
	ASSERT_EQ(0, t_reap(child));
	thread = t_thread(t_watch_end(stacks.watch), child);
	periods = (long)((thread->lifetime_ns - t_bucket_ns(thread, ST_BUCKET_ONCPU) - thread->reason_ns[ST_REASON_RUNQUEUE] -
			  thread->reason_ns[ST_REASON_PREEMPTED]) / PERIOD_NS);
	EXPECT_GE(periods, count(stacks, child, ST_WAIT_FIRST, 0, 0));
	EXPECT_LE(1, count(stacks, child, 0, 0, MARK));
}

TEST(a_wait_that_is_older_than_the_watch_and_outlasts_it)
{
	int fds[2];
	pid_t child = start_receiver(fds, 1);
	struct stacks stacks = watch(child);

	t_sleep(2 * PERIOD_NS);
	T_TIMES(2)
		t_must(ioctl(stacks.watch, ST_IOC_SYNC, &(struct st_sync){ ST_SYNC_PENDING }));
	EXPECT_EQ(1, count(stacks, child, ~0U, ST_WAIT_PENDING, MARK));
	t_kill(child);
}

static __attribute__((__noinline__)) void unlock_marked(int fd)
{
	volatile uint64_t mark = MARK;

	t_must(flock(fd, LOCK_UN));
	mark = 0;
	(void)mark;
}

TEST(a_lock_gives_that_of_the_thread_that_lets_go)
{
	char *path = t_format("%s/lock", t_scratch());
	int fd = t_must(creat(path, 0600));
	struct stacks stacks;
	pid_t child;

	t_pin(0, 0);
	t_must(flock(fd, LOCK_EX));
	child = t_fork();
	if (!child)
		_exit(flock(t_must(open(path, O_RDONLY)), LOCK_EX));
	t_wait_syscall(child, SYS_flock);
	stacks = watch(getpid());
	t_sleep(2 * PERIOD_NS);
	unlock_marked(fd);
	ASSERT_EQ(0, t_reap(child));
	EXPECT_EQ(1, count(stacks, getpid(), ~0U, ST_WAIT_WAKER, MARK));
}

TEST(sizes_and_periods_out_of_range_are_refused)
{
	static const uint32_t wrong[][2] = {
		{ 4096, 0 }, { 4096, ST_WAIT_PERIOD_MIN / 2 }, { 4096, PERIOD_NS + 1 }, { 4097, PERIOD_NS },
		{ 2 * ST_STACK_MAX, PERIOD_NS },
	};
	pid_t self = getpid();
	struct st_config config = config_for(&self);

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		config.wait_stack_size = wrong[i][0];
		config.wait_period_ns = wrong[i][1];
		EXPECT_EQ(-EINVAL, t_watch_try(config));
	}
}

T_MAIN("watch=none")
