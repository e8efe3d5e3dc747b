/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Addresses that are named last, from a list in text: a JIT compiler's perf-PID.map, which Java
 * writes only as it exits, or the kernel's symbols, which take long to read. The list is read once
 * and is not kept, so its size costs no memory.
 */
#ifndef ST_SAMPLER_LATE_NAMES_H
#define ST_SAMPLER_LATE_NAMES_H

#include <stdio.h>

#include "util/containers.h"

/* A longer name is cut. */
#define ST_SYMBOL_MAX 1024

struct st_late_name {
	uint64_t address;
	uint32_t frame;
	uint64_t start;		/* of the symbol */
	char *symbol;		/* or NULL */
};

struct st_late_names {
	struct st_late_name *items;
	size_t count, room;
};

/* These sort the names by address, and return 0 or -ENOMEM. Lines that make no sense are skipped. */
int st_late_names_read_map(struct st_late_names *names, FILE *map);
int st_late_names_read_kernel(struct st_late_names *names, FILE *kallsyms);
void st_late_names_free(struct st_late_names *names);

#endif /* ST_SAMPLER_LATE_NAMES_H */
