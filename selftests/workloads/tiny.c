// SPDX-License-Identifier: GPL-2.0
/* The smallest program: it exits at once, without starting the C library. */
#include <sys/syscall.h>
#include <unistd.h>

void _start(void)
{
	syscall(SYS_exit_group, 0);
}
