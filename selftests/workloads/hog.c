// SPDX-License-Identifier: GPL-2.0
/*
 * Takes memory until it is killed. The kernel fills each piece within one call, so the OOM killer comes soon.
 * A program that must fault its own code back in for each page can keep a machine thrashing for minutes instead.
 */
#include <sys/mman.h>

#include "workload.h"

int main(void)
{
	for (;;)
		require(mmap(NULL, 16 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED);
}
