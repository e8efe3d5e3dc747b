// SPDX-License-Identifier: GPL-2.0
/* When the sampler begins anew, only threads that have not woken since still refer to its old stacks. */
#include "flight/past.h"

struct wanted {
	struct st_map stacks, frames;	/* sets of ids */
};

static size_t length_of(const struct st_rec_chain *chain)
{
	return (chain->h.size - sizeof(*chain)) / sizeof(*chain->frames);
}

static bool wants_chain(const struct wanted *wanted, const struct st_rec_chain *chain)
{
	for (size_t i = 0; i < length_of(chain) && chain->frames[i]; i++)
		if (st_map_get(&wanted->stacks, chain->first + i))
			return true;
	return false;
}

/* A chain comes after its parent's, so the last is looked at first. */
static int follow_chains(const struct st_records *records, struct wanted *wanted)
{
	ST_ARRAY(const struct st_rec_chain *) chains = {};
	int err = 0;

	st_records_for_each(record, records->bytes, records->size)
		if (record->type == ST_REC_CHAIN)
			err = err ?: st_array_append(&chains, (const void *)record);
	while (chains.count && !err) {
		const struct st_rec_chain *chain = chains.items[--chains.count];

		if (!wants_chain(wanted, chain))
			continue;
		err = st_map_put(&wanted->stacks, chain->parent, wanted);
		for (size_t i = 0; i < length_of(chain); i++)
			err = err ?: st_map_put(&wanted->frames, chain->frames[i], wanted);
	}
	st_array_free(&chains);
	return err;
}

int st_past_forget_frames(struct st_past *past)
{
	struct st_records kept = {};
	struct wanted wanted = {};
	int err = 0;

	st_map_for_each(entry, &past->threads)
		err = err ?: st_map_put(&wanted.stacks, ((const struct st_remnant *)entry->value)->wait.stack, &wanted);
	err = err ?: follow_chains(&past->frames, &wanted);
	st_records_for_each(record, past->frames.bytes, past->frames.size)
		if (record->type == ST_REC_CHAIN ? wants_chain(&wanted, (const void *)record) :
		    !!st_map_get(&wanted.frames, ((const struct st_rec_frame *)record)->id))
			st_records_copy(&kept, record);
	st_records_free(&past->frames);
	past->frames = kept;
	st_map_free(&wanted.stacks);
	st_map_free(&wanted.frames);
	return err ?: kept.error;
}
