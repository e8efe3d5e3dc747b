/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's perf events, on every online CPU. Events that follow a task would be switched with
 * it, which costs a server far more than the samples of unwatched tasks that are thrown away here.
 */
#ifndef ST_SAMPLER_PERF_H
#define ST_SAMPLER_PERF_H

#include <systrace/event.h>

#include "util/containers.h"

struct st_perf_ring {
	int fd;
	struct perf_event_mmap_page *page;
};

struct st_perf {
	ST_ARRAY(struct st_perf_ring) rings;
	size_t ring_size;
	uint64_t lost;
	void *scratch;
};

enum st_perf_kind { ST_PERF_SAMPLE, ST_PERF_MAP, ST_PERF_FORK, ST_PERF_EXEC };

/* What it points to lasts only for the call. */
struct st_perf_event {
	enum st_perf_kind kind;
	uint64_t time;			/* on CLOCK_MONOTONIC */
	uint32_t pid, tid;
	uint32_t parent;		/* of a fork */
	struct systrace_map map;
	/* Of a sample. */
	const uint64_t *kernel;		/* innermost first */
	size_t kernel_count;
	struct st_rec_stack user;	/* reg_count is 0 if it has none; the bytes are apart */
};

typedef int st_perf_fn(void *data, const struct st_perf_event *event, const void *stack_bytes);

/* At a @rate_hz of 0 there are no samples. After a failure there is nothing to close. */
int st_perf_open(struct st_perf *perf, uint32_t rate_hz, uint32_t stack_size);
/* Takes the records up to @until, a CPU at a time. */
int st_perf_read(struct st_perf *perf, uint64_t until, st_perf_fn *take, void *data);
void st_perf_close(struct st_perf *perf);

#endif /* ST_SAMPLER_PERF_H */
