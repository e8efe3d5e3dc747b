// SPDX-License-Identifier: GPL-2.0
/* What a profile owns, how its rows are looked up, and its account of losses. */
#include <errno.h>
#include <string.h>

#include "profile.h"

const char *st_profile_intern(struct st_profile *profile, const char *text, size_t length)
{
	struct st_dict_entry *entry = st_dict_add(&profile->names, text, strnlen(text, length));

	return entry ? entry->key : NULL;
}

int st_profile_add_loss(struct st_profile *profile, const char *key, uint64_t count,
			const char *text, const char *cure)
{
	struct st_lost cause = {}, *row = NULL;

	if (!count)
		return 0;
	cause.key = st_profile_intern(profile, key, strlen(key));
	cause.text = st_profile_intern(profile, text, strlen(text));
	cause.cure = cure ? st_profile_intern(profile, cure, strlen(cure)) : NULL;
	if (!cause.key || !cause.text || (cure && !cause.cure))
		return -ENOMEM;
	st_array_for_each(known, &profile->losses)
		if (known->key == cause.key)
			row = known;
	if (!row) {
		row = st_array_push(&profile->losses);
		if (!row)
			return -ENOMEM;
		*row = cause;
	}
	/* A sum that wrapped to 0 would claim exactness. */
	if (__builtin_add_overflow(row->count, count, &row->count))
		row->count = UINT64_MAX;
	if (__builtin_add_overflow(profile->lost, count, &profile->lost))
		profile->lost = UINT64_MAX;
	return 0;
}

void st_profile_free(struct st_profile *profile)
{
	if (!profile)
		return;
	st_array_for_each(file, &profile->files)
		st_array_free(&file->errnos);
	st_array_for_each(use, &profile->uses)
		st_array_free(&use->errnos);
	st_array_for_each(call, &profile->calls)
		st_array_free(&call->counts);
	st_array_free(&profile->processes);
	st_array_free(&profile->threads);
	st_array_free(&profile->files);
	st_array_free(&profile->uses);
	st_array_free(&profile->calls);
	st_array_free(&profile->series);
	st_array_free(&profile->losses);
	st_map_free(&profile->process_keys);
	st_map_free(&profile->use_ids);
	st_dict_free(&profile->names);
	free(profile);
}

struct st_process *st_profile_process(const struct st_profile *profile, uint64_t key)
{
	return st_map_get(&profile->process_keys, key);
}

struct st_file_use *st_profile_use(const struct st_profile *profile, uint32_t id)
{
	return id ? st_map_get(&profile->use_ids, id) : NULL;
}
