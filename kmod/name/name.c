// SPDX-License-Identifier: GPL-2.0
/*
 * Gives a row its name, and tells when a rename has outdated it.
 *
 * Locking:  none. A row keeps every name that it has had, since a reader may hold any.
 */
#include "base/compat.h"
#include "name/name.h"

void st_name_give_up(struct st_watch *watch, struct st_row *row)
{
	/* Without an image's name a futex only goes by its address. */
	if (row->key.kind != ST_ROW_IMAGE && !xchg(&row->lost, true))
		st_watch_lose(watch, ST_LOSS_NAMES, 1);
	WRITE_ONCE(row->naming, ST_NAMING_FAILED);
}

bool st_name_set(struct st_watch *watch, struct st_row *row, struct st_name *name)
{
	if (!name) {
		if (!READ_ONCE(row->name))
			st_name_give_up(watch, row);
		return false;
	}
	do
		name->older = READ_ONCE(row->name);
	while (cmpxchg(&row->name, name->older, name) != name->older);
	WRITE_ONCE(row->announced, false);
	if (READ_ONCE(row->lost) && xchg(&row->lost, false))
		st_watch_lose(watch, ST_LOSS_NAMES, -1);
	if (st_name_is_cut(name) && !(name->older && st_name_is_cut(name->older)))
		st_watch_lose(watch, ST_LOSS_CUT_NAMES, 1);
	return true;
}

struct st_name *st_name_under(const struct path *root, struct file *file, enum st_ctx ctx)
{
	/* First, so that a rename meanwhile makes the name look outdated. */
	u32 lineage = st_dentry_lineage(file->f_path.dentry);
	struct st_name *name = st_name_of_path(&(struct st_path_source){ file_user_path(file), root }, ctx);

	if (name)
		name->sum = lineage;
	return name;
}

struct st_name *st_name_of_file(struct file *file, enum st_ctx ctx)
{
	return st_name_under(NULL, file, ctx);
}

bool st_name_outdated(const struct st_row *row, const struct st_place *place, enum st_ctx ctx)
{
	const struct st_name *name = st_row_name(row);
	struct st_name *now = NULL;
	struct file *file;
	bool outdated;

	if (!name || !name->location_size)
		return false;
	if (name->sum != st_dentry_lineage(st_peek(place->file->f_path.dentry)))
		return true;
	/* Only the whole path shows the folders above a mount point. */
	if (!st_ctx_may_lock(ctx) ||
	    st_peek(place->file->f_path.mnt) == st_folder_peek(current, ST_AT_ROOT).mnt)
		return false;
	file = st_place_get_own(place);
	if (st_place_holds(place, file))
		now = st_name_of_file(file, ctx);
	if (file)
		fput(file);
	outdated = now && !st_names_agree(name, now);
	st_name_free(now, ctx);
	return outdated;
}
