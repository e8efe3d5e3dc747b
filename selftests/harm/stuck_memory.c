// SPDX-License-Identifier: GPL-2.0
/* The watched process's memory lock is stuck behind a frozen file system, so `ps` would hang on it. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "frozen.h"
#include "setups.h"

struct victim {
	_Atomic pid_t faulter, waiter;
	_Atomic bool ready, may_fault;
	char *page;
};

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;

static void *fault(void *argument)
{
	struct victim *victim = argument;

	victim->faulter = gettid();
	t_wait_until(victim->may_fault);
	*victim->page = 1;
	return NULL;
}

/* The owner of its mutex is in the memory that cannot be read. */
static void *wait_for_mutex(void *argument)
{
	((struct victim *)argument)->waiter = gettid();
	pthread_mutex_lock(&held);
	return NULL;
}

/* A write to a mapped page waits for the thaw, and an munmap for that write. */
static pid_t start_victim(int disk)
{
	struct victim *victim = t_shared(sizeof(*victim));
	int fd = t_must(open(t_cold_file(1 << 16), O_RDWR)), go[2];
	pthread_t thread;
	pid_t pid;

	t_must(pipe(go));
	pid = t_fork();
	if (!pid) {
		victim->page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		pthread_mutex_lock(&held);
		t_must(-pthread_create(&thread, NULL, fault, victim));
		t_must(-pthread_create(&thread, NULL, wait_for_mutex, victim));
		victim->ready = true;
		t_receive(go[0]);
		t_must(munmap(victim->page, 1));
		_exit(0);
	}
	t_wait_until(victim->ready && victim->faulter && victim->waiter);
	t_wait_syscall(victim->waiter, SYS_futex);
	t_must(ioctl(disk, FIFREEZE, 0));
	victim->may_fault = true;
	t_wait_until(strstr(t_read_file(t_format("/proc/%d/stack", victim->faulter), NULL), "page_mkwrite"));
	t_send(go[1]);
	t_wait_until(t_task_syscall(pid) == SYS_munmap && t_task_state(pid) == 'D');
	return pid;
}

static json_object *report_on(pid_t pid, const char *command)
{
	return t_tool_json(command, "-d", "300ms", "-p", t_format("%d", pid));
}

static int64_t unread(json_object *report)
{
	return t_json_int(t_json_get(report, "losses"), "process_details");
}

TEST_F(frozen, each_report_ends_and_says_what_it_could_not_read)
{
	const char *recording = t_format("/dev/shm/stuck-%d", getpid());
	pid_t pid = start_victim(self->disk);
	json_object *report = report_on(pid, "time");

	EXPECT_EQ(3, json_object_array_length(t_json_get(report, "tasks")));
	EXPECT_LT(0, unread(report_on(pid, "tree")));
	report = report_on(pid, "why");
	EXPECT_LT(0, unread(report));
	EXPECT_EQ(1, t_json_int(report, "deadlocks_unexamined"));
	EXPECT_EQ(1, t_json_int(report_on(pid, "locks"), "deadlocks_unexamined"));
	ASSERT_EQ(0, t_run("systrace", "record", "-d", "300ms", "-o", recording, "-p", t_format("%d", pid)).status);
	EXPECT_LT(0, unread(t_tool_json("tree", "-i", recording)));
	unlink(recording);
	/* It was stuck throughout. */
	EXPECT_EQ(SYS_munmap, t_task_syscall(pid));
	t_must(ioctl(self->disk, FITHAW, 0));
	t_reap_ok(pid);
}

T_MAIN("watch=none")
