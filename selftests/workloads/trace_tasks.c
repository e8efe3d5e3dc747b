// SPDX-License-Identifier: GPL-2.0
/*
 * trace_tasks PID1 COMM1 PID2 COMM2 FILE: calls on processes and signals, and their lines.
 * The two processes are not traced, and have FILE as descriptor 40 and /dev/null as 41.
 */
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/kcmp.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#include "trace_expect.h"

static void comparing(char **argv)
{
	long first = strtol(argv[1], NULL, 10), second = strtol(argv[3], NULL, 10);

	CALL(kcmp, first, second, KCMP_FILE, 40L, 41L);
	expect("kcmp(pid1: %ld (%s), pid2: %ld (%s), type: FILE, idx1: 40<%s>, idx2: 41</dev/null>)",
	       first, argv[2], second, argv[4], argv[5]);
	CALL(kcmp, first, 0x3fffffff, KCMP_FILE, 42L, 41L);
	expect("kcmp(pid1: %ld (%s), pid2: 1073741823, type: FILE, idx1: 42, idx2: 41)", first, argv[2]);
	CALL(kcmp, second, first, KCMP_VM, 40L, 41L);
	expect("kcmp(pid1: %ld (%s), pid2: %ld (%s), type: VM)", second, argv[4], first, argv[2]);
}

static void settings(void)
{
	struct rlimit limit = { 0, RLIM_INFINITY };
	struct timespec brief = { 0, 1000 };
	int word = 7;

	CALL(prctl, PR_SET_NAME, "re\tnamed", 1L, 2L, 3L);
	expect("prctl(option: SET_NAME, arg2: \"re\\tnamed\")");
	CALL(prctl, PR_SET_PDEATHSIG, SIGKILL);
	expect("prctl(option: SET_PDEATHSIG, arg2: SIGKILL)");
	CALL(prlimit64, 0, RLIMIT_CORE, &limit, NULL);
	expect("prlimit64(pid: 0, resource: CORE, new_rlim: {cur: 0, max: INFINITY}, old_rlim: NULL)");
	CALL(futex, &word, FUTEX_WAIT_PRIVATE, 7, &brief, 1L, 2L);
	expect("futex(uaddr: %p, op: WAIT|PRIVATE_FLAG, val: 7, utime: 0.000001000s)", &word);
	CALL(futex, &word, FUTEX_WAKE_BITSET, 1, &brief, NULL, -1);
	expect("futex(uaddr: %p, op: WAKE_BITSET, val: 1, val3: 0xffffffff)", &word);
	CALL(clock_gettime, CLOCK_MONOTONIC, &brief);
	expect("clock_gettime(which_clock: MONOTONIC, tp: %ld.%09lds)", brief.tv_sec, brief.tv_nsec);
	brief = (struct timespec){ 1, -1 };
	CALL(clock_nanosleep, CLOCK_REALTIME, TIMER_ABSTIME, &brief, NULL);
	expect("clock_nanosleep(which_clock: REALTIME, flags: ABSTIME, rqtp: {sec: 1, nsec: -1}, rmtp: NULL)");
}

static void on_signal(int number)
{
}

static void signals(void)
{
	unsigned long ignore[] = { (unsigned long)SIG_IGN, SA_RESTART, 0, 1UL << (SIGINT - 1) };
	unsigned long mask = ~(1UL << (SIGUSR1 - 1) | 1UL << 33);

	CALL(rt_sigaction, SIGPIPE, ignore, NULL, 8L);
	expect("rt_sigaction(sig: SIGPIPE, act: {handler: IGN, mask: [INT], flags: RESTART}, oact: NULL, sigsetsize: 8)");
	CALL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, 8L);
	expect("rt_sigprocmask(how: SETMASK, nset: ~[USR1 RT_2], oset: NULL, sigsetsize: 8)");
	signal(SIGUSR1, on_signal);
	CALL(kill, getpid(), SIGUSR1);
	expect("kill(pid: %d (re\\x09named), sig: SIGUSR1)", getpid());
	printf("--- SIGUSR1 {code: SI_USER, pid: %d} ---\n", getpid());
}

static void children(const char *self)
{
	struct clone_args args = { .flags = CLONE_VFORK, .exit_signal = SIGCHLD };
	static const char *const argv[] = { "first", "two words", "", NULL };
	long child = CALL(clone, CLONE_FS | SIGCHLD, NULL, NULL, NULL, NULL);
	siginfo_t info;
	int status;

	if (!child) {
		CALL(execve, self, argv, NULL);
		_exit(1);
	}
	expect("clone(clone_flags: FS|SIGCHLD, newsp: NULL, parent_tidptr: NULL, *)");
	CALL(wait4, -1, &status, __WALL, NULL);
	expect("wait4(upid: -1, stat_addr: [exited with 3], options: __WALL, ru: NULL)");
	/* A line that begins with "~" is another thread's, and so may come anywhere. */
	printf("~execve(filename: \"%s\", argv: [\"first\", \"two words\", \"\"], envp: NULL) = 0\n", self);
	printf("~exit_group(error_code: 3) = ?\n~+++ exited with 3 +++\n");

	child = CALL(clone3, &args, sizeof(args));
	if (!child) {
		CALL(kill, syscall(SYS_getpid), SIGKILL);
		_exit(1);
	}
	expect("clone3(uargs: {flags: VFORK, exit_signal: SIGCHLD, stack: NULL, stack_size: 0}, size: %zu)",
	       sizeof(args));
	CALL(waitid, P_PID, child, &info, WEXITED, NULL);
	expect("waitid(which: PID, upid: %ld, infop: SIGCHLD {code: CLD_KILLED, pid: %ld, status: SIGKILL}, options: WEXITED, ru: NULL)",
	       child, child);
	printf("~+++ killed by SIGKILL +++\n");

	if (!CALL(clone, SIGCHLD, NULL, NULL, NULL, NULL)) {
		CALL(execveat, open(self, O_PATH), "", argv, NULL, AT_EMPTY_PATH);
		_exit(1);
	}
	wait(NULL);
	printf("~execveat(fd: *</*/trace_tasks>, filename: \"\", argv: [\"first\", *], envp: NULL, flags: EMPTY_PATH) = 0\n");
}

int main(int argc, char **argv)
{
	static int *volatile unmapped = (int *)0x10;

	if (argc != 6)
		return 3;
	comparing(argv);
	settings();
	signals();
	children(argv[0]);
	printf("--- SIGSEGV {code: SEGV_MAPERR, addr: 0x10} ---\n+++ killed by SIGSEGV +++\n");
	fflush(stdout);
	return *unmapped;
}
