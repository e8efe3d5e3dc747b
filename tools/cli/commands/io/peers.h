/* SPDX-License-Identifier: GPL-2.0 */
/* Connections, folded into their far end or their listening end. */
#ifndef CLI_IO_PEERS_H
#define CLI_IO_PEERS_H

#include "analysis/exchanges.h"
#include "filter.h"
#include "session/session.h"

/* Begins zeroed. */
struct io_peers {
	struct st_dict rows;		/* by name and role */
	struct st_map inodes;		/* of the connections that have been counted */
	bool folds;			/* some peer has several connections */

	/* For exchanges. */
	struct st_exchanges exchanges;
	struct st_dict early;		/* by the peer that events give, until the names are final */
	const struct io_filter *filter;
	const struct systrace_timeline *timeline;
};

extern const struct layout io_peers_layout;

/* Before the first event, if exchanges are wanted. Then give it each. */
void io_peers_begin(struct io_peers *peers, const struct io_filter *filter, const struct systrace_timeline *timeline);
void io_peers_visit(struct io_peers *peers, const struct systrace_event *event);

/* What a thread did with a connection. */
struct io_peer_part {
	const struct st_file_use *use;
	const struct st_io *io;
	const struct systrace_counts *errnos;
	uint64_t idle_ns;
};

void io_peers_add(struct io_peers *peers, const struct io_peer_part *part);
void io_peers_print(struct io_peers *peers, struct session *session);
void io_peers_free(struct io_peers *peers);

#endif /* CLI_IO_PEERS_H */
