// SPDX-License-Identifier: GPL-2.0
/* A program's perf-PID.map, and the kernel's list of symbols. */
#include <string.h>

#include "fuzz.h"
#include "sampler/late_names.h"

static void name_by(int (*read_list)(struct st_late_names *names, FILE *list), const char *path)
{
	struct st_late_names names = { 0 };
	FILE *list = fopen(path, "re");

	for (uint64_t address = UINT64_MAX; address; address >>= 2)
		require(!st_array_append(&names, { .address = address }));
	require(list && !read_list(&names, list));
	st_array_for_each(name, &names)
		require(!name->symbol || (name->start <= name->address && strlen(name->symbol) < ST_SYMBOL_MAX));
	st_late_names_free(&names);
	fclose(list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(data, size);

	name_by(st_late_names_read_map, path);
	name_by(st_late_names_read_kernel, path);
	return 0;
}
