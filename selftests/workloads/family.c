// SPDX-License-Identifier: GPL-2.0
/*
 * usage: family MODE [ARGS...]
 * Makes processes in known ways. What the kernel told it goes to the file $FAMILY_LOG,
 * as lines of "key value".
 */
#include <err.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "workload.h"

#define MIB (1L << 20)

static char *self;

static void note(const char *key, long value)
{
	int fd = (int)must(open(getenv("FAMILY_LOG") ?: "/dev/null", O_WRONLY | O_APPEND | O_CREAT,
				0644));

	dprintf(fd, "%s %ld\n", key, value);
	close(fd);
}

static _Noreturn void become(const char *mode, const char *argument)
{
	execl(self, self, mode, argument, NULL);
	err(EXIT_BROKEN, "exec");
}

static void reap(const char *key, pid_t pid)
{
	must(waitpid(pid, NULL, 0));
	note(key, pid);
}

static int do_exit(char **args)
{
	note("self", getpid());
	return (int)number_in(args[0]);
}

/* Child i writes i + 1 bytes, and exits with i % 100. */
static int do_many(char **args)
{
	const int null = (int)must(open("/dev/null", O_WRONLY));
	const long count = number_in(args[0]);
	static char bytes[MIB];

	for (long i = 0; i < count; i++) {
		if (!must_fork())
			_exit(write(null, bytes, i + 1) == i + 1 ? (int)(i % 100) : EXIT_BROKEN);
		must(wait(NULL));
	}
	return 0;
}

static void *exec_after(void *main_thread)
{
	pthread_join(*(pthread_t *)main_thread, NULL);
	become("exit", "7");
}

static int do_thread_exec(char **args)
{
	static pthread_t main_thread, second;
	pid_t pid = must_fork();

	if (!pid) {
		main_thread = pthread_self();
		if (pthread_create(&second, NULL, exec_after, &main_thread))
			_exit(EXIT_BROKEN);
		pthread_exit(NULL);
	}
	reap("child", pid);
	return 0;
}

static void *count_after(void *main_thread)
{
	pthread_join(*(pthread_t *)main_thread, NULL);
	for (long turn = 0; !usleep(50000); turn++)
		note("turn", turn);
	return NULL;
}

/* The first thread ends, and a second goes on until it is killed. */
static int do_leaderless(char **args)
{
	static pthread_t main_thread, second;

	main_thread = pthread_self();
	require(!pthread_create(&second, NULL, count_after, &main_thread));
	pthread_exit(NULL);
}

static int do_reuse(char **args)
{
	pid_t pid = must_fork();
	struct clone_args again = {
		.exit_signal = SIGCHLD,
		.set_tid = (uintptr_t)&pid,
		.set_tid_size = 1,
	};

	if (!pid)
		become("exit", "1");
	reap("child", pid);
	if (!must(syscall(SYS_clone3, &again, sizeof(again))))
		become("exit", "2");
	reap("again", pid);
	return 0;
}

static int do_double_fork(char **args)
{
	const pid_t top = getpid();
	pid_t pid;

	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	pid = must_fork();
	if (!pid) {
		if (must_fork())
			_exit(0);
		while (getppid() != top)
			usleep(1000);
		become("exit", "5");
	}
	reap("child", pid);
	note("grandchild", must(wait(NULL)));
	return 0;
}

static int do_endings(char **args)
{
	pid_t pid = must_fork();

	if (!pid)
		become("exit", "3");
	reap("static", pid);
	pid = must_fork();
	if (!pid) {
		syscall(SYS_execveat, open(self, O_PATH | O_CLOEXEC), "",
			(const char *[]){ "by-descriptor", "exit", "4", NULL }, environ, AT_EMPTY_PATH);
		_exit(EXIT_BROKEN);
	}
	reap("execveat", pid);
	pid = must_fork();
	if (!pid)
		_exit(5);
	reap("underscore", pid);
	pid = must_fork();
	if (!pid)
		_exit(pause());
	kill(pid, SIGKILL);
	reap("killed", pid);
	return 0;
}

/* Uses some of everything that getrusage counts. With a second argument, then execs. */
static int do_work(char **args)
{
	char *memory = mmap(NULL, 16 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const int fd = (int)must(open(args[0], O_RDWR | O_CREAT | O_DIRECT, 0600));
	struct timespec used;

	madvise(memory, 16 * MIB, MADV_NOHUGEPAGE);
	memset(memory, 1, 16 * MIB);
	must(pwrite(fd, memory, MIB, 0));
	must(pread(fd, memory, MIB / 2, 0));
	must(write(fd, mmap(NULL, MIB, PROT_READ, MAP_SHARED, fd, 0) + MIB / 2, 4096));
	for (int i = 0; i < 30; i++)
		usleep(2000);
	do
		clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	while (!used.tv_sec && used.tv_nsec < 200000000);
	if (args[1])
		become("exit", "0");
	return 0;
}

static long to_ns(struct timeval time)
{
	return time.tv_sec * 1000000000L + time.tv_usec * 1000L;
}

/* Runs do_work() in a child, and notes its usage under the names that `tree` uses. */
static int do_usage(char **args)
{
	struct rusage usage;
	pid_t pid = must_fork();

	if (!pid) {
		execl(self, self, "work", args[0], args[1], NULL);
		_exit(EXIT_BROKEN);
	}
	must(wait4(pid, NULL, 0, &usage));
	note("child", pid);
	note("user_ns", to_ns(usage.ru_utime));
	note("sys_ns", to_ns(usage.ru_stime));
	note("max_rss_kb", usage.ru_maxrss);
	note("min_flt", usage.ru_minflt);
	note("maj_flt", usage.ru_majflt);
	note("in_block", usage.ru_inblock);
	note("ou_block", usage.ru_oublock);
	note("n_v_csw", usage.ru_nvcsw);
	note("n_iv_csw", usage.ru_nivcsw);
	return 0;
}

/* A child makes a sibling. */
static int do_clone_parent(char **args)
{
	pid_t pid = must_fork();

	if (!pid) {
		if (!must(syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0L, 0L, 0L, 0L))) {
			note("sibling", getpid());
			note("its_parent", getppid());
		}
		_exit(0);
	}
	reap("child", pid);
	must(wait(NULL));
	return 0;
}

static void *make_resident(long size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	require(memory != MAP_FAILED);
	return memory;
}

/* Its peak of this many MiB is over before it exits. */
static int do_touch(char **args)
{
	const long size = number_in(args[0]) * MIB;

	return (int)must(munmap(make_resident(size), size));
}

/* A large process starts a small program by fork and by vfork, and then becomes one. */
static int do_large(char **args)
{
	char *const small[] = { self, "touch", "8", NULL };
	pid_t pid;

	make_resident(48 * MIB);
	pid = must_fork();
	if (!pid)
		become("touch", "8");
	await_child(pid);
	require(!posix_spawn(&pid, self, NULL, NULL, small, environ));
	await_child(pid);
	become("touch", "8");
}

static void note_cpu(const char *key)
{
	struct timespec used;

	must(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used));
	note(key, used.tv_sec * 1000000000L + used.tv_nsec);
}

/* Execs itself again and again, each time at another distance from the scheduler's tick. */
static int do_execs(char **args)
{
	const long left = number_in(args[0]);
	char next[24];

	if (args[1])
		note_cpu(args[1]);
	for (long long end = now_ns() + left % 2 * left * 300000; now_ns() < end;)
		;
	snprintf(next, sizeof(next), "%ld", left - 1);
	if (left)
		become("execs", next);
	note_cpu("last");
	return 0;
}

/* Prints all that a rerun has to get right. */
static int do_show(char **args)
{
	char *folder = getcwd(NULL, 0);

	printf("[%s] [%s] [%s]", folder, args[-2], getenv("FAMILY_SECRET") ?: "");
	while (*args)
		printf(" [%s]", *args++);
	free(folder);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(char **args);
		int needs;
	} modes[] = {
		{ "exit", do_exit, 1 }, { "many", do_many, 1 }, { "thread-exec", do_thread_exec },
		{ "reuse", do_reuse }, { "double-fork", do_double_fork }, { "endings", do_endings },
		{ "work", do_work, 1 }, { "usage", do_usage, 1 }, { "show", do_show },
		{ "clone-parent", do_clone_parent }, { "touch", do_touch, 1 }, { "large", do_large },
		{ "execs", do_execs, 1 }, { "leaderless", do_leaderless },
	};

	self = argv[0];
	for (size_t i = 0; i < sizeof(modes) / sizeof(modes[0]); i++)
		if (argc >= 2 + modes[i].needs && !strcmp(argv[1], modes[i].name))
			return modes[i].run(argv + 2);
	errx(EXIT_BROKEN, "usage: family MODE [ARGS...]");
}
