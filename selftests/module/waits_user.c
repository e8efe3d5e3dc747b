// SPDX-License-Identifier: GPL-2.0
/* The reasons of ulock and uwait: each with a wait whose length is known. */
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ptrace.h>
#include <sys/sem.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

#include "kselftest_harness.h"
#include "setups.h"
#include "waiter.h"

T_BLOCKED_FIXTURE

#define W (&self->waiter)

static char byte;

TEST_F(blocked, futex)
{
	int *word = t_shared(sizeof(*word));

	T_BLOCK_IN(W, syscall(SYS_futex, word, FUTEX_WAIT, 0, NULL));
	t_waiter_hold(W, 'S');
	ASSERT_EQ(1, syscall(SYS_futex, word, FUTEX_WAKE, 1));
	EXPECT_TRUE(t_waited(W, ST_REASON_FUTEX, t_format("futex*%lx*", (uintptr_t)word)));
}

static struct futex_waitv futex_at(const int *word)
{
	return (struct futex_waitv){ .uaddr = (uintptr_t)word, .flags = FUTEX_32 };
}

static void *wake_when_told(void *word)
{
	t_wait_until(__atomic_load_n((int *)word + 1, __ATOMIC_RELAXED));
	t_must(syscall(SYS_futex, word, FUTEX_WAKE, 1));
	return NULL;
}

/* Not the address of the array, nor the first in it. */
TEST_F(blocked, futex_among_several)
{
	int *words = t_shared(3 * sizeof(*words));
	struct futex_waitv both[] = { futex_at(words), futex_at(words + 1) };
	pthread_t waker;

	if (syscall(SYS_futex_waitv, NULL, 0, 0, NULL, 0) && errno == ENOSYS)
		SKIP(return, "the kernel has no futex_waitv");
	T_BLOCK_IN(W, pthread_create(&waker, NULL, wake_when_told, words + 1);
		   t_must(syscall(SYS_futex_waitv, both, 2, 0, NULL, 0)));
	t_wait_syscall(W->pid, SYS_futex_waitv);
	t_waiter_hold(W, 'S');
	words[2] = 1;
	EXPECT_TRUE(t_waited(W, ST_REASON_FUTEX, t_format("futex:%p", words + 1)));
}

TEST_F(blocked, flock)
{
	const char *path = t_format("%s/lock", t_scratch());
	int mine = t_must(creat(path, 0644)), other = t_must(open(path, O_RDONLY));

	ASSERT_EQ(0, flock(mine, LOCK_EX));
	T_BLOCK_IN(W, t_must(flock(other, LOCK_SH)));
	t_waiter_hold(W, 'S');
	ASSERT_EQ(0, flock(mine, LOCK_UN));
	EXPECT_TRUE(t_waited(W, ST_REASON_FILELOCK, path));
}

TEST_F(blocked, record_lock)
{
	const char *path = t_format("%s/lock", t_scratch());
	struct flock lock = { .l_type = F_WRLCK };
	int fd = t_must(creat(path, 0644));

	ASSERT_EQ(0, fcntl(fd, F_SETLK, &lock));
	T_BLOCK_IN(W, t_must(fcntl(fd, F_SETLKW, &lock)));
	t_waiter_hold(W, 'S');
	close(fd);
	EXPECT_TRUE(t_waited(W, ST_REASON_FILELOCK, path));
}

TEST_F(blocked, semaphore)
{
	int id = t_must(semget(IPC_PRIVATE, 1, 0600));

	T_BLOCK_IN(W, semop(id, &(struct sembuf){ .sem_op = -1 }, 1));
	t_waiter_hold(W, 'S');
	ASSERT_EQ(0, semctl(id, 0, IPC_RMID));
	EXPECT_TRUE(t_waited(W, ST_REASON_SEMAPHORE, NULL));
}

TEST_F(blocked, sleep)
{
	T_BLOCK_IN(W, nanosleep(&(struct timespec){ .tv_sec = 1000 }, NULL));
	t_waiter_hold(W, 'S');
	t_waiter_interrupt(W);
	EXPECT_TRUE(t_waited(W, ST_REASON_SLEEP, NULL));
}

/* The grandchild ends when the test writes to the pipe. */
TEST_F(blocked, wait_for_child)
{
	int ends[2];

	t_must(pipe(ends));
	T_BLOCK_IN(W, T_IN_CHILD(t_receive(ends[0])));
	t_waiter_hold(W, 'S');
	ASSERT_EQ(1, write(ends[1], "x", 1));
	EXPECT_TRUE(t_waited(W, ST_REASON_CHILD, NULL));
}

static int read_one_byte(void *fd)
{
	return read(*(int *)fd, &byte, 1) != 1;
}

TEST_F(blocked, vfork)
{
	static char stack[1 << 16] __attribute__((aligned(16)));
	int ends[2];

	t_must(pipe(ends));
	T_BLOCK_IN(W, clone(read_one_byte, stack + sizeof(stack), CLONE_VFORK | CLONE_VM, ends));
	t_waiter_hold(W, 'D');
	ASSERT_EQ(1, write(ends[1], "x", 1));
	EXPECT_TRUE(t_waited(W, ST_REASON_CHILD, NULL));
}

TEST_F(blocked, empty_pipe)
{
	int ends[2];

	t_must(pipe(ends));
	T_BLOCK_IN(W, t_must(read(ends[0], &byte, 1)));
	t_waiter_hold(W, 'S');
	ASSERT_EQ(1, write(ends[1], "x", 1));
	EXPECT_TRUE(t_waited(W, ST_REASON_PIPE, t_inode_glob("pipe", ends[0])));
	EXPECT_EQ(0, t_bucket_ns(t_waiter_end(W), ST_BUCKET_DISK));
}

TEST_F(blocked, full_pipe)
{
	int ends[2], size;

	t_must(pipe(ends));
	size = t_must(fcntl(ends[1], F_SETPIPE_SZ, 1));
	ASSERT_EQ(size, write(ends[1], t_shared(size), size));
	T_BLOCK_IN(W, t_must(write(ends[1], "x", 1)));
	t_waiter_hold(W, 'S');
	ASSERT_EQ(size, read(ends[0], t_shared(size), size));
	EXPECT_TRUE(t_waited(W, ST_REASON_PIPE, t_inode_glob("pipe", ends[1])));
}

TEST_F(blocked, named_pipe_on_a_disk)
{
	const char *path = t_format("%s/fifo", t_scratch());
	int fd;

	t_must(mkfifo(path, 0600));
	fd = t_must(open(path, O_RDWR));
	T_BLOCK_IN(W, t_must(read(fd, &byte, 1)));
	t_waiter_hold(W, 'S');
	ASSERT_EQ(1, write(fd, "x", 1));
	EXPECT_TRUE(t_waited(W, ST_REASON_PIPE, path));
}

TEST_F(blocked, epoll_on_a_pipe)
{
	int ends[2], epoll = t_must(epoll_create1(0));
	struct epoll_event event = { .events = EPOLLIN };

	t_must(pipe(ends));
	t_must(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event));
	T_BLOCK_IN(W, t_must(epoll_wait(epoll, &event, 1, -1)));
	t_waiter_hold(W, 'S');
	ASSERT_EQ(1, write(ends[1], "x", 1));
	EXPECT_TRUE(t_waited(W, ST_REASON_PIPE, NULL));
	EXPECT_EQ(0, t_bucket_ns(t_waiter_end(W), ST_BUCKET_DISK));
}

TEST_F(blocked, terminal)
{
	int master, slave;

	t_must(openpty(&master, &slave, NULL, NULL, NULL));
	T_BLOCK_IN(W, t_must(read(slave, &byte, 1)));
	t_waiter_hold(W, 'S');
	ASSERT_EQ(1, write(master, "\n", 1));
	EXPECT_TRUE(t_waited(W, ST_REASON_TTY, ptsname(master)));
}

TEST_F(blocked, poll_woken_by_an_eventfd)
{
	struct pollfd event = { .fd = t_must(eventfd(0, 0)), .events = POLLIN };

	T_BLOCK_IN(W, t_must(poll(&event, 1, -1)));
	t_waiter_hold(W, 'S');
	t_must(eventfd_write(event.fd, 1));
	EXPECT_TRUE(t_waited(W, ST_REASON_POLL, NULL));
}

/* With a timeout, poll() goes on as restart_syscall() after the stop. */
TEST_F(blocked, poll_stopped_and_continued)
{
	struct pollfd event = { .fd = t_must(eventfd(0, 0)), .events = POLLIN };
	int64_t polled, stopped;

	T_BLOCK_IN(W, t_must(poll(&event, 1, 1000000)));
	t_waiter_hold(W, 'S');
	polled = W->held_ns;
	t_must(kill(W->pid, SIGSTOP));
	t_waiter_hold(W, 'T');
	stopped = W->held_ns;
	t_must(kill(W->pid, SIGCONT));
	t_waiter_hold(W, 'S');
	t_must(eventfd_write(event.fd, 1));
	W->held_ns += polled;
	EXPECT_TRUE(t_waited(W, ST_REASON_POLL, NULL));
	W->held_ns = stopped;
	EXPECT_TRUE(t_waited(W, ST_REASON_STOPPED, NULL));
	EXPECT_EQ(0, t_waiter_end(W)->reason_ns[ST_REASON_SLEEP]);
}

static void restart_unwatched(struct t_waiter *waiter)
{
	t_must(kill(waiter->pid, SIGSTOP));
	t_wait_state(waiter->pid, 'T');
	t_must(kill(waiter->pid, SIGCONT));
	t_wait_syscall(waiter->pid, SYS_restart_syscall);
	t_waiter_hold(waiter, 'S');
	t_waiter_interrupt(waiter);
}

/* ppoll(), which is all that arm64 has, begins again under its own number. */
#ifdef SYS_poll
TEST_F(blocked, poll_restarted_earlier)
{
	struct pollfd event = { .fd = t_must(eventfd(0, 0)), .events = POLLIN };

	T_BLOCK_IN(W, poll(&event, 1, 1000000));
	t_wait_syscall(W->pid, SYS_poll);
	restart_unwatched(W);
	EXPECT_TRUE(t_waited(W, ST_REASON_POLL, NULL));
}
#endif

TEST_F(blocked, futex_restarted_earlier)
{
	int *word = t_shared(sizeof(*word));

	T_BLOCK_IN(W, syscall(SYS_futex, word, FUTEX_WAIT, 0, &(struct timespec){ 1000 }));
	t_wait_syscall(W->pid, SYS_futex);
	restart_unwatched(W);
	EXPECT_TRUE(t_waited(W, ST_REASON_FUTEX, t_format("futex:%p", word)));
}

TEST_F(blocked, sleep_stopped_and_continued)
{
	int64_t slept;

	T_BLOCK_IN(W, nanosleep(&(struct timespec){ .tv_sec = 1000 }, NULL));
	t_waiter_hold(W, 'S');
	slept = W->held_ns;
	t_must(kill(W->pid, SIGSTOP));
	t_wait_state(W->pid, 'T');
	t_must(kill(W->pid, SIGCONT));
	t_waiter_hold(W, 'S');
	t_waiter_interrupt(W);
	W->held_ns += slept;
	EXPECT_TRUE(t_waited(W, ST_REASON_SLEEP, NULL));
	EXPECT_EQ(0, t_waiter_end(W)->reason_ns[ST_REASON_POLL]);
}

TEST_F(blocked, sigsuspend)
{
	sigset_t none;

	sigemptyset(&none);
	T_BLOCK_IN(W, sigsuspend(&none));
	t_waiter_hold(W, 'S');
	t_waiter_interrupt(W);
	EXPECT_TRUE(t_waited(W, ST_REASON_SIGNAL, NULL));
}

TEST_F(blocked, stopped_by_a_debugger)
{
	T_BLOCK_IN(W, t_must(ptrace(PTRACE_TRACEME, 0, 0, 0)); raise(SIGSTOP));
	t_waiter_hold(W, 't');
	t_must(ptrace(PTRACE_DETACH, W->pid, 0, 0));
	EXPECT_TRUE(t_waited(W, ST_REASON_STOPPED, NULL));
}

TEST_F(blocked, frozen_cgroup)
{
	const char *cgroup = t_cgroup_new(T_CGROUP_ROOT, NULL);

	t_cgroup_set(cgroup, "cgroup.freeze", "1");
	T_BLOCK_IN(W, t_cgroup_move(cgroup, 0));
	t_waiter_hold(W, 'S');
	t_cgroup_set(cgroup, "cgroup.freeze", "0");
	EXPECT_TRUE(t_waited(W, ST_REASON_STOPPED, NULL));
	rmdir(cgroup);
}

TEST_F(blocked, eventfd)
{
	int fd = t_must(eventfd(0, 0));
	eventfd_t value;

	T_BLOCK_IN(W, t_must(eventfd_read(fd, &value)));
	t_waiter_hold(W, 'S');
	t_must(eventfd_write(fd, 1));
	EXPECT_TRUE(t_waited(W, ST_REASON_UWAIT_OTHER, "anon_inode:\\[eventfd\\]"));
}

T_BLOCKED_MAIN
