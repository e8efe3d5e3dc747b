/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An RCU hash table of fixed size. rhashtable would grow by itself, but costs
 * three times as much to search and queues work on insertion, which can
 * deadlock under a run queue's lock. No chain grows past ST_HASH_CHAIN_MAX, so a
 * search is bounded whatever the keys are and however many.
 */
#ifndef ST_BASE_HASH_H
#define ST_BASE_HASH_H

#include <linux/hash.h>
#include <linux/rculist.h>
#include <linux/spinlock.h>

#define ST_HASH_LOCKS		512
#define ST_HASH_CHAIN_MAX	64

struct st_hash_lock {
	raw_spinlock_t lock;
} ____cacheline_aligned_in_smp;

struct st_hash {
	struct hlist_head *buckets;
	struct st_hash_lock *locks;	/* each guards changes to a share of the buckets */
	unsigned int bits;
};

static inline raw_spinlock_t *st_hash_lock(const struct st_hash *hash, u32 bucket)
{
	return &hash->locks[bucket % ST_HASH_LOCKS].lock;
}

#define st_hash_for_each(pos, hash, bucket, member) \
	hlist_for_each_entry_rcu(pos, &(hash)->buckets[bucket], member)

/* These two return false if the chain is full. The first needs the bucket's lock. */
bool st_hash_add_locked(const struct st_hash *hash, u32 bucket, struct hlist_node *node);
bool st_hash_add(const struct st_hash *hash, u32 bucket, struct hlist_node *node);
void st_hash_del(const struct st_hash *hash, u32 bucket, struct hlist_node *node);

int st_hash_init(struct st_hash *hash, unsigned int bits, struct lock_class_key *key);
void st_hash_destroy(struct st_hash *hash);

#endif /* ST_BASE_HASH_H */
