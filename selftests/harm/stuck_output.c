// SPDX-License-Identifier: GPL-2.0
/* The tool waits for its output, on a file system that is frozen or that the held process serves. */
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "kselftest_harness.h"
#include "flood.h"
#include "frozen.h"
#include "setups.h"

static bool is_writing(pid_t pid)
{
	long call = t_task_syscall(pid);

	return call == SYS_write || call == SYS_writev;
}

/* Returns when the tool is in a write that no signal ends. */
static struct t_run record_and_freeze(int disk, struct flood *flood, const char *bound)
{
	struct t_run tool = t_start_watching(T_ARGV("systrace", "record", "--ring-size=64k", bound, "-p",
						    t_format("%d", flood->pid)));

	t_wait_syscall(tool.pid, SYS_ppoll);
	t_must(ioctl(disk, FIFREEZE, 0));
	t_flood_order(flood, T_FLOOD_CALLS);
	t_wait_until(is_writing(tool.pid) && t_task_state(tool.pid) == 'D');
	return tool;
}

TEST_F(frozen, the_hold_ends_by_itself)
{
	struct flood *flood = t_flood_start();
	struct t_run tool = record_and_freeze(self->disk, flood, "--max-hold=300ms");
	json_object *report;

	t_flood_await(flood);
	t_must(ioctl(self->disk, FITHAW, 0));
	t_flood_dismiss(flood);
	EXPECT_EQ(0, t_finish(tool).status);
	report = t_tool_json("syscalls", "-i", "systrace.data");
	EXPECT_EQ(T_FLOOD_CALLS, t_json_sum(t_json_get(report, "syscalls"), "calls", "name", "getpgid"));
	EXPECT_LT(0, t_json_int(t_json_get(report, "losses"), "call_events"));
}

TEST_F(frozen, the_hold_ends_when_the_tool_is_killed)
{
	struct flood *flood = t_flood_start();
	struct t_run tool = record_and_freeze(self->disk, flood, "--max-hold=0");

	t_wait_until(t_flood_is_held(flood));
	t_must(kill(tool.pid, SIGKILL));
	t_flood_await(flood);
	EXPECT_EQ('D', t_task_state(tool.pid));
	t_must(ioctl(self->disk, FITHAW, 0));
	EXPECT_EQ(128 + SIGKILL, t_finish(tool).status);
}

FIXTURE(fuse) {
	pid_t server;
	char above[PATH_MAX];
};

static bool is_fuse(const char *path)
{
	struct statfs status;

	t_must(statfs(path, &status));
	return status.f_type == FUSE_SUPER_MAGIC;
}

FIXTURE_SETUP(fuse)
{
	if (t_run("bindfs", "--version").status == 127)
		SKIP(return, "bindfs is not installed");
	if (access("/dev/fuse", F_OK))
		t_run("modprobe", "fuse");
	t_must(chdir(t_scratch()));
	t_must(mkdir("below", 0700));
	t_must(mkdir("above", 0700));
	ASSERT_NE(NULL, realpath("above", self->above));
	self->server = t_start("bindfs", "-f", "below", "above").pid;
	t_wait_until(is_fuse("above"));
}

FIXTURE_TEARDOWN_PARENT(fuse)
{
	umount2(self->above, MNT_FORCE | MNT_DETACH);
}

/* The tool's own writes make more records than the ring holds, and so do the client's. */
static struct t_run trace_the_server(pid_t server, const char *bound)
{
	return t_start_watching(T_ARGV("systrace", "trace", "--ring-size=64k", "--max-stack=8", bound,
				       "-o", "above/trace", "-p", t_format("%d", server)));
}

/* Writes until it is killed, and counts. */
static _Atomic long *start_client(void)
{
	_Atomic long *writes = t_shared(sizeof(*writes));

	if (!t_fork())
		for (int fd = t_must(creat("above/file", 0600));; ++*writes)
			t_must(pwrite(fd, "x", 1, 0));
	return writes;
}

/* Each waits for the other: the server, which has one thread, is held, and the tool writes to it. */
static bool is_deadlocked(pid_t server, pid_t tool)
{
	return is_writing(tool) && t_sleeps_in_module(server) && is_writing(tool);
}

static void see_it_go_on(const _Atomic long *writes)
{
	long before = *writes;

	t_wait_until(*writes > before + 50);
}

TEST_F(fuse, the_hold_ends_by_itself)
{
	struct t_run tool = trace_the_server(self->server, "--max-hold=100ms");
	_Atomic long *writes = start_client();

	t_wait_until(is_deadlocked(self->server, tool.pid));
	see_it_go_on(writes);
	t_must(kill(tool.pid, SIGTERM));
	t_wait_state(tool.pid, 'Z');
	tool = t_finish(tool);
	EXPECT_EQ(0, tool.status);
	EXPECT_NE(NULL, strstr(tool.err, "were held for")) TH_LOG("%s", tool.err);
	EXPECT_NE(NULL, strstr(t_read_file("below/trace", NULL), " pwrite64("));
}

TEST_F(fuse, the_hold_ends_when_the_tool_is_killed)
{
	struct t_run tool = trace_the_server(self->server, "--max-hold=0");
	_Atomic long *writes = start_client();

	t_wait_until(is_deadlocked(self->server, tool.pid));
	t_must(kill(tool.pid, SIGKILL));
	see_it_go_on(writes);
	t_wait_state(tool.pid, 'Z');
}

/* The probes stay attached between the cases. */
T_MAIN("watch=all")
