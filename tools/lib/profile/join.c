// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "profile/join.h"

static int by_beginning(const void *left, const void *right)
{
	const struct st_process *a = left, *b = right;

	return ST_COMPARE(a->begin, b->begin) ?: ST_COMPARE(a->pid, b->pid) ?:
	       ST_COMPARE(a->key, b->key);
}

static int index_processes(struct st_profile *profile)
{
	st_array_for_each(process, &profile->processes)
		if (st_map_put(&profile->process_keys, process->key, process))
			return -ENOMEM;
	return profile->process_keys.count == profile->processes.count ? 0 : -EBADMSG;
}

static struct st_process *parent_of(const struct st_profile *profile,
				    const struct st_loose_rows *loose,
				    const struct st_process *process)
{
	return st_profile_process(profile, (uintptr_t)st_map_get(&loose->parents, process->key));
}

static int by_id(const void *left, const void *right)
{
	return ST_COMPARE(((const struct st_process *)left)->id,
			  ((const struct st_process *)right)->id);
}

/*
 * Processes older than the watch all begin at once, and pids wrap, so the order
 * of beginning alone could put a child first. Its ancestors are numbered before
 * it. A loop, which only a damaged file has, is cut where it closes.
 */
static void number_processes(struct st_profile *profile, const struct st_loose_rows *loose)
{
	uint32_t next = 1;

	st_array_for_each(process, &profile->processes) {
		struct st_process *up;
		uint32_t length = 0;

		for (up = process; up && !up->id; up = parent_of(profile, loose, up)) {
			up->id = UINT32_MAX;
			length++;
		}
		next += length;
		up = process;
		for (uint32_t i = 1; i <= length; i++, up = parent_of(profile, loose, up))
			up->id = next - i;
	}
}

int st_profile_join_processes(struct st_profile *profile, const struct st_loose_rows *loose)
{
	int err;

	st_array_sort(&profile->processes, by_beginning);
	err = index_processes(profile);
	if (err)
		return err;
	number_processes(profile, loose);
	st_array_sort(&profile->processes, by_id);
	err = index_processes(profile);
	for (size_t i = profile->processes.count; !err && i--;) {
		struct st_process *process = &profile->processes.items[i];
		struct st_process *parent = parent_of(profile, loose, process);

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

/*
 * A socket that one thread made and another connected goes by its connected name,
 * and pages known only by their inode go to the file that the process had for it.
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

			if ((row->type != ST_TYPE_NET && row->type != ST_TYPE_UNIX && !disk) || !key[1])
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

static int merge_use(struct st_profile *profile, struct st_dict *files, struct st_loose_use *row)
{
	const uint64_t key[] = { (uint64_t)row->process->id << 8 | row->type, (uintptr_t)row->name };
	struct merged *merged = st_dict_value(files, key, sizeof(key), sizeof(*merged));
	const struct st_file_use *use = &row->use;
	struct st_file *file;

	if (!merged)
		return -ENOMEM;
	if (!merged->number) {
		file = st_array_push(&profile->files);
		if (!file)
			return -ENOMEM;
		*file = (struct st_file){ .process = row->process, .name = row->name,
					  .type = row->type, .family = row->family,
					  .first = use->first };
		merged->number = profile->files.count;
	}
	row->index = merged->number - 1;
	file = &profile->files.items[row->index];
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

int st_profile_join_files(struct st_profile *profile, struct st_loose_rows *loose)
{
	struct st_dict files = {};
	int err;

	st_array_sort(&loose->uses, by_first_use);
	err = name_by_inode(loose);
	for (size_t i = 0; !err && i < loose->uses.count; i++)
		err = merge_use(profile, &files, &loose->uses.items[i]);
	st_dict_free(&files);
	if (err)
		return err;
	if (!st_array_extend(&profile->uses, loose->uses.count))
		return -ENOMEM;
	for (size_t i = 0; i < loose->uses.count; i++) {
		struct st_loose_use *row = &loose->uses.items[i];
		struct st_file_use *use = &profile->uses.items[i];

		if (st_map_put(&profile->use_ids, row->use.id, use))
			return -ENOMEM;
		*use = row->use;
		use->file = &profile->files.items[row->index];
		row->use.errnos = (struct st_counts){};
	}
	return 0;
}

static bool is_overflow(const struct st_thread *thread)
{
	return !thread->tid && !thread->process->id;
}

static int by_thread_beginning(const void *left, const void *right)
{
	const struct st_thread *a = left, *b = right;

	return ST_COMPARE(is_overflow(a), is_overflow(b)) ?: ST_COMPARE(a->begin, b->begin) ?:
	       ST_COMPARE(a->tid, b->tid) ?: ST_COMPARE(a->process->id, b->process->id);
}

/* A call's "thread" still points at the place that its thread had before the sort. */
static int sort_threads(struct st_profile *profile)
{
	struct st_thread *threads = profile->threads.items;
	size_t count = profile->threads.count;
	struct place {
		struct st_thread thread;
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
		st_array_for_each(call, &profile->calls)
			if (call->thread)
				call->thread = &threads[moved[call->thread - threads]];
	}
	free(places);
	free(moved);
	return err;
}

static void settle(struct st_process *process)
{
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		/* What was carried away can outweigh a thread that the overflow row took. */
		if ((int64_t)process->bucket_ns[bucket] < 0)
			process->bucket_ns[bucket] = 0;
		process->lifetime_ns += process->bucket_ns[bucket];
	}
}

int st_profile_join_threads(struct st_profile *profile, const struct st_loose_rows *loose)
{
	st_array_for_each(thread, &profile->threads) {
		uint32_t id = (uintptr_t)st_map_get(&loose->waits, thread - profile->threads.items);
		const struct st_file_use *use = st_profile_use(profile, id);
		struct st_process *process = thread->process;

		thread->waits_on = use ? use->file : NULL;
		process->thread_count++;
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			process->bucket_ns[bucket] += thread->bucket_ns[bucket];
		st_usage_add(&process->usage, &thread->usage);
	}
	st_array_for_each(process, &profile->processes)
		settle(process);
	settle(&profile->overflow);
	return sort_threads(profile);
}
