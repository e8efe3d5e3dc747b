/* SPDX-License-Identifier: GPL-2.0 */
/* A FUSE file system that the test itself serves, and so can keep waiting. */
#ifndef SELFTESTS_SLOW_FS_H
#define SELFTESTS_SLOW_FS_H

#include <linux/fuse.h>

#include "testlib.h"

struct t_slow_fs {
	char *folder;		/* any name in it is one empty file, and nothing is cached */
	int asked, release;
};

/* Mounts it in a namespace of the caller's own. The first request of that kind gets no answer yet. */
struct t_slow_fs t_slow_fs_mount(enum fuse_opcode held);
/* Returns when that request has come. */
void t_slow_fs_await(const struct t_slow_fs *fs);
void t_slow_fs_answer(const struct t_slow_fs *fs);

#endif
