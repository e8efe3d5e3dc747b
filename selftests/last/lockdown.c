// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel lockdown. It cannot be lowered again, and a locked kernel refuses an unsigned
 * module: so this loads the module first, and is the last test of its boot.
 */
#include <fcntl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"

static bool lock_down(const char *level)
{
	return getenv("SYSTRACE_GUEST") && !access(LOCKDOWN, W_OK) &&
	       !t_write_file(LOCKDOWN, "%s", level);
}

TEST(integrity_allows_everything)
{
	struct t_table tasks;
	int watch;

	if (!lock_down("integrity"))
		SKIP(return, "needs a throw-away kernel that has lockdown");
	watch = t_watch_pid(getpid(), ST_COLLECT_CALLS);
	t_call_getpgid(5);
	EXPECT_EQ(5, t_calls(t_watch_end(watch), getpid(), SYS_getpgid));
	tasks = t_table_read("tasks");
	EXPECT_EQ(1, t_table_count(&tasks, "tid=%d", getpid()));
}

TEST(confidentiality_refuses_everything)
{
	static const char *const tables[] = { "tasks", "fds", "syscalls", "waits", "reasons", "stats" };
	struct t_run tool;

	if (!lock_down("confidentiality"))
		SKIP(return, "needs a throw-away kernel that has lockdown");
	EXPECT_EQ(-EPERM, t_watch_try((struct st_config){}));
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		EXPECT_EQ(-1, open(t_format(T_TABLES "%s", tables[i]), O_RDONLY));
		EXPECT_EQ(EPERM, errno);
	}
	tool = t_run("systrace", "time", "true");
	EXPECT_EQ(125, tool.status);
	EXPECT_NE(NULL, strstr(tool.err, "lockdown"))
		TH_LOG("%s", tool.err);
	t_module_unload();
}

T_MAIN("")
