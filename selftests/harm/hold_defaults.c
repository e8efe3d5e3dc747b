// SPDX-License-Identifier: GPL-2.0
/*
 * The bounds that the tool asks of the module. They are read from its request with ptrace, since a
 * busy machine would blur them if they were timed. holds.c shows that the module keeps to them.
 */
#include <fcntl.h>
#include <pty.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

static bool enters_start(pid_t pid, struct __ptrace_syscall_info *call)
{
	t_must(ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(*call), call));
	return call->op == PTRACE_SYSCALL_INFO_ENTRY && call->entry.nr == SYS_ioctl &&
	       (unsigned int)call->entry.args[1] == ST_IOC_START;
}

/* Runs the tool, with "output" as its standard output and error, until it starts its watch. */
static struct st_config request_of(int output, const char *const argv[])
{
	struct __ptrace_syscall_info call;
	struct st_config config;
	pid_t pid = t_fork();
	int status;

	if (!pid) {
		t_must(dup2(output, STDOUT_FILENO));
		t_must(dup2(output, STDERR_FILENO));
		t_must(ptrace(PTRACE_TRACEME, 0, 0, 0));
		t_must(execvp(argv[0], (char *const *)argv));
	}
	t_must(waitpid(pid, &status, 0));
	t_must(ptrace(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_TRACESYSGOOD));
	do {
		t_must(ptrace(PTRACE_SYSCALL, pid, 0, 0));
		t_must(waitpid(pid, &status, 0));
		if (!WIFSTOPPED(status))
			t_die("systrace %s ended without starting a watch", argv[1]);
	} while (!enters_start(pid, &call));
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	t_must(process_vm_readv(pid, &(struct iovec){ &config, sizeof(config) }, 1,
				&(struct iovec){ (void *)call.entry.args[2], sizeof(config) }, 1, 0));
	t_kill(pid);
	if (config.size < sizeof(config))
		t_die("the request has no bounds");
	return config;
}

#define REQUEST(output, ...) request_of(output, T_ARGV("systrace", __VA_ARGS__))

FIXTURE(bound) {
	int file, pipe, terminal;
	char *pid;
};

FIXTURE_SETUP(bound)
{
	int ends[2], master;

	t_must(chdir(t_scratch()));
	self->file = t_must(creat("output", 0600));
	t_must(pipe(ends));
	self->pipe = ends[1];
	t_must(openpty(&master, &self->terminal, NULL, NULL, NULL));
	self->pid = t_format("%d", t_sleeper());
}

FIXTURE_TEARDOWN(bound) { }

TEST_F(bound, a_second_for_a_running_process)
{
	EXPECT_EQ(T_SECOND, REQUEST(self->pipe, "trace", "-p", self->pid).max_hold_ns);
	EXPECT_EQ(T_SECOND, REQUEST(self->file, "record", "-p", self->pid).max_hold_ns);
}

TEST_F(bound, ten_seconds_for_a_command)
{
	EXPECT_EQ(10 * T_SECOND, REQUEST(self->file, "trace", "true").max_hold_ns);
	EXPECT_EQ(10 * T_SECOND, REQUEST(self->terminal, "record", "true").max_hold_ns);
	/* It writes nothing until the command has ended. */
	EXPECT_EQ(10 * T_SECOND, REQUEST(self->pipe, "why", "true").max_hold_ns);
}

TEST_F(bound, none_for_a_command_whose_trace_is_being_read)
{
	EXPECT_EQ(0, REQUEST(self->pipe, "trace", "true").max_hold_ns);
	EXPECT_EQ(0, REQUEST(self->terminal, "trace", "true").max_hold_ns);
	EXPECT_EQ(0, REQUEST(self->pipe, "record", "-o", "-", "true").max_hold_ns);
}

TEST_F(bound, as_given)
{
	struct st_config none = REQUEST(self->file, "trace", "--max-hold", "0", "-p", self->pid);
	struct st_config both = REQUEST(self->pipe, "trace", "--max-hold", "250ms", "-d", "7", "true");

	EXPECT_EQ(0, none.max_hold_ns);
	EXPECT_EQ(0, none.hold_until_ns);
	EXPECT_EQ(250 * T_MS, both.max_hold_ns);
	/* The tool has a moment to stop the watch itself, which loses nothing. */
	EXPECT_LE(7 * T_SECOND, both.hold_until_ns);
	EXPECT_GE(7 * T_SECOND + 250 * T_MS, both.hold_until_ns);
}

T_MAIN("watch=none")
