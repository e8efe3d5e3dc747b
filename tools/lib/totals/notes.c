// SPDX-License-Identifier: GPL-2.0
/* Cgroups, titles, neighbours and what triggered a save, from a snapshot's records. */
#include <string.h>
#include <sys/param.h>

#include "device/annotate.h"
#include "totals/join.h"

static int take_cgroup(struct systrace_totals *totals, struct st_loose_rows *loose, uint64_t id,
		       const char *path, const char *rest, size_t left)
{
	struct st_cgroup_names *names = st_arena_alloc(&totals->names.arena, sizeof(*names));

	if (!names)
		return -ENOMEM;
	names->cgroup = path;
	if (left && *rest) {
		names->container = st_totals_intern(totals, rest, left);
		if (!names->container)
			return -ENOMEM;
	}
	return st_map_put(&loose->cgroups, id, names);
}

int st_totals_take_note(struct systrace_totals *totals, struct st_loose_rows *loose, const char *record,
			size_t size)
{
	const char *text = record + sizeof(struct st_rec_note), *first, *end;
	struct st_rec_note note;

	end = size > sizeof(note) ? memchr(text, 0, size - sizeof(note)) : NULL;
	if (!end)
		return -EBADMSG;
	memcpy(&note, record, sizeof(note));
	first = st_totals_intern(totals, text, end - text);
	if (!first)
		return -ENOMEM;
	if (note.h.type == ST_REC_TITLE)
		return st_map_put(&totals->titles, note.id, (void *)first);
	if (note.h.type == ST_REC_SYMBOL)
		return st_map_put(&totals->noted_symbols, note.id, (void *)first);
	return take_cgroup(totals, loose, note.id, first, end + 1, record + size - (end + 1));
}

struct st_cgroup_names st_cgroup_names_of(const struct st_loose_rows *loose, uint64_t id)
{
	const struct st_cgroup_names *names = st_map_get(&loose->cgroups, id);

	return names ? *names : (struct st_cgroup_names){};
}

int st_totals_take_neighbour(struct systrace_totals *totals, const struct st_loose_rows *loose,
			     const struct st_rec_neighbour *record)
{
	struct st_cgroup_names names = st_cgroup_names_of(loose, record->cgroup);
	struct systrace_neighbour neighbour = {
		sizeof(neighbour), "[unknown]", names.cgroup, names.container, record->ns,
	};
	void *copy;

	if (record->id)
		strncpy(neighbour.comm, record->comm, ST_COMM_LEN);
	copy = st_arena_alloc(&totals->names.arena, sizeof(neighbour));
	if (!copy || st_map_put(&totals->neighbour_ids, record->id, memcpy(copy, &neighbour, sizeof(neighbour))))
		return -ENOMEM;
	return st_array_append(&totals->neighbours, neighbour);
}

static int by_name(const void *left, const void *right)
{
	const struct systrace_neighbour *a = left, *b = right;

	return strcmp(a->comm, b->comm) ?: strcmp(a->cgroup ?: "", b->cgroup ?: "");
}

static int by_time(const void *left, const void *right)
{
	const struct systrace_neighbour *a = left, *b = right;

	return ST_COMPARE(b->ns, a->ns) ?: by_name(a, b);
}

void st_totals_join_neighbours(struct systrace_totals *totals)
{
	struct systrace_neighbour *kept = totals->neighbours.items;
	size_t count = 0;

	st_array_sort(&totals->neighbours, by_name);
	st_array_for_each(neighbour, &totals->neighbours) {
		if (count && !by_name(&kept[count - 1], neighbour))
			kept[count - 1].ns += neighbour->ns;
		else
			kept[count++] = *neighbour;
	}
	totals->neighbours.count = count;
	st_array_sort(&totals->neighbours, by_time);
}

int st_totals_take_saved(struct systrace_totals *totals, struct st_rec_saved saved)
{
	saved.trigger = MIN(saved.trigger ?: ST_TRIGGER_OTHER, ST_TRIGGER_OTHER);
	totals->saved = saved;
	totals->windowed = true;
	return st_totals_add_loss(totals, "annotations", !!(saved.h.flags & ST_SAVED_UNANNOTATED),
				  "set of cgroups, titles and owners of locks that /proc did not give in time", NULL);
}

int st_totals_take_stall(struct systrace_totals *totals, struct st_rec_stall stall)
{
	stall.reason = st_reason_known(stall.reason);
	stall.until = MAX(stall.until, stall.since);
	stall.comm[sizeof(stall.comm) - 1] = '\0';
	return st_array_append(&totals->stalls, stall);
}
