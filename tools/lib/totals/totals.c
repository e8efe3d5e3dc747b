// SPDX-License-Identifier: GPL-2.0
/* How the rows of the totals are looked up and freed, and their account of losses. */
#include <errno.h>
#include <string.h>

#include "totals/totals.h"
#include "util/sized.h"

_Static_assert(ST_BUCKETS <= SYSTRACE_BUCKET_SLOTS && ST_REASONS <= SYSTRACE_REASON_SLOTS,
	       "the public rows have no room for another bucket or reason");

const char *st_totals_intern(struct systrace_totals *totals, const char *text, size_t length)
{
	struct st_dict_entry *entry = st_dict_add(&totals->names, text, strnlen(text, length));

	return entry ? entry->key : NULL;
}

int st_totals_add_loss(struct systrace_totals *totals, const char *key, uint64_t count,
		       const char *text, const char *cure)
{
	struct systrace_loss cause = { .size = sizeof(cause) }, *row = NULL;

	if (!count)
		return 0;
	cause.key = st_totals_intern(totals, key, strlen(key));
	cause.text = st_totals_intern(totals, text, strlen(text));
	cause.cure = cure ? st_totals_intern(totals, cure, strlen(cure)) : NULL;
	if (!cause.key || !cause.text || (cure && !cause.cure))
		return -ENOMEM;
	st_array_for_each(known, &totals->losses)
		if (known->key == cause.key)
			row = known;
	if (!row) {
		row = st_array_push(&totals->losses);
		if (!row)
			return -ENOMEM;
		*row = cause;
	}
	/* A sum that wrapped to 0 would claim exactness. */
	if (__builtin_add_overflow(row->count, count, &row->count))
		row->count = UINT64_MAX;
	if (__builtin_add_overflow(totals->lost, count, &totals->lost))
		totals->lost = UINT64_MAX;
	return 0;
}

int st_totals_lose_events(struct systrace_totals *totals, int error)
{
	return st_totals_add_loss(totals, "events", error != 0,
				  "stream of events that could not be read to its end", strerror(-error));
}

void systrace_totals_free(struct systrace_totals *totals)
{
	if (!totals)
		return;
	st_array_for_each(file, &totals->files) {
		st_array_free(&file->errnos);
		st_array_free(&file->reasons);
	}
	st_array_for_each(use, &totals->uses)
		st_array_free(&use->errnos);
	st_array_for_each(call, &totals->calls)
		st_array_free(&call->counts);
	st_array_free(&totals->processes);
	st_array_free(&totals->threads);
	st_array_free(&totals->files);
	st_array_free(&totals->uses);
	st_array_free(&totals->calls);
	st_array_free(&totals->neighbours);
	st_array_free(&totals->series);
	st_array_free(&totals->owners);
	st_array_free(&totals->stalls);
	st_map_free(&totals->titles);
	st_map_free(&totals->neighbour_ids);
	st_map_free(&totals->symbols);
	st_map_free(&totals->noted_symbols);
	st_array_free(&totals->losses);
	st_map_free(&totals->process_keys);
	st_map_free(&totals->use_ids);
	st_dict_free(&totals->names);
	free(totals);
}

struct systrace_process *st_totals_find_process(const struct systrace_totals *totals, uint64_t key)
{
	return st_map_get(&totals->process_keys, key);
}

struct st_file_use *st_totals_find_use(const struct systrace_totals *totals, uint32_t id)
{
	return id ? st_map_get(&totals->use_ids, id) : NULL;
}

const struct systrace_process *systrace_totals_process(const struct systrace_totals *totals,
						       size_t index)
{
	return st_array_at(&totals->processes, index);
}

const struct systrace_thread *systrace_totals_thread(const struct systrace_totals *totals,
						     size_t index)
{
	return st_array_at(&totals->threads, index);
}

const struct systrace_file_total *systrace_totals_file(const struct systrace_totals *totals,
						       size_t index)
{
	return st_array_at(&totals->files, index);
}

const struct systrace_call_total *systrace_totals_call(const struct systrace_totals *totals,
						       size_t index)
{
	return st_array_at(&totals->calls, index);
}

const struct systrace_neighbour *systrace_totals_neighbour(const struct systrace_totals *totals,
							   size_t index)
{
	return st_array_at(&totals->neighbours, index);
}

const struct systrace_loss *systrace_totals_loss(const struct systrace_totals *totals,
						 size_t index)
{
	return st_array_at(&totals->losses, index);
}

int systrace_totals_summary(const struct systrace_totals *totals, struct systrace_summary *summary)
{
	struct systrace_summary whole = {
		.scope = totals->scope, .collect = totals->collect, .machine = totals->machine,
		.begin = totals->begin, .begin_realtime = totals->begin_realtime,
		.wall_ns = totals->wall_ns, .lost = totals->lost, .held_ns = totals->held_ns,
	};

	st_array_for_each(thread, &totals->threads) {
		whole.idle_ns += thread->idle_ns;
		for (unsigned int reason = 0; reason < ST_REASONS; reason++) {
			whole.reason_ns[reason] += thread->reason_ns[reason];
			whole.bucket_ns[st_reason_bucket(reason)] += thread->reason_ns[reason];
		}
	}
	return st_sized_write(summary, &whole, sizeof(whole));
}

const char *systrace_totals_bucket_name(unsigned int bucket)
{
	return bucket < ST_BUCKETS ? st_bucket_name(bucket) : NULL;
}

const char *systrace_totals_reason_name(unsigned int reason)
{
	return reason < ST_REASONS ? st_reason_key(reason) : NULL;
}
