// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>

#include "base/hash.h"
#include "base/pool.h"

static size_t bytes_of(const struct st_hash *hash)
{
	return (sizeof(*hash->buckets) << hash->bits) + ST_HASH_LOCKS * sizeof(*hash->locks);
}

bool st_hash_add_locked(const struct st_hash *hash, u32 bucket, struct hlist_node *node)
{
	const struct hlist_node *other;
	unsigned int length = 0;

	lockdep_assert_held(st_hash_lock(hash, bucket));
	hlist_for_each(other, &hash->buckets[bucket])
		if (++length == ST_HASH_CHAIN_MAX)
			return false;
	hlist_add_head_rcu(node, &hash->buckets[bucket]);
	return true;
}

bool st_hash_add(const struct st_hash *hash, u32 bucket, struct hlist_node *node)
{
	raw_spinlock_t *lock = st_hash_lock(hash, bucket);
	unsigned long flags;
	bool added;

	raw_spin_lock_irqsave(lock, flags);
	added = st_hash_add_locked(hash, bucket, node);
	raw_spin_unlock_irqrestore(lock, flags);
	return added;
}

/* Does nothing to a node that is not in the table. */
void st_hash_del(const struct st_hash *hash, u32 bucket, struct hlist_node *node)
{
	raw_spinlock_t *lock = st_hash_lock(hash, bucket);
	unsigned long flags;

	raw_spin_lock_irqsave(lock, flags);
	hlist_del_init_rcu(node);
	raw_spin_unlock_irqrestore(lock, flags);
}

int st_hash_init(struct st_hash *hash, unsigned int bits, struct lock_class_key *key)
{
	unsigned int i;

	hash->bits = bits;
	hash->buckets = kvcalloc(1UL << bits, sizeof(*hash->buckets), GFP_KERNEL);
	hash->locks = kvcalloc(ST_HASH_LOCKS, sizeof(*hash->locks), GFP_KERNEL);
	st_pool_count_fixed(bytes_of(hash));
	if (!hash->buckets || !hash->locks) {
		st_hash_destroy(hash);
		return -ENOMEM;
	}
	for (i = 0; i < ST_HASH_LOCKS; i++) {
		raw_spin_lock_init(&hash->locks[i].lock);
		lockdep_set_class(&hash->locks[i].lock, key);
	}
	return 0;
}

void st_hash_destroy(struct st_hash *hash)
{
	st_pool_count_fixed(-bytes_of(hash));
	kvfree(hash->buckets);
	kvfree(hash->locks);
}
