// SPDX-License-Identifier: GPL-2.0
/*
 * map_and_fault READS: one thread maps and unmaps a page without pause. Another wakes now and then,
 * and reads a byte of /dev/zero into a fresh page beside it. On one CPU, with full preemption, the
 * reader faults and is switched out while the other is halfway through changing the address space.
 */
#include <fcntl.h>
#include <sys/mman.h>

#include "workload.h"

#define PAGES 2048

static size_t page;

static void *remap(void *address)
{
	for (;;) {
		require(mmap(address, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
			address);
		must(munmap(address, page));
	}
	return NULL;
}

int main(int argc, char **argv)
{
	int zero = (int)must(open("/dev/zero", O_RDONLY));
	char *area;

	require(argc == 2);
	page = getpagesize();
	area = mmap(NULL, (PAGES + 3) * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(area != MAP_FAILED);
	must(munmap(area + PAGES * page, 3 * page));
	madvise(area, PAGES * page, MADV_NOHUGEPAGE);
	start_thread(remap, area + (PAGES + 1) * page);
	for (long i = 0; i < number_in(argv[1]); i++) {
		if (i % PAGES == 0)
			must(madvise(area, PAGES * page, MADV_DONTNEED));
		/* Unevenly, so as to catch the other thread at every point. */
		usleep(300 + i * 137 % 400);
		require(read(zero, area + i % PAGES * page, 1) == 1);
	}
	return 0;
}
