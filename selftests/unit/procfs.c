// SPDX-License-Identifier: GPL-2.0
/* The arguments of a process that is older than the watch, when it ends while they are read. */
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "sources/record/survey.h"
#include "systrace.h"
#include "testlib.h"

#define LONG_WORD 20000

static pid_t victim;
static int wait_flags;

/* Stands in for libc's, to end the victim after the first read. */
ssize_t read(int fd, void *buf, size_t nbytes)
{
	ssize_t got = syscall(SYS_read, fd, buf, nbytes);
	siginfo_t info;

	if (victim) {
		t_must(kill(victim, SIGKILL));
		t_must(waitid(P_PID, victim, &info, WEXITED | wait_flags));
		victim = 0;
	}
	return got;
}

static pid_t start_sleeper(void)
{
	pid_t pid = t_start("sleep", t_format("%0*d", LONG_WORD, 1000)).pid;

	t_wait_until(strstr(t_read_file(t_format("/proc/%d/stat", pid), NULL), "(sleep) S"));
	return pid;
}

static size_t length_of_arguments(pid_t pid)
{
	struct st_records records = { .tid = pid };
	size_t length = 0;

	st_procfs_describe(&records, 1, ST_EVENTS_PROCESS);
	for (size_t at = 0; at < records.size;) {
		const struct st_rec_text *text = (const void *)(records.bytes + at);

		if (text->h.flags == ST_TEXT_ARGV)
			length += text->length;
		at += text->h.size;
	}
	st_records_free(&records);
	return length;
}

TEST(a_live_process_has_them_whole)
{
	pid_t pid = start_sleeper();

	EXPECT_EQ(sizeof("sleep") + LONG_WORD + 1, length_of_arguments(pid));
	t_kill(pid);
}

TEST(one_that_exits_meanwhile_has_none)
{
	wait_flags = WNOWAIT;
	victim = start_sleeper();
	EXPECT_EQ(0, length_of_arguments(victim));
	EXPECT_EQ(0, victim);
}

TEST(one_that_is_reaped_meanwhile_has_none)
{
	victim = start_sleeper();
	EXPECT_EQ(0, length_of_arguments(victim));
	EXPECT_EQ(0, victim);
}

TEST_HARNESS_MAIN
