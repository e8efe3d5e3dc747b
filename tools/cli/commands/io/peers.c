// SPDX-License-Identifier: GPL-2.0
#include "peers.h"

#include <sys/param.h>

#include "report/columns.h"
#include "util/peers.h"

#define USUAL_ROWS 15

struct peer {
	const char *name;
	bool serves;
	uint64_t connections, errors, unanswered;
	uint64_t read_bytes, write_bytes, wait_ns, idle_ns, counted_ns;
	struct latency latency;
	uint32_t file;			/* in io_peers.early: one of its connections */
};

GETTER(role, struct peer, cell_text(row->serves ? "server" : "client"))
GETTER(blocked, struct peer, cell_uint(query->text ? row->counted_ns : row->wait_ns))

#define OF(member) FIELD(struct peer, member)
#define RARE (COLUMN_SPARSE | COLUMN_OPTIONAL)

static const struct column columns[] = {
	{ "name", "PEER", COLUMN_TEXT | COLUMN_CUT, "the far end, or the listening one", OF(name) },
	{ "role", "ROLE", COLUMN_TEXT, "the watched end's: client or server", get_role },
	{ "connections", "CONNS", COLUMN_COUNT, "connections made, tried or accepted", OF(connections) },
	{ "exchanges", "EXCHANGES", COLUMN_COUNT | RARE, "requests that got an answer", OF(latency.count) },
	{ "errors", "ERRORS", COLUMN_COUNT | RARE, "calls that failed, but for EAGAIN and EINTR", OF(errors) },
	{ "read_bytes", "READ", COLUMN_SIZE | COLUMN_SPARSE, "bytes received", OF(read_bytes), .terminal = 110 },
	{ "write_bytes", "WRITTEN", COLUMN_SIZE | COLUMN_SPARSE, "bytes sent", OF(write_bytes), .terminal = 110 },
	{ "mean_ns", "MEAN", COLUMN_TIME | COLUMN_OPTIONAL, LATENCY(struct peer, MEAN) },
	{ "p99_ns", "P99", COLUMN_TIME | COLUMN_OPTIONAL, LATENCY(struct peer, P99) },
	{ "max_ns", "MAX", COLUMN_TIME | COLUMN_OPTIONAL, LATENCY(struct peer, MAX) },
	{ "unanswered", "OPEN", COLUMN_COUNT | RARE, "requests without an answer at the end", OF(unanswered),
	  .terminal = 130 },
	{ "wait_ns", "BLOCKED", COLUMN_TIME | RARE, "the time blocked on it, in polls too", get_blocked },
	{ "idle_ns", "IDLE", COLUMN_TIME | RARE, "the part of that spent waiting for work", OF(idle_ns),
	  .terminal = 130 },
};

const struct layout io_peers_layout = { "peers", COLUMNS(columns) };

static struct peer *peer_of(struct st_dict *rows, const char *name, bool serves)
{
	/* The NUL sets a server's row apart. */
	struct peer *peer = must(st_dict_value(rows, name, strlen(name) + serves, sizeof(*peer)));

	peer->name = name;
	peer->serves = serves;
	peer->latency.precision = LATENCY_FINE;
	return peer;
}

static bool is_wanted(const struct io_peers *peers, const struct st_exchange *exchange)
{
	const struct io_filter *filter = peers->filter;
	uint64_t end = excess(exchange->end, systrace_timeline_info(peers->timeline)->begin);
	const char *comm = systrace_timeline_comm(peers->timeline, exchange->last_tid);

	return end >= filter->begin && end < filter->end && who_has(&filter->who, exchange->last_tid, comm, comm);
}

static int take(const struct st_exchange *exchange, void *data)
{
	struct io_peers *peers = data;
	const struct systrace_file *file = systrace_timeline_file(peers->timeline, exchange->file);
	char name[ST_PEER_MAX];
	struct peer *peer;

	if (!file || !st_peer_name(file->name, exchange->served, name) || !is_wanted(peers, exchange))
		return 0;
	peer = peer_of(&peers->early, name, exchange->served);
	peer->name = NULL;
	peer->file = exchange->file;
	if (exchange->answered)
		latency_add(&peer->latency, exchange->end - exchange->begin);
	else
		peer->unanswered++;
	return 0;
}

void io_peers_begin(struct io_peers *peers, const struct io_filter *filter, const struct systrace_timeline *timeline)
{
	peers->exchanges = (struct st_exchanges){ take, peers };
	peers->filter = filter;
	peers->timeline = timeline;
}

void io_peers_visit(struct io_peers *peers, const struct systrace_event *event)
{
	if (st_exchanges_visit(&peers->exchanges, peers->timeline, event))
		fail_no_memory();
}

void io_peers_add(struct io_peers *peers, const struct io_peer_part *part)
{
	const struct st_file_use *use = part->use;
	struct peer *peer = peer_of(&peers->rows, use->file->peer, use->file->serves);
	void **counted = use->flags & ST_FILE_UNCONNECTED ? NULL : must(st_map_slot(&peers->inodes, use->inode));

	if (counted && *counted != peer) {
		*counted = peer;
		peers->folds |= ++peer->connections > 1;
	}
	peer->errors += part->io->errors;
	st_array_for_each(count, part->errnos)
		peer->errors -= count->key == EAGAIN || count->key == EINTR ? MIN(count->count, peer->errors) : 0;
	peer->read_bytes += part->io->read_bytes;
	peer->write_bytes += part->io->write_bytes;
	peer->wait_ns += part->io->wait_ns;
	peer->idle_ns += part->idle_ns;
}

static void add_exchanges(struct io_peers *peers, const struct systrace_totals *totals)
{
	if (st_exchanges_end(&peers->exchanges))
		fail_no_memory();
	st_dict_for_each(entry, &peers->early) {
		const struct peer *early = entry->value;
		const struct st_file_use *use = st_totals_find_use(totals, early->file);
		const char *name = use && use->file->peer ? use->file->peer : entry->key;
		struct peer *peer = st_dict_get(&peers->rows, name, strlen(name) + early->serves);

		if (!peer && peers->filter->paths.count)
			continue;
		peer = peer ?: peer_of(&peers->rows, name, early->serves);
		latency_merge(&peer->latency, &early->latency);
		peer->unanswered += early->unanswered;
	}
}

/* A server's own exchanges hold those of its backends, so they come after those. */
static int slowest_first(const void *left, const void *right)
{
	const struct peer *a = left, *b = right;

	return ST_COMPARE(a->serves, b->serves) ?: ST_COMPARE(latency_mean(&b->latency), latency_mean(&a->latency)) ?:
	       ST_COMPARE(b->counted_ns, a->counted_ns) ?: strcmp(a->name, b->name);
}

void io_peers_print(struct io_peers *peers, struct session *session)
{
	struct table table = { &io_peers_layout, &session->out, session->options,
			       .limit = options_limit(session->options, USUAL_ROWS), .title = "Peers" };

	ST_ARRAY(struct peer) rows = {};

	if (peers->timeline)
		add_exchanges(peers, session->totals);
	st_dict_for_each(entry, &peers->rows) {
		const struct peer *peer = entry->value;
		struct peer *row;

		/* A listener that nobody came to. */
		if (!peer->connections && !peer->read_bytes && !peer->write_bytes && !peer->errors)
			continue;
		row = must(st_array_push(&rows));
		*row = *peer;
		row->counted_ns = excess(row->wait_ns, session->options->idle ? 0 : row->idle_ns);
	}
	st_array_sort(&rows, slowest_first);
	table_print(&table, rows.items, rows.count);
	st_array_free(&rows);
}

static void free_rows(struct st_dict *rows)
{
	st_dict_for_each(entry, rows)
		latency_free(&((struct peer *)entry->value)->latency);
	st_dict_free(rows);
}

void io_peers_free(struct io_peers *peers)
{
	free_rows(&peers->rows);
	free_rows(&peers->early);
	st_map_free(&peers->inodes);
}
