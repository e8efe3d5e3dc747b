// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>
#include <linux/random.h>
#include <linux/siphash.h>

#include "base/secret.h"

static siphash_key_t key __read_mostly;

u32 st_secret_hash(const void *data, size_t size)
{
	return siphash(data, size, &key);
}

void st_secret_init(void)
{
	get_random_bytes(&key, sizeof(key));
}
