// SPDX-License-Identifier: GPL-2.0
/* Which FILE records are about one file, and what to call it. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "totals/join.h"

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

static void take_name_of(struct st_loose_use *row, const struct st_loose_use *other)
{
	row->use.flags |= other->use.flags & ST_FILE_SERVER;
	row->name = other->name;
	row->host_name = other->host_name;
	row->place = other->place;
	row->as_given = other->as_given;
}

struct inode_key {
	uint64_t process, inode;
	uint32_t disk, device;
};

/* A file system that has no device of its own may be an overlay, whose pages are on another. */
static struct inode_key inode_key(const struct st_loose_use *row, uint32_t device)
{
	return (struct inode_key){ row->process->id, row->use.inode, row->type == ST_TYPE_DISK,
				   major(device) ? device : 0 };
}

static const struct st_loose_use *find_by_inode(const struct st_dict *named, const struct st_loose_use *row)
{
	struct inode_key key = inode_key(row, row->device), anywhere = inode_key(row, 0);

	return st_dict_get(named, &key, sizeof(key)) ?: st_dict_get(named, &anywhere, sizeof(anywhere));
}

/*
 * Some rows lack a good name: a socket that another thread connected later, or pages known
 * only by their inode. They take the name of the process's other row with that inode. A file's
 * number is reused once it is deleted, so that is the last such row to have begun before them.
 */
static int name_by_inode(struct st_loose_rows *loose)
{
	struct st_dict connected = {};
	int err = 0;

	for (int pass = 0; pass < 2 && !err; pass++) {
		st_array_for_each(row, &loose->uses) {
			struct inode_key key = inode_key(row, row->device);
			const struct st_loose_use *named;
			struct st_dict_entry *entry;

			if (!is_named_by_inode(row->type) || !key.inode)
				continue;
			if (row->use.flags & ST_FILE_UNCONNECTED) {
				named = pass ? find_by_inode(&connected, row) : NULL;
				if (named)
					take_name_of(row, named);
				continue;
			}
			entry = st_dict_add(&connected, &key, sizeof(key));
			if (!entry)
				err = -ENOMEM;
			else if (!entry->value || (pass && key.disk))
				entry->value = row;
		}
	}
	st_dict_free(&connected);
	return err;
}

/* A path that was only a call's argument leads where the process's open of that path led. */
static int locate_by_name(struct st_loose_rows *loose)
{
	struct st_dict opened = {};
	int err = 0;

	for (int pass = 0; pass < 2 && !err; pass++) {
		st_array_for_each(row, &loose->uses) {
			const uintptr_t key[] = { row->process->id, (uintptr_t)row->name };
			bool known = row->place && !row->as_given;
			const struct st_loose_use *other;
			struct st_dict_entry *entry;

			if (pass && !known) {
				other = st_dict_get(&opened, key, sizeof(key));
				if (other)
					take_name_of(row, other);
			} else if (!pass && known) {
				entry = st_dict_add(&opened, key, sizeof(key));
				if (entry)
					entry->value = row;
				else
					err = -ENOMEM;
			}
		}
	}
	st_dict_free(&opened);
	return err;
}

static int label_by_place(struct systrace_totals *totals, struct st_loose_use *row)
{
	char *label;

	if (asprintf(&label, "%s (%s)", row->name, row->place) < 0)
		return -ENOMEM;
	row->label = st_totals_intern(totals, label, strlen(label));
	free(label);
	return row->label ? 0 : -ENOMEM;
}

static int give_labels(struct systrace_totals *totals, struct st_loose_rows *loose)
{
	static const char several;
	struct st_map places = {};
	int err = 0;

	st_array_for_each(row, &loose->uses) {
		const void *known = st_map_get(&places, (uintptr_t)row->name);

		if (row->place && known != row->place && !err)
			err = st_map_put(&places, (uintptr_t)row->name, (void *)(known ? &several : row->place));
	}
	st_array_for_each(row, &loose->uses) {
		row->label = row->name;
		if (row->place && row->place != row->name && !err &&
		    st_map_get(&places, (uintptr_t)row->name) == &several)
			err = label_by_place(totals, row);
	}
	st_map_free(&places);
	return err;
}

static int merge_waits(struct systrace_file_total *file, const struct st_loose_use *row)
{
	uint64_t longest = 0;

	st_array_for_each(waits, &row->reasons)
		if (st_waits_add(&file->reasons, waits))
			return -ENOMEM;
	st_array_for_each(waits, &file->reasons) {
		if (waits->wait_ns >= longest) {
			longest = waits->wait_ns;
			file->reason = waits->reason;
		}
	}
	return 0;
}

static int merge_use(struct systrace_totals *totals, struct st_dict *files, struct st_loose_use *row)
{
	const uint64_t key[] = { (uint64_t)row->process->id << 8 | row->type, (uintptr_t)row->label };
	size_t *number = st_dict_value(files, key, sizeof(key), sizeof(*number));
	const struct st_file_use *use = &row->use;
	struct systrace_file_total *file;

	if (!number)
		return -ENOMEM;
	if (!*number) {
		file = st_array_push(&totals->files);
		if (!file)
			return -ENOMEM;
		*file = (struct systrace_file_total){
			.size = sizeof(*file), .process = row->process, .name = row->name,
			.label = row->label, .type = row->type, .family = row->family, .first = use->first,
		};
		*number = totals->files.count;
	}
	row->index = *number - 1;
	file = &totals->files.items[row->index];
	file->host_name = file->host_name ?: row->host_name;
	if (use->last > file->last)
		file->last = use->last;
	file->serves |= !!(use->flags & ST_FILE_SERVER);
	file->idle_ns += use->idle_ns;
	st_io_add(&file->io, &use->io);
	st_file_pages_add(&file->pages, &use->pages);
	return merge_waits(file, row) ?: st_counts_add(&file->errnos, &use->errnos);
}

int st_totals_join_files(struct systrace_totals *totals, struct st_loose_rows *loose)
{
	struct st_dict files = {};
	int err;

	st_array_sort(&loose->uses, by_first_use);
	err = name_by_inode(loose) ?: locate_by_name(loose) ?: give_labels(totals, loose);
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
