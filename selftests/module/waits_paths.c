// SPDX-License-Identifier: GPL-2.0
/* Waits in calls that have a path, or a file that is no longer in the table. */
#include <fcntl.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "setups.h"
#include "slow_fs.h"
#include "waiter.h"

T_BLOCKED_FIXTURE

#define W (&self->waiter)

/* The arguments of a call that began before the watch cannot be read. */
static bool waited_for(struct t_waiter *waiter, const struct t_slow_fs *fs, const char *leaf)
{
	t_slow_fs_await(fs);
	t_waiter_hold(waiter, 'S');
	t_slow_fs_answer(fs);
	return t_waited(waiter, ST_REASON_METADATA,
			waiter->from == T_FROM_ASLEEP ? NULL : t_format("%s/%s", fs->folder, leaf));
}

TEST_F(blocked, open)
{
	struct t_slow_fs fs = t_slow_fs_mount(FUSE_OPEN);
	const char *path = t_format("%s/file", fs.folder);

	T_BLOCK_IN(W, t_must(close(t_must(open(path, O_RDONLY)))));
	EXPECT_TRUE(waited_for(W, &fs, "file"));
}

TEST_F(blocked, stat_in_the_working_directory)
{
	struct t_slow_fs fs = t_slow_fs_mount(FUSE_LOOKUP);
	struct stat status;

	t_must(chdir(fs.folder));
	T_BLOCK_IN(W, t_must(stat("./here", &status)));
	EXPECT_TRUE(waited_for(W, &fs, "here"));
}

TEST_F(blocked, unlink_that_fails_under_a_descriptor)
{
	struct t_slow_fs fs = t_slow_fs_mount(FUSE_UNLINK);
	int folder = t_must(open(fs.folder, O_PATH));

	T_BLOCK_IN(W, unlinkat(folder, "kept", 0));
	EXPECT_TRUE(waited_for(W, &fs, "kept"));
}

TEST_F(blocked, close)
{
	struct t_slow_fs fs = t_slow_fs_mount(FUSE_FLUSH);
	const char *path = t_format("%s/file", fs.folder);

	/* Nothing tells what a close that began before the watch is closing. */
	if (W->from == T_FROM_ASLEEP)
		W->from = T_FROM_RUNNING;
	T_BLOCK_IN(W, t_must(close(t_must(open(path, O_RDONLY)))));
	EXPECT_TRUE(waited_for(W, &fs, "file"));
}

T_BLOCKED_MAIN
