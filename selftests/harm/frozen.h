/* SPDX-License-Identifier: GPL-2.0 */
/* The fixture "frozen": a case runs on the scratch disk, which it may freeze. */
#ifndef SELFTESTS_FROZEN_H
#define SELFTESTS_FROZEN_H

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include "kselftest_harness.h"
#include "testlib.h"

FIXTURE(frozen) { int disk; };

FIXTURE_SETUP(frozen)
{
	if (!getenv("SYSTRACE_GUEST"))
		SKIP(return, "only a guest's scratch disk is frozen");
	t_must(chdir(t_scratch()));
	self->disk = t_must(open(".", O_RDONLY));
}

/* In the parent, which outlives a case that dies. */
FIXTURE_TEARDOWN_PARENT(frozen)
{
	int disk = open(getenv("SYSTRACE_SCRATCH") ?: "", O_RDONLY);

	if (getenv("SYSTRACE_GUEST"))
		ioctl(disk, FITHAW, 0);
	close(disk);
}

#endif
