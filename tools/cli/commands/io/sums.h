/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of --usage and --pages: from the module's counters, or else from requests. */
#ifndef CLI_IO_SUMS_H
#define CLI_IO_SUMS_H

#include "base/types.h"
#include "peers.h"

/* --by */
enum io_grouping { GROUP_BY_PROCESS, GROUP_BY_COMMAND, GROUP_BY_FILE, GROUP_BY_PEER };

struct io_row {
	/* Each is NULL if the row sums several, and "name" if the row is not a file. */
	const struct systrace_process *process;
	const char *comm;
	const char *name;
	const char *host_name, *label;	/* as in struct systrace_file_total; "label" may be NULL */
	enum st_type type;
	bool connection;		/* it has a peer */
	struct st_io io;
	uint64_t idle_ns, idle_io_ns;	/* the parts of io.wait_ns and io.io_ns that were waits for work */
	struct st_file_pages pages;
	struct systrace_counts errnos;
	uint64_t read_bytes[MEDIA], write_bytes[MEDIA];
	int64_t pages_allocated, pages_freed;
	uint64_t weight;	/* what it is sorted by */
	size_t serial;
};

struct io_rows {
	struct st_dict index;

	ST_ARRAY(struct io_row *) list;
};

/* Set "grouping", and zero the rest. */
struct io_sums {
	enum io_grouping grouping;
	struct io_rows types, processes, files;
	struct io_peers peers;
	struct st_dict requests;	/* by process and file id, until the names are final */
	/* The totals that are WHO_AT_TIMES: of files, and of the pages that threads allocated. */
	uint64_t renamed, renamed_threads;
};

void io_sums_add_request(struct io_sums *sums, const struct request *request);
/* One of these fills in the rows, which point into the totals and the timeline. */
void io_sums_from_requests(struct io_sums *sums, const struct systrace_totals *totals,
			   const struct io_filter *filter);
void io_sums_from_counters(struct io_sums *sums, const struct systrace_totals *totals,
			   const struct io_filter *filter);
void io_sums_free(struct io_sums *sums);

#endif /* CLI_IO_SUMS_H */
