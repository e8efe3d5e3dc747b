/* SPDX-License-Identifier: GPL-2.0 */
/* --stats and --freq. A request that failed counts in "errors" alone. */
#ifndef CLI_IO_STATS_H
#define CLI_IO_STATS_H

#include "base/latency.h"
#include "print/table.h"
#include "request.h"
#include "session/session.h"

/* Begins zeroed. */
struct io_stats {
	struct io_kind_stats {
		const char *name;	/* NULL if there was no such request */
		const char *plural;
		struct latency latency;
		uint64_t errors, bytes, off_cpu_ns;
	} kinds[REQUEST_KINDS];
};

extern const struct layout io_stats_layout, io_freq_layout;

void io_stats_add(struct io_stats *stats, const struct request *request);
void io_stats_print(const struct io_stats *stats, struct session *session);
void io_stats_print_histograms(const struct io_stats *stats, struct session *session);
void io_stats_free(struct io_stats *stats);

#endif /* CLI_IO_STATS_H */
