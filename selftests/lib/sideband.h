/* SPDX-License-Identifier: GPL-2.0 */
/* Writes raw perf_event records, laid out by hand from linux/perf_event.h. */
#ifndef SELFTESTS_SIDEBAND_H
#define SELFTESTS_SIDEBAND_H

#include <linux/perf_event.h>
#include <stdio.h>
#include <systrace/timeline.h>

#define T_SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* The file is in memory. Set pid and tid for the records that follow. */
struct t_sideband {
	FILE *file;
	char path[32];
	uint32_t pid, tid;
};

void t_sideband_open(struct t_sideband *out);
/* "text", if there is any, follows the body. */
void t_sideband_put(struct t_sideband *out, uint64_t time, struct perf_event_header header,
		    const void *body, size_t size, const char *text);
void t_sideband_mmap(struct t_sideband *out, uint64_t time, unsigned int misc,
		     struct systrace_map map);
void t_sideband_exec(struct t_sideband *out, uint64_t time, const char *comm);
/* PERF_RECORD_FORK or PERF_RECORD_EXIT. */
void t_sideband_task(struct t_sideband *out, uint64_t time, uint32_t type, uint32_t creator);
void t_sideband_switch_in(struct t_sideband *out, uint64_t time, uint32_t pid);
/* Closes the file, and makes it a source. Path, size and sample_type are filled in. */
void t_sideband_add(struct t_sideband *out, struct systrace_timeline *timeline,
		    struct systrace_perf_config config);

#endif
