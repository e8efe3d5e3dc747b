/* SPDX-License-Identifier: GPL-2.0 */
/* --stats and --freq. A request that failed counts in "errors" alone. */
#ifndef CLI_IO_STATS_H
#define CLI_IO_STATS_H

#include "base/latency.h"
#include "print/output.h"
#include "request.h"

/* Begins zeroed. */
struct io_stats {
	struct io_kind_stats {
		struct latency latency;
		uint64_t errors, bytes, off_cpu_ns;
	} kinds[REQUEST_KINDS];
};

void io_stats_add(struct io_stats *stats, const struct request *request);
void io_stats_print(const struct io_stats *stats, struct output *out);
void io_stats_print_histograms(const struct io_stats *stats, struct output *out);
void io_stats_free(struct io_stats *stats);

#endif /* CLI_IO_STATS_H */
