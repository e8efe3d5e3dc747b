// SPDX-License-Identifier: GPL-2.0
/* Copying a thread's stack and arguments changes no figure: not in any watch, nor the kernel's own. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

#define COMM "copied-from"
#define STACK_SIZE (256 << 10)
#define NAPS 10

/* What the subject's second thread saw. */
static struct seen {
	_Atomic pid_t tid;
	long faults;
	uintptr_t untouched;

	sem_t go, done;
} *seen;

static long faults_so_far(void)
{
	struct rusage usage;

	t_must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_minflt + usage.ru_majflt;
}

/* /dev/null does not read what it is given. */
static void nap_and_write(int null, const char *unread)
{
	T_TIMES(NAPS)
		t_sleep(10 * T_MS);
	t_must(write(null, unread, 64));
}

/*
 * Above its stack lies a page that was never touched, which it also writes from, and above that a
 * page that cannot be read. After one round for practice, it has no page left to fault in.
 */
static void *subject_thread(void *untouched)
{
	int null = t_must(open("/dev/null", O_WRONLY));

	seen->tid = gettid();
	seen->untouched = (uintptr_t)untouched;
	for (;;) {
		t_must(sem_wait(&seen->go));
		seen->faults = -faults_so_far();
		nap_and_write(null, untouched);
		seen->faults += faults_so_far();
		t_must(sem_post(&seen->done));
	}
	return NULL;
}

static _Noreturn void subject(void)
{
	size_t page = getpagesize();
	char *stack = mmap(NULL, STACK_SIZE + 2 * page, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_attr_t attributes;
	pthread_t thread;

	t_must(prctl(PR_SET_NAME, COMM));
	t_must(mprotect(stack + STACK_SIZE + page, page, PROT_NONE));
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, STACK_SIZE);
	t_must(-pthread_create(&thread, &attributes, subject_thread, stack + STACK_SIZE));
	pthread_join(thread, NULL);
	_exit(0);
}

static void run_a_round(void)
{
	t_must(sem_post(&seen->go));
	t_must(sem_wait(&seen->done));
	t_wait_syscall(seen->tid, SYS_futex);
}

static bool is_mapped(pid_t pid, uintptr_t address)
{
	int pagemap = t_must(open(t_format("/proc/%d/pagemap", pid), O_RDONLY));
	uint64_t entry = 0;

	t_must(pread(pagemap, &entry, sizeof(entry), (off_t)(address / getpagesize() * sizeof(entry))));
	return entry >> 63;
}

/* The line of `systrace metrics` for the subject's time in page faults. */
static char *faults_metric(void)
{
	char *line = strstr(t_run("systrace", "metrics").out, "command=\"" COMM "\",bucket=\"faults\"}");

	if (!line)
		t_die("the metrics lack " COMM);
	return strsep(&line, "\n");
}

TEST(stacks_and_arguments_are_copied_without_a_fault)
{
	const struct st_rec_thread *thread;
	struct t_totals totals;
	struct t_run recorder;
	json_object *own;
	char *metric;
	int watch;
	pid_t pid;

	t_must(chdir(t_scratch()));
	seen = t_shared(sizeof(*seen));
	t_must(sem_init(&seen->go, true, 0));
	t_must(sem_init(&seen->done, true, 0));
	pid = t_fork();
	if (!pid)
		subject();
	run_a_round();
	t_wait_syscall(pid, SYS_futex);

	watch = t_watch_pid(pid, ST_COLLECT_PAGES);
	run_a_round();
	ASSERT_EQ(0, t_thread(t_watch_end(watch), seen->tid)->usage.pages_allocated)
		TH_LOG("it allocates even when nothing is copied");

	metric = faults_metric();
	recorder = t_start_watching(T_ARGV("systrace", "record", "--max-stack=12", "--strings=64",
					   "-p", t_format("%d", pid)));
	watch = t_watch_pid(pid, ST_COLLECT_PAGES);
	run_a_round();
	totals = t_watch_end(watch);
	t_must(kill(recorder.pid, SIGTERM));
	ASSERT_EQ(0, t_finish(recorder).status);

	/* The kernel's account. */
	EXPECT_EQ(0, seen->faults);
	EXPECT_FALSE(is_mapped(pid, seen->untouched));
	/* An overlapping watch. */
	thread = t_thread(totals, seen->tid);
	EXPECT_EQ(0, thread->usage.min_flt + thread->usage.maj_flt);
	EXPECT_EQ(0, thread->usage.pages_allocated);
	EXPECT_EQ(0, thread->reason_ns[ST_REASON_FAULT]) t_describe(totals, seen->tid);
	EXPECT_LT(0, thread->reason_ns[ST_REASON_SLEEP]);
	/* The machine-wide watch. */
	EXPECT_STREQ(metric, faults_metric());
	/* The watch that copied. */
	own = t_json_get(t_tool_json("time", "-i", "systrace.data"), "tasks");
	EXPECT_EQ(0, t_json_sum(own, "faults_ns", NULL, NULL));
	EXPECT_NE(NULL, strstr(t_run("systrace", "trace", "-i", "systrace.data", "--max-stack=12").out,
			       "clock_nanosleep (/"));
}

T_MAIN("watch=all")
