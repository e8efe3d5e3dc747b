// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "totals/join.h"

static int by_beginning(const void *left, const void *right)
{
	const struct systrace_process *a = left, *b = right;

	return ST_COMPARE(a->begin, b->begin) ?: ST_COMPARE(a->pid, b->pid) ?:
	       ST_COMPARE(a->key, b->key);
}

static int index_processes(struct systrace_totals *totals)
{
	st_array_for_each(process, &totals->processes)
		if (st_map_put(&totals->process_keys, process->key, process))
			return -ENOMEM;
	return totals->process_keys.count == totals->processes.count ? 0 : -EBADMSG;
}

static struct systrace_process *parent_of(const struct systrace_totals *totals,
					  const struct st_loose_rows *loose,
					  const struct systrace_process *process)
{
	return st_totals_find_process(totals, (uintptr_t)st_map_get(&loose->parents, process->key));
}

static int by_id(const void *left, const void *right)
{
	return ST_COMPARE(((const struct systrace_process *)left)->id,
			  ((const struct systrace_process *)right)->id);
}

/*
 * Processes older than the watch all begin at once, and pids wrap, so the order
 * of beginning alone could put a child first. Its ancestors are numbered before
 * it. A loop, which only a damaged file has, is cut where it closes.
 */
static void number_processes(struct systrace_totals *totals, const struct st_loose_rows *loose)
{
	uint32_t next = 1;

	st_array_for_each(process, &totals->processes) {
		struct systrace_process *up;
		uint32_t length = 0;

		for (up = process; up && !up->id; up = parent_of(totals, loose, up)) {
			up->id = UINT32_MAX;
			length++;
		}
		next += length;
		up = process;
		for (uint32_t i = 1; i <= length; i++, up = parent_of(totals, loose, up))
			up->id = next - i;
	}
}

int st_totals_join_processes(struct systrace_totals *totals, const struct st_loose_rows *loose)
{
	int err;

	st_array_sort(&totals->processes, by_beginning);
	err = index_processes(totals);
	if (err)
		return err;
	number_processes(totals, loose);
	st_array_sort(&totals->processes, by_id);
	err = index_processes(totals);
	for (size_t i = totals->processes.count; !err && i--;) {
		struct systrace_process *process = &totals->processes.items[i];
		struct systrace_process *parent = parent_of(totals, loose, process);

		if (!parent || parent->id >= process->id)
			continue;
		process->parent = parent;
		process->next_sibling = parent->first_child;
		parent->first_child = process;
	}
	return err;
}

static int by_first_use(const void *left, const void *right)
{
	const struct st_loose_use *a = left, *b = right;

	return ST_COMPARE(a->use.first, b->use.first) ?: ST_COMPARE(a->use.id, b->use.id);
}

static bool is_named_by_inode(enum st_type type)
{
	switch (type) {
	case ST_TYPE_DISK:
	case ST_TYPE_NET:
	case ST_TYPE_UNIX:
		return true;
	case ST_TYPE_NONE:
	case ST_TYPE_MEMORY:
	case ST_TYPE_PSEUDO:
	case ST_TYPE_PIPE:
	case ST_TYPE_DEVICE:
	case ST_TYPE_ANON:
	case ST_TYPE_LOCK:
	case ST_TYPE_STACK:
	case ST_TYPES:
		break;
	}
	return false;
}

/*
 * Some rows lack a good name: a socket that another thread connected later, or pages known
 * only by their inode. They take the name of the process's other row with that inode.
 */
static int name_by_inode(struct st_loose_rows *loose)
{
	struct st_dict connected = {};
	int err = 0;

	for (int pass = 0; pass < 2 && !err; pass++) {
		st_array_for_each(row, &loose->uses) {
			bool disk = row->type == ST_TYPE_DISK;
			const uint64_t key[] = { row->process->id, row->use.inode, disk };
			bool unconnected = row->use.flags & ST_FILE_UNCONNECTED;
			struct st_dict_entry *entry;

			if (!is_named_by_inode(row->type) || !key[1])
				continue;
			if (pass && unconnected) {
				row->name = st_dict_get(&connected, key, sizeof(key)) ?: row->name;
			} else if (!pass && !unconnected) {
				entry = st_dict_add(&connected, key, sizeof(key));
				if (!entry)
					err = -ENOMEM;
				else if (!entry->value)
					entry->value = (void *)row->name;
			}
		}
	}
	st_dict_free(&connected);
	return err;
}

struct merged {
	size_t number;		/* the file's index, plus one */
	uint64_t longest_wait;
};

static int merge_use(struct systrace_totals *totals, struct st_dict *files, struct st_loose_use *row)
{
	const uint64_t key[] = { (uint64_t)row->process->id << 8 | row->type, (uintptr_t)row->name };
	struct merged *merged = st_dict_value(files, key, sizeof(key), sizeof(*merged));
	const struct st_file_use *use = &row->use;
	struct systrace_file_total *file;

	if (!merged)
		return -ENOMEM;
	if (!merged->number) {
		file = st_array_push(&totals->files);
		if (!file)
			return -ENOMEM;
		*file = (struct systrace_file_total){
			.size = sizeof(*file), .process = row->process, .name = row->name,
			.type = row->type, .family = row->family, .first = use->first,
		};
		merged->number = totals->files.count;
	}
	row->index = merged->number - 1;
	file = &totals->files.items[row->index];
	if (use->last > file->last)
		file->last = use->last;
	if (use->io.wait_ns >= merged->longest_wait) {
		merged->longest_wait = use->io.wait_ns;
		file->reason = use->reason;
	}
	st_io_add(&file->io, &use->io);
	st_file_pages_add(&file->pages, &use->pages);
	return st_counts_add(&file->errnos, &use->errnos);
}

int st_totals_join_files(struct systrace_totals *totals, struct st_loose_rows *loose)
{
	struct st_dict files = {};
	int err;

	st_array_sort(&loose->uses, by_first_use);
	err = name_by_inode(loose);
	for (size_t i = 0; !err && i < loose->uses.count; i++)
		err = merge_use(totals, &files, &loose->uses.items[i]);
	st_dict_free(&files);
	if (err)
		return err;
	if (!st_array_extend(&totals->uses, loose->uses.count))
		return -ENOMEM;
	for (size_t i = 0; i < loose->uses.count; i++) {
		struct st_loose_use *row = &loose->uses.items[i];
		struct st_file_use *use = &totals->uses.items[i];

		if (st_map_put(&totals->use_ids, row->use.id, use))
			return -ENOMEM;
		*use = row->use;
		use->file = &totals->files.items[row->index];
		row->use.errnos = (struct systrace_counts){};
	}
	return 0;
}

static bool is_overflow(const struct systrace_thread *thread)
{
	return !thread->tid && !thread->process->id;
}

static int by_thread_beginning(const void *left, const void *right)
{
	const struct systrace_thread *a = left, *b = right;

	return ST_COMPARE(is_overflow(a), is_overflow(b)) ?: ST_COMPARE(a->begin, b->begin) ?:
	       ST_COMPARE(a->tid, b->tid) ?: ST_COMPARE(a->process->id, b->process->id);
}

/* A call's "thread" still points at the place that its thread had before the sort. */
static int sort_threads(struct systrace_totals *totals)
{
	struct systrace_thread *threads = totals->threads.items;
	size_t count = totals->threads.count;
	struct place {
		struct systrace_thread thread;
		size_t was;
	} *places = calloc(count + 1, sizeof(*places));
	size_t *moved = calloc(count + 1, sizeof(*moved));
	int err = places && moved ? 0 : -ENOMEM;

	if (!err) {
		for (size_t i = 0; i < count; i++)
			places[i] = (struct place){ threads[i], i };
		st_sort(places, count, sizeof(*places), by_thread_beginning);
		for (size_t i = 0; i < count; i++) {
			threads[i] = places[i].thread;
			moved[places[i].was] = i;
		}
		st_array_for_each(call, &totals->calls)
			if (call->thread)
				call->thread = &threads[moved[call->thread - threads]];
	}
	free(places);
	free(moved);
	return err;
}

static void sum_lifetime(struct systrace_process *process)
{
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		/* An exec's share is subtracted, though its thread may be in the overflow row. */
		if ((int64_t)process->bucket_ns[bucket] < 0)
			process->bucket_ns[bucket] = 0;
		process->lifetime_ns += process->bucket_ns[bucket];
	}
}

int st_totals_join_threads(struct systrace_totals *totals, const struct st_loose_rows *loose)
{
	st_array_for_each(thread, &totals->threads) {
		uint32_t id = (uintptr_t)st_map_get(&loose->waits, thread - totals->threads.items);
		const struct st_file_use *use = st_totals_find_use(totals, id);
		struct systrace_process *process = thread->process;

		thread->waits_on = use ? use->file : NULL;
		process->thread_count++;
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			process->bucket_ns[bucket] += thread->bucket_ns[bucket];
		st_usage_add(&process->usage, &thread->usage);
	}
	st_array_for_each(process, &totals->processes)
		sum_lifetime(process);
	sum_lifetime(&totals->overflow);
	return sort_threads(totals);
}
