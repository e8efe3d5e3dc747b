// SPDX-License-Identifier: GPL-2.0
/* A watch's neighbours, and the cgroups that are gone, as records. */
#include "model/neighbour.h"
#include "read/record.h"

static void add_neighbour(struct st_cursor *cursor, const struct st_neighbour *neighbour)
{
	struct st_rec_neighbour record = {
		.cgroup = neighbour->who.cgroup,
		.ns = READ_ONCE(neighbour->ns),
		.id = neighbour->id,
	};

	memcpy(record.comm, neighbour->who.comm, strnlen((const char *)neighbour->who.comm, ST_COMM_LEN - 1));
	if (record.ns)
		st_record_add(cursor, &record.h, sizeof(record), ST_REC_NEIGHBOUR);
}

static void add_cgroup(struct st_cursor *cursor, const struct st_removed_cgroup *removed)
{
	struct st_rec_cgroup record = { .id = removed->id, .length = strlen(removed->path) };
	size_t start = st_record_open(cursor, &record.h, sizeof(record), ST_REC_CGROUP);

	seq_write(cursor->out, removed->path, record.length);
	st_record_close(cursor, start);
}

void st_record_neighbours(struct st_cursor *cursor)
{
	const struct st_watch *watch = cursor->watch;
	const struct st_neighbour *neighbour;
	struct st_removed_cgroup *removed;
	struct st_neighbour unknown = {};
	unsigned int cpu, i;

	for_each_possible_cpu(cpu) {
		st_for_each_neighbour(neighbour, i, per_cpu_ptr(watch->cpu, cpu))
			add_neighbour(cursor, neighbour);
		unknown.ns += READ_ONCE(per_cpu_ptr(watch->cpu, cpu)->unknown_neighbours_ns);
		cond_resched();
	}
	add_neighbour(cursor, &unknown);
	/* Pairs with llist_add(). Nothing is taken from this list without the mutex. */
	llist_for_each_entry(removed, smp_load_acquire(&watch->removed_cgroups.first), link)
		add_cgroup(cursor, removed);
}
