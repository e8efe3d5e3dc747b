// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "base/tally.h"

struct st_tally *st_tally_block(struct st_tally **list, u32 key, enum st_ctx ctx)
{
	struct st_tally *block = st_tally_find(*list, key);

	if (block)
		return block;
	block = st_alloc(sizeof(*block), ctx);
	if (!block)
		return NULL;
	block->base = round_down(key, ST_TALLY_KEYS);
	block->next = *list;
	/* Pairs with st_tally_first(). */
	smp_store_release(list, block);
	return block;
}

bool st_tally_add(struct st_tally **list, u32 key, u64 count, enum st_ctx ctx)
{
	struct st_tally *block = st_tally_block(list, key, ctx);

	if (block)
		block->counts[key % ST_TALLY_KEYS] += count;
	return block;
}

bool st_tally_merge(struct st_tally **list, const struct st_tally *from, enum st_ctx ctx)
{
	unsigned int i;

	for (; from; from = from->next)
		for (i = 0; i < ST_TALLY_KEYS; i++)
			if (!st_tally_add(list, from->base + i, from->counts[i], ctx))
				return false;
	return true;
}

void st_tally_free(struct st_tally *list)
{
	struct st_tally *next;

	for (; list; list = next) {
		next = list->next;
		st_free(list, sizeof(*list), ST_CTX_SLEEP);
	}
}
