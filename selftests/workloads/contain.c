// SPDX-License-Identifier: GPL-2.0
/* contain ROOT COMMAND...: runs the command with that folder as the root of its own mounts, as runc does. */
#include <sched.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "workload.h"

int main(int argc, char **argv)
{
	require(argc > 2);
	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(mount(argv[1], argv[1], NULL, MS_BIND, NULL));
	must(chdir(argv[1]));
	must(syscall(SYS_pivot_root, ".", "."));
	must(umount2(".", MNT_DETACH));
	must(chdir("/"));
	return (int)must(execv(argv[2], argv + 2));
}
