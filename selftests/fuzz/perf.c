// SPDX-License-Identifier: GPL-2.0
/* Raw perf_event records, after two bytes that choose the sample type and the clock. */
#include <linux/perf_event.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct systrace_perf_config config = { .size = sizeof(config), .role = SYSTRACE_PRIMARY };
	struct systrace_timeline *timeline;

	if (size < 2)
		return 0;
	config.sample_type = PERF_SAMPLE_TIME | data[0] | (data[0] & 1 ? PERF_SAMPLE_IDENTIFIER : 0);
	config.time_mult = data[1] >> 6;
	config.time_shift = data[1] & 63;
	config.sysroot = data[1] & 1 ? "/sysroot" : NULL;
	config.path = fuzz_file(data + 2, size - 2);
	timeline = systrace_timeline_new();
	if (!systrace_timeline_add_perf(timeline, &config))
		fuzz_run(timeline);
	systrace_timeline_free(timeline);
	return 0;
}
