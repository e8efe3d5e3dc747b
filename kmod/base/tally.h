/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sparse table of counts, for errnos and latency bins: a list of blocks of
 * eight neighbouring keys. It has one writer; readers need no lock.
 */
#ifndef ST_BASE_TALLY_H
#define ST_BASE_TALLY_H

#include <linux/bitops.h>

#include "base/context.h"
#include "uapi/systrace.h"

#define ST_TALLY_KEYS 8

struct st_tally {
	struct st_tally *next;
	u32 base;
	u64 counts[ST_TALLY_KEYS];
};

/* Finds or makes the block that holds a key. NULL without memory. */
struct st_tally *st_tally_block(struct st_tally **list, u32 key, enum st_ctx ctx);
bool st_tally_add(struct st_tally **list, u32 key, u64 count, enum st_ctx ctx);
bool st_tally_merge(struct st_tally **list, const struct st_tally *from, enum st_ctx ctx);
void st_tally_free(struct st_tally *list);

static inline const struct st_tally *st_tally_first(struct st_tally *const *list)
{
	/* Pairs with the release in st_tally_block(). */
	return smp_load_acquire(list);
}

static inline bool st_tally_holds(const struct st_tally *block, u32 key)
{
	return block && key - block->base < ST_TALLY_KEYS;
}

static inline struct st_tally *st_tally_find(struct st_tally *list, u32 key)
{
	while (list && !st_tally_holds(list, key))
		list = list->next;
	return list;
}

static inline u32 st_tally_bin(u64 ns)
{
	unsigned int shift = __fls(ns | 8) - 3;

	return ST_COUNT_BIN + shift * 8 + (ns >> shift);
}

#endif /* ST_BASE_TALLY_H */
