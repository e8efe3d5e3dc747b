// SPDX-License-Identifier: GPL-2.0
#include "analysis/deadlocks.h"

struct node {
	const struct systrace_thread *thread;
	const struct st_rec_held_by *edge;	/* the next to follow; a waiter's are together */
	struct node *from;			/* while it is on the walk */
	enum { NEW, WALKED, DONE } state;
};

struct graph {
	const struct st_owners *owners;
	struct st_map nodes;			/* by tid */
	struct st_arena arena;
};

static int add_nodes(struct graph *graph, const struct systrace_totals *totals)
{
	st_array_for_each(edge, graph->owners) {
		struct node *node;

		if (edge->h.flags & ST_HELD_TIMED || st_map_get(&graph->nodes, edge->h.tid))
			continue;
		node = st_arena_alloc(&graph->arena, sizeof(*node));
		if (!node || st_map_put(&graph->nodes, edge->h.tid, node))
			return -ENOMEM;
		node->edge = edge;
	}
	st_array_for_each(thread, &totals->threads) {
		struct node *node = st_map_get(&graph->nodes, thread->tid);

		if (node && thread->reason != ST_REASON_ENDED && thread->since < totals->end)
			node->thread = thread;
	}
	return 0;
}

/* The next holder of its lock that is stuck too, or NULL. */
static struct node *next_holder(const struct graph *graph, struct node *node)
{
	while (node->edge < graph->owners->items + graph->owners->count && node->edge->h.tid == node->thread->tid) {
		struct node *holder = st_map_get(&graph->nodes, node->edge++->holder_tid);

		if (holder && holder->thread && holder->state != DONE)
			return holder;
	}
	return NULL;
}

/* The walk has led from @first to @last, which waits for @first. */
static int add_cycle(struct st_deadlocks *deadlocks, const struct node *first, struct node *last)
{
	size_t cycle = deadlocks->count ? deadlocks->items[deadlocks->count - 1].cycle + 1 : 1, count = 1;
	const struct systrace_thread *holder = first->thread;
	struct st_deadlocked *rows;

	for (const struct node *node = last; node != first; node = node->from)
		count++;
	rows = st_array_extend(deadlocks, count);
	if (!rows)
		return -ENOMEM;
	for (; count--; holder = last->thread, last = last->from) {
		rows[count] = (struct st_deadlocked){ last->thread, holder, cycle };
		last->state = DONE;
	}
	return 0;
}

static int walk(const struct graph *graph, struct st_deadlocks *deadlocks, struct node *node)
{
	while (node) {
		struct node *holder;

		node->state = WALKED;
		holder = next_holder(graph, node);
		if (!holder) {
			node->state = DONE;
			node = node->from;
		} else if (holder->state == NEW) {
			holder->from = node;
			node = holder;
		} else {
			if (add_cycle(deadlocks, holder, node))
				return -ENOMEM;
			node = holder->from;
		}
	}
	return 0;
}

int st_deadlocks_find(struct st_deadlocks *deadlocks, const struct systrace_totals *totals)
{
	struct graph graph = { &totals->owners };
	int err = totals->owners.count ? add_nodes(&graph, totals) : 0;

	st_array_for_each(edge, &totals->owners) {
		struct node *node = st_map_get(&graph.nodes, edge->h.tid);

		deadlocks->unexamined += edge->unexamined;
		if (!err && node && node->thread && node->state == NEW)
			err = walk(&graph, deadlocks, node);
	}
	st_map_free(&graph.nodes);
	st_arena_free(&graph.arena);
	return err;
}
