// SPDX-License-Identifier: GPL-2.0
/* uproctrace's files. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct systrace_timeline *timeline = systrace_timeline_new();

	if (!systrace_timeline_add_upt(timeline, fuzz_file(data, size), SYSTRACE_PRIMARY))
		fuzz_run(timeline);
	systrace_timeline_free(timeline);
	return 0;
}
