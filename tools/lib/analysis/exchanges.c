// SPDX-License-Identifier: GPL-2.0
#include "analysis/exchanges.h"

#include "timeline/sockets.h"

struct connection {
	struct st_exchange exchange;	/* "begin" is 0 while there is none */
	bool accepted;
};

/* One call's use of one connection. */
struct turn {
	const struct systrace_event *event;
	const struct systrace_file *file;
	struct st_socket_note socket;
	uint64_t key;
};

/* An older recording has no inodes, so there a connection goes by its process and number. */
static bool find_turn(struct turn *turn, const struct systrace_timeline *timeline,
		      const struct systrace_event *event, const struct systrace_file *file)
{
	if (file->type != ST_TYPE_NET && file->type != ST_TYPE_UNIX)
		return false;
	*turn = (struct turn){ event, file, st_timeline_socket(timeline, file->id) };
	turn->key = turn->socket.inode ?: 1ULL << 63 | (uint64_t)event->pid << 32 | (uint32_t)file->fd;
	return true;
}

static struct connection *connection_of(struct st_exchanges *exchanges, uint64_t key)
{
	void **slot = st_map_slot(&exchanges->open, key);

	if (slot && !*slot)
		*slot = calloc(1, sizeof(struct connection));
	return slot ? *slot : NULL;
}

static int forget(struct st_exchanges *exchanges, uint64_t key)
{
	struct connection *connection = st_map_remove(&exchanges->open, key);
	int err = 0;

	if (connection && connection->exchange.answered)
		err = exchanges->take(&connection->exchange, exchanges->data);
	free(connection);
	return err;
}

static int ask(struct st_exchanges *exchanges, struct st_exchange *exchange, const struct turn *turn, bool serves)
{
	const struct systrace_call *call = &turn->event->call;
	int err = exchange->answered ? exchanges->take(exchange, exchanges->data) : 0;

	if (exchange->answered || !exchange->begin)
		*exchange = (struct st_exchange){
			.begin = serves ? call->end : call->begin, .first_tid = turn->event->tid, .served = serves,
		};
	exchange->file = turn->file->id;
	exchange->last_tid = turn->event->tid;
	exchange->end = call->end;
	return err;
}

static void answer(struct st_exchange *exchange, const struct turn *turn)
{
	const struct systrace_call *call = &turn->event->call;
	/* A server's write may be preempted by the client that it wakes. That time is the client's. */
	uint64_t end = exchange->served && call->off_cpu_ns ? call->begin : call->end;

	exchange->end = end > exchange->begin ? end : exchange->begin;
	exchange->answered = exchange->answered ?: exchange->end;
	exchange->last_tid = turn->event->tid;
}

static int move(struct st_exchanges *exchanges, const struct systrace_timeline *timeline,
		const struct systrace_event *event, const struct systrace_file *file, bool sends)
{
	struct connection *connection;
	struct turn turn;
	bool serves;

	if (!event->call.bytes || !find_turn(&turn, timeline, event, file))
		return 0;
	connection = connection_of(exchanges, turn.key);
	if (!connection)
		return -ENOMEM;
	serves = connection->accepted || turn.socket.serves;
	if (sends != serves)
		return ask(exchanges, &connection->exchange, &turn, serves);
	/* Otherwise it is a greeting, or its request is older than the watch. */
	if (connection->exchange.begin)
		answer(&connection->exchange, &turn);
	return 0;
}

/* Of the calls that give a socket, only accept takes one. */
static int open_connection(struct st_exchanges *exchanges, const struct turn *turn)
{
	const struct systrace_call *call = &turn->event->call;
	struct connection *connection;
	int err = forget(exchanges, turn->key);

	if (err || (call->files[0].type != ST_TYPE_NET && call->files[0].type != ST_TYPE_UNIX))
		return err;
	connection = connection_of(exchanges, turn->key);
	if (!connection)
		return -ENOMEM;
	connection->accepted = true;
	return 0;
}

int st_exchanges_visit(struct st_exchanges *exchanges, const struct systrace_timeline *timeline,
		       const struct systrace_event *event)
{
	const struct systrace_call *call = &event->call;
	struct turn turn;

	if ((event->type != SYSTRACE_EVENT_CALL && event->type != SYSTRACE_EVENT_ASYNC) || call->pending)
		return 0;
	switch (call->op) {
	case ST_OP_READ:
	case ST_OP_WRITE:
		return move(exchanges, timeline, event, &call->files[0], call->op == ST_OP_WRITE);
	case ST_OP_COPY:
		return move(exchanges, timeline, event, &call->files[call->reversed], false) ?:
		       move(exchanges, timeline, event, &call->files[!call->reversed], true);
	case ST_OP_OPEN:
		return find_turn(&turn, timeline, event, &call->returned) ? open_connection(exchanges, &turn) : 0;
	case ST_OP_CLOSE:
		/* A parent closes its copy of the connection that it has forked a child for. */
		if (find_turn(&turn, timeline, event, &call->files[0])) {
			const struct connection *connection = st_map_get(&exchanges->open, turn.key);

			if (connection && (!connection->exchange.begin || connection->exchange.answered ||
					   !turn.socket.inode || connection->exchange.last_tid == event->tid))
				return forget(exchanges, turn.key);
		}
		return 0;
	case ST_OP_NONE:
	case ST_OP_SYNC:
	case ST_OP_METADATA:
		break;
	}
	return 0;
}

int st_exchanges_end(struct st_exchanges *exchanges)
{
	int err = 0;

	st_map_for_each(entry, &exchanges->open) {
		struct connection *connection = entry->value;

		if (connection && connection->exchange.begin && !err)
			err = exchanges->take(&connection->exchange, exchanges->data);
		free(connection);
	}
	st_map_free(&exchanges->open);
	return err;
}
